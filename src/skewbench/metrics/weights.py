"""Row weights. All ones give the observed score; random ones give its uncertainty."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from skewbench.arrays import Array


@dataclass(frozen=True)
class Weights:
    rows: Array  # test rows x draws
    totals: Array  # classes x draws: the sum of `rows` in each class
    # classes x 4 x draws: imagined rows that a method and its baseline both get right, that only
    # the method does, that only the baseline does, and that neither does.
    imagined: Array

    @classmethod
    def observed(cls, y: Array, classes: int) -> Self:
        totals = np.bincount(y, minlength=classes).astype(float)[:, None]
        return cls(np.ones((len(y), 1)), totals, np.zeros((classes, 4, 1)))

    def right_and_wrong(self, as_baseline: bool = False) -> tuple[Array, Array]:
        both, method, baseline, neither = self.imagined.swapaxes(0, 1)
        if as_baseline:
            return both + baseline, method + neither
        return both + method, baseline + neither

    @property
    def total(self) -> Array:
        return self.totals.sum(axis=0) + self.imagined.sum(axis=(0, 1))


def summing(bins: Array, count: int) -> sparse.csr_array:
    """A matrix that adds up the weights of the rows in each bin; rows in bin -1 are left out."""
    rows = np.flatnonzero(bins >= 0)
    return sparse.csr_array((np.ones(len(rows)), (bins[rows], rows)), shape=(count, len(bins)))


def ratio(top: Array, bottom: Array) -> Array:
    """0 where the bottom is 0, as scikit-learn scores precision when nothing is flagged."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)
