"""Every metric, as a function of predictions and row weights."""
