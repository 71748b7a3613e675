"""Loading the user's own code, and deciding whether it may run."""
