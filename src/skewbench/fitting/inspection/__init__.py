"""Fits that explain a method: the importance of columns, and boundaries to draw."""
