"""Statistics alone: intervals, tests and verdicts, from arrays."""
