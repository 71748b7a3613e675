"""Recording what the user's code reads, so that a change there reruns it."""
