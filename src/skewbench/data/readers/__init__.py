"""From a file, a function or a built-in name to a table of cells."""
