"""The imbalance ratio, for any number of classes."""

import numpy as np
from numpy.typing import ArrayLike


def largest_other(class_rows: ArrayLike, minority: int) -> float:
    return float(np.delete(class_rows, minority).max())


def imbalance_ratio(class_rows: ArrayLike, minority: int) -> float:
    """Rows of the largest other class for each minority row."""
    return largest_other(class_rows, minority) / float(np.asarray(class_rows)[minority])
