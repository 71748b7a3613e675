"""A report's tables: their columns, and how their rows are built."""
