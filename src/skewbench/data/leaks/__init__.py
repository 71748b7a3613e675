"""Finding what would inflate a dataset's scores. A finding stops a run; it never changes a fit.

The thresholds here are empirical. benchmarks/leaks.py measures their false alarms and misses on
real tables, so run it after changing one. A hit is a row of the class that is being looked at.
"""
