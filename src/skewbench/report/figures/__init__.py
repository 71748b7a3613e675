"""Figures from finished numbers."""
