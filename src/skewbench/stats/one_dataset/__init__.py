"""Intervals and paired differences on the test rows of one dataset."""
