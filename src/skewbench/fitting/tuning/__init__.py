"""Parameters, calibration and thresholds, chosen on inner folds."""
