"""Finding what would inflate a dataset's scores. A finding stops a run; it never changes a fit."""
