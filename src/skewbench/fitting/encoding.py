"""Imputing, scaling and encoding, learned from the rows that are trained on."""

from itertools import pairwise
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

from skewbench.arrays import Array
from skewbench.data.prepared import MOST_LEVELS, Layout
from skewbench.data.splits.protocols import INNER_FOLDS, folds_of_units

_MISSING = -1.0  # as a level of its own, ahead of the others


class Encoder(TransformerMixin, BaseEstimator):
    """From numbers and level codes to what samplers and models take.

    Numeric columns come first, then a block of indicators for each categorical column.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def fit(self, X: Array, y: Array, groups: Array | None = None) -> Self:
        self.fit_transform(X, y, groups)
        return self

    def fit_transform(self, X: Array, y: Array, groups: Array | None = None) -> Array:
        """A row's own label, and its group's, stay out of its target encoding."""
        layout = self.layout
        self.numeric_, categorical = layout.roles(X)
        by_target = np.array(
            [
                layout.by_target and len(np.unique(X[:, column])) > MOST_LEVELS
                for column in categorical
            ],
            dtype=bool,
        )
        self.categorical_, self.by_target_ = categorical[~by_target], categorical[by_target]
        self.flagged_ = np.array(
            [c for c in self.numeric_ if layout.missing_indicators and np.isnan(X[:, c]).any()], int
        )
        self.imputer_ = self.rates_ = self.scaler_ = self.one_hot_ = None
        numbers = np.take(X, self.numeric_, axis=1)
        if len(self.numeric_):
            # The built-in median sorts a masked copy of the whole table, which is far slower.
            self.imputer_ = SimpleImputer(strategy=median_or_zero, copy=False)
            numbers = self.imputer_.fit_transform(numbers)
            self.imputer_.set_params(strategy="median")  # so that a saved model holds no function
        if len(self.by_target_):
            units = np.arange(len(y)) if groups is None else groups
            self.rates_ = TargetEncoder(cv=folds_of_units(units, y, INNER_FOLDS, 0, stratify=True))
            numbers = np.hstack([numbers, self.rates_.fit_transform(_codes(X, self.by_target_), y)])
            self.rates_.set_params(cv=INNER_FOLDS)  # the folds list training rows
        self.n_numbers_ = numbers.shape[1]
        if layout.scale and self.n_numbers_:
            self.scaler_ = StandardScaler(copy=False).fit(numbers)
        if len(self.categorical_) or len(self.flagged_):
            self.one_hot_ = OneHotEncoder(
                max_categories=MOST_LEVELS + 1,
                handle_unknown="infrequent_if_exist",
                sparse_output=False,
            ).fit(self._levels(X))
        return self._finish(numbers, X)

    def transform(self, X: Array) -> Array:
        numbers = np.take(X, self.numeric_, axis=1)
        if self.imputer_ and np.isnan(numbers).any():
            numbers = self.imputer_.transform(numbers)
        if self.rates_:
            numbers = np.hstack([numbers, self.rates_.transform(_codes(X, self.by_target_))])
        return self._finish(numbers, X)

    def _finish(self, numbers: Array, X: Array) -> Array:
        if self.scaler_:
            numbers = self.scaler_.transform(numbers)
        if self.one_hot_:
            return np.hstack([numbers, self.one_hot_.transform(self._levels(X))])
        return numbers

    def _levels(self, X: Array) -> Array:
        return np.hstack([_codes(X, self.categorical_), np.isnan(X[:, self.flagged_])])

    @property
    def blocks(self) -> list[slice]:
        """Where each categorical column's indicators lie."""
        levels = self.one_hot_.categories_ if self.one_hot_ else []
        sizes = [min(len(each), MOST_LEVELS + 1) for each in levels]
        return [slice(*ends) for ends in pairwise(np.cumsum([self.n_numbers_, *sizes]))]

    def compact(self, encoded: Array) -> Array:
        """Each block as the position of its largest indicator."""
        codes = [encoded[:, block].argmax(axis=1) for block in self.blocks]
        return np.column_stack([encoded[:, : self.n_numbers_], *codes])

    def expand(self, compact: Array) -> Array:
        blocks = self.blocks
        encoded = np.empty((len(compact), blocks[-1].stop))
        encoded[:, : self.n_numbers_] = compact[:, : self.n_numbers_]
        for position, block in enumerate(blocks, self.n_numbers_):
            encoded[:, block] = compact[:, [position]] == np.arange(block.stop - block.start)
        return encoded


def median_or_zero(present: Array) -> float:
    return float(np.median(present)) if len(present) else 0.0


def _codes(X: Array, columns: Array) -> Array:
    return np.nan_to_num(X[:, columns], nan=_MISSING, copy=False)
