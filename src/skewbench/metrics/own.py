"""A user's own metric: a function of `(y, score, decision)`, with the minority as 1."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np

from skewbench.arrays import Array
from skewbench.errors import UserError, describe
from skewbench.metrics.weights import Weights
from skewbench.plugins import loading

# A user's function is slow, so it gets fewer draws than the bootstrap has, and fewer on more rows.
_MOST_CALLS, _FEWEST_CALLS = 200, 60
_ROWS_IN_ALL_CALLS = 10_000_000


@dataclass(frozen=True)
class OwnMetric:
    name: str
    function: Callable[[Array, Array, Array], Any]

    @classmethod
    def load(cls, name: str, folder: Path) -> Self:
        try:
            return cls(name, loading.load(name, folder))
        except UserError as error:
            raise UserError(f"metrics: {str(error).removeprefix('use: ')}") from None

    def weighted(
        self, y: Array, score: Array, decision: Array, weights: Weights, minority: int
    ) -> Array:
        """As a method and as a baseline, for each draw. The first draw is the rows as they are."""
        rows = (y == minority).astype(int), score.astype(float), (decision == minority).astype(int)
        observed = self._call(*(column.copy() for column in rows))
        if weights.draws == 1 or np.isnan(observed):
            return np.full((2, weights.draws), observed)
        calls = int(np.clip(_ROWS_IN_ALL_CALLS / len(y), _FEWEST_CALLS, _MOST_CALLS))
        drawn = self._drawn(rows, weights, minority, min(calls, weights.draws - 1))
        # A draw can leave the function nothing to score, such as no alert.
        drawn = np.where(np.isnan(drawn), observed, drawn)
        return np.column_stack([[observed] * 2, _as_many_as(weights.draws - 1, drawn)])

    def _drawn(self, rows: tuple[Array, ...], weights: Weights, minority: int, calls: int) -> Array:
        """The function takes no weights, so rows are repeated, by systematic resampling."""
        y, score, _ = rows
        order = np.argsort(weights.cell, kind="stable")
        cells, copies = weights.cell[order], np.empty(len(y) + 4, dtype=np.intp)
        # The four pseudo-rows: a true positive, false negative, true negative and false positive.
        high, low = np.median(score[y == 1]), np.median(score[y == 0])
        pseudo_rows = [1, 1, 0, 0], [high, low, low, high], [1, 0, 0, 1]
        columns = [np.append(*pair) for pair in zip(rows, pseudo_rows, strict=True)]
        others = np.arange(len(weights.totals)) != minority
        sides = [
            (right[minority], wrong[minority], right[others].mean(0), wrong[others].mean(0))
            for right, wrong in map(weights.right_and_wrong, (False, True))
        ]
        drawn = np.empty((2, calls))
        for draw, start in enumerate(np.arange(calls) / calls):
            running = np.cumsum(weights.values[cells, draw + 1])
            copies[order] = np.diff(np.floor(running + start), prepend=0)
            for side, extra in enumerate(sides):
                copies[-4:] = np.round([each[draw + 1] for each in extra])
                drawn[side, draw] = self._call(*(np.repeat(column, copies) for column in columns))
        return drawn

    def _call(self, y: Array, score: Array, decision: Array) -> float:
        """Rows that lack a class have no score, as for the built-in metrics."""
        if y.all() or not y.any():
            return np.nan
        try:
            value = self.function(y, score, decision)
        except ZeroDivisionError:
            return np.nan
        except Exception as error:
            raise UserError(f"metrics: {self.name} failed: {describe(error)}") from None
        if not isinstance(value, Real | np.bool_):
            raise UserError(
                f"metrics: {self.name} must give one number, not {type(value).__name__}."
            )
        return float(value) if np.isfinite(float(value)) else np.nan


def _as_many_as(draws: int, drawn: Array) -> Array:
    """Extends the few replicates in `drawn` to `draws`, with the same mean and covariance."""
    calls = drawn.shape[1]
    if calls == _MOST_CALLS:
        return drawn[:, np.arange(draws) % calls]
    # On so many rows replicates are normal, so random linear combinations serve as new ones.
    mixing = np.random.default_rng(0).normal(size=(calls, draws)) / np.sqrt(calls - 1)
    mean = drawn.mean(axis=1, keepdims=True)
    return mean + (drawn - mean) @ mixing
