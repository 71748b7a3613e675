"""Exported models: their files, and scoring new rows with them."""
