"""Effects and ranks across datasets."""
