"""Row weights. All ones give the observed score; random ones give its uncertainty."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from skewbench.arrays import Array


@dataclass(frozen=True, eq=False)
class Weights:
    """Rows share lines of weights, so that a draw costs no more for millions of rows."""

    line: Array  # for each row, its line of `values`
    values: Array  # lines x draws
    totals: Array  # classes x draws: the weight of each class's rows
    # classes x 4 x draws: imagined rows that a method and its baseline both get right, that only
    # the method does, that only the baseline does, and that neither does.
    imagined: Array

    @classmethod
    def observed(cls, y: Array, classes: int) -> Self:
        totals = np.bincount(y, minlength=classes).astype(float)[:, None]
        return cls(np.zeros(len(y), np.intp), np.ones((1, 1)), totals, np.zeros((classes, 4, 1)))

    @property
    def draws(self) -> int:
        return int(self.values.shape[1])

    @cached_property
    def has_imagined(self) -> bool:
        """Without imagined rows, a method and a baseline meet the same weights."""
        return bool(self.imagined.any())

    @cached_property
    def total(self) -> Array:
        return self.totals.sum(axis=0) + self.imagined.sum(axis=(0, 1))

    def right_and_wrong(self, as_baseline: bool = False) -> tuple[Array, Array]:
        return self._right_and_wrong[as_baseline]

    @cached_property
    def _right_and_wrong(self) -> tuple[tuple[Array, Array], ...]:
        both, method, baseline, neither = self.imagined.swapaxes(0, 1)
        return (both + method, baseline + neither), (both + baseline, method + neither)

    def imagined_confusions(self) -> list[Array]:
        """For a method and a baseline: true class x predicted class x draws."""
        classes = len(self.totals)
        diagonal = np.eye(classes, dtype=bool)[:, :, None]
        return [
            np.where(diagonal, right[:, None], wrong[:, None] / (classes - 1))
            for right, wrong in self._right_and_wrong[: 1 + self.has_imagined]
        ]

    def by_bin(self, bins: Array, count: int, rows: Array | slice = slice(None)) -> Array:
        """The weight in each of `count` bins, as bins x draws. Each of `rows` has its bin."""
        if len(self.values) == 1:
            return np.bincount(bins, minlength=count)[:, None] * self.values
        members = np.ones(len(bins)), (bins, self.line[rows])
        return sparse.csr_array(members, shape=(count, len(self.values))) @ self.values

    def sum(self, by_row: Array) -> Array:
        """The weighted sum of a number that each row has, for each draw."""
        return np.bincount(self.line, by_row, len(self.values)) @ self.values


def typical(losses: Array) -> float:
    """For an imagined row. Each loss counts by its size, as a sample misses the large ones."""
    return float(ratio(losses @ losses, losses.sum()))


def ratio(top: Array, bottom: Array) -> Array:
    """0 where both are 0, as scikit-learn scores precision when nothing is flagged."""
    return top / np.maximum(bottom, 1e-300)
