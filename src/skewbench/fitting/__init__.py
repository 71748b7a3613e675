"""Fits on training rows, and the predictions that they leave."""
