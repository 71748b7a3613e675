"""The built-in datasets, models, techniques and metrics."""
