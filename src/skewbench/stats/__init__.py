"""From stored predictions to scores, intervals, verdicts and ranks."""
