"""A report on disk: its manifest, and publishing, opening and comparing it."""
