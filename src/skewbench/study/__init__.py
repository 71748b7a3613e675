"""The study file: its keys, the built-in names and the user's plug-ins."""
