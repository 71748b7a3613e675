"""Row weights: all ones give the observed score, and bootstrap weights its replicates.

A replicate also has pseudo-rows. They are the pseudo-counts of Jeffreys' prior: in each class,
a row that the model gets right and one that it gets wrong. So a recall of 7 in 7 still varies.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from skewbench.arrays import Array

_TINY = 1e-300  # stands for a denominator of zero


@dataclass(frozen=True, eq=False)
class Weights:
    """The rows of one cell share a weight, so that a draw costs no more for millions of rows."""

    cell: Array  # for each row, its index in `values`
    values: Array  # cells x draws
    totals: Array  # classes x draws: the weight of each class's rows
    # classes x 4 x draws: pseudo-rows that a method and its baseline both get right, that only
    # the method does, that only the baseline does, and that neither does.
    pseudo_rows: Array

    @classmethod
    def observed(cls, y: Array, classes: int) -> Self:
        totals = np.bincount(y, minlength=classes).astype(float)[:, None]
        return cls(np.zeros(len(y), np.intp), np.ones((1, 1)), totals, np.zeros((classes, 4, 1)))

    @property
    def draws(self) -> int:
        return int(self.values.shape[1])

    @cached_property
    def has_pseudo_rows(self) -> bool:
        """Without pseudo-rows, the weights are the same for a method and for a baseline."""
        return bool(self.pseudo_rows.any())

    @cached_property
    def total(self) -> Array:
        return self.totals.sum(axis=0) + self.pseudo_rows.sum(axis=(0, 1))

    def right_and_wrong(self, as_baseline: bool = False) -> tuple[Array, Array]:
        """Each is classes x draws: the pseudo-rows that one side gets right, and gets wrong."""
        return self._right_and_wrong[as_baseline]

    @cached_property
    def _right_and_wrong(self) -> tuple[tuple[Array, Array], ...]:
        both, method, baseline, neither = self.pseudo_rows.swapaxes(0, 1)
        return (both + method, baseline + neither), (both + baseline, method + neither)

    def pseudo_confusions(self) -> list[Array]:
        """For a method and a baseline: true class x predicted class x draws."""
        classes = len(self.totals)
        diagonal = np.eye(classes, dtype=bool)[:, :, None]
        return [
            np.where(diagonal, right[:, None], wrong[:, None] / (classes - 1))
            for right, wrong in self._right_and_wrong[: 1 + self.has_pseudo_rows]
        ]

    def by_bin(self, bins: Array, count: int, rows: Array | slice = slice(None)) -> Array:
        """The weight in each of `count` bins, as bins x draws. Each of `rows` has its bin."""
        if len(self.values) == 1:
            return np.bincount(bins, minlength=count)[:, None] * self.values
        members = np.ones(len(bins)), (bins, self.cell[rows])
        return sparse.csr_array(members, shape=(count, len(self.values))) @ self.values

    def sum(self, by_row: Array) -> Array:
        """The weighted sum of a number that each row has, for each draw."""
        return np.bincount(self.cell, by_row, len(self.values)) @ self.values


def size_biased_mean(losses: Array) -> float:
    """The loss of a pseudo-row. It leans to the large losses, which a small sample misses."""
    return float(ratio(losses @ losses, losses.sum()))


def ratio(top: Array, bottom: Array) -> Array:
    """0 where both are 0, as scikit-learn scores precision when nothing is flagged."""
    return top / np.maximum(bottom, _TINY)
