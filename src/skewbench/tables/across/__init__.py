"""The tables that span datasets."""
