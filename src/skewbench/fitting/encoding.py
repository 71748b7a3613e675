"""Imputing, scaling and one-hot encoding, learned from the rows that are trained on."""

import numpy as np
from sklearn.preprocessing import StandardScaler

from skewbench.arrays import Array
from skewbench.data.prepared import MOST_LEVELS, Layout

_MISSING = -1.0


class Encoder:
    """Numeric columns come first, then a block of indicators for each categorical column."""

    def __init__(self, training: Array, layout: Layout) -> None:
        self.numeric, self.categorical = layout.roles(training)
        self.medians = np.array([_median(training[:, column]) for column in self.numeric])
        self.scaler = None
        if layout.scale and len(self.numeric):
            self.scaler = StandardScaler(copy=False).fit(self._imputed(training))
        self.levels: list[Array] = []
        self.blocks: list[slice] = []
        self.width = len(self.numeric)
        for column in self.categorical:
            levels, counts = np.unique(_levels(training[:, column]), return_counts=True)
            self.levels.append(np.sort(levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]))
            size = min(len(levels), MOST_LEVELS + 1)
            self.blocks.append(slice(self.width, self.width + size))
            self.width += size

    def _imputed(self, X: Array) -> Array:
        numbers = np.take(X, self.numeric, axis=1)
        np.copyto(numbers, self.medians, where=np.isnan(numbers))
        return numbers

    def transform(self, X: Array) -> Array:
        numbers = self.scaler.transform(self._imputed(X)) if self.scaler else self._imputed(X)
        if not self.blocks:
            return numbers
        codes = []
        for column, levels in zip(self.categorical, self.levels, strict=True):
            values = _levels(X[:, column])
            # Any other level goes to the pooled indicator if there is one, and else sets none.
            codes.append(
                np.where(np.isin(values, levels), np.searchsorted(levels, values), len(levels))
            )
        return self.expand(np.column_stack([numbers, *codes]))

    def compact(self, encoded: Array) -> Array:
        """Each block as the position of its largest indicator."""
        codes = [encoded[:, block].argmax(axis=1) for block in self.blocks]
        return np.column_stack([encoded[:, : len(self.numeric)], *codes])

    def expand(self, compact: Array) -> Array:
        numeric = len(self.numeric)
        encoded = np.empty((len(compact), self.width))
        encoded[:, :numeric] = compact[:, :numeric]
        for position, block in enumerate(self.blocks, numeric):
            encoded[:, block] = compact[:, [position]] == np.arange(block.stop - block.start)
        return encoded


def _median(values: Array) -> float:
    present = values[~np.isnan(values)]
    return float(np.median(present)) if len(present) else 0.0


def _levels(values: Array) -> Array:
    return np.where(np.isnan(values), _MISSING, values)
