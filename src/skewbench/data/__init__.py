"""From a file or a name to labelled rows with their shared splits."""
