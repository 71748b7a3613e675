"""Telling which outputs are current, and storing fits."""
