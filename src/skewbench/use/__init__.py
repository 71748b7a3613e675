"""What users take away from a study: its results in Python, predictions, and a model."""
