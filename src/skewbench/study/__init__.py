"""The study file: its keys and the built-in names."""
