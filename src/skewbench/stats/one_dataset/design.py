"""A dataset's test rows, and all that an interval needs to know about how they were chosen."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np

from skewbench.arrays import Array
from skewbench.data.prepared import Prepared
from skewbench.metrics.scorer import Scoring
from skewbench.metrics.weights import Weights
from skewbench.stats.one_dataset import bootstrap

_REPEATS_KEPT = 10  # past this, weights are recomputed, as those of a repeat take 10 MB


@dataclass(frozen=True)
class Design:
    X: Array  # with `y` and `units`, of the whole dataset
    y: Array
    units: Array  # a group, or a row with its copies
    folds: list[list[Array]]  # the test rows, by repeat and then fold
    scoring: Scoring
    stratified: bool = False
    widening: float = 1.0  # inflates standard errors, for what resampling test rows cannot show

    @classmethod
    def of(cls, data: Prepared, scoring: Scoring) -> Self:
        by_repeat = groupby(data.folds, lambda fold: fold.repeat)
        folds = [[fold.test for fold in each] for _, each in by_repeat]
        protocol = data.protocol
        return cls(
            data.X, data.y, data.units, folds, scoring, protocol.stratified, protocol.widening
        )

    @cached_property
    def tests(self) -> list[Array]:
        """The pooled test rows of each repeat."""
        return [np.concatenate(folds) for folds in self.folds]

    @cached_property
    def tested(self) -> Array:
        return np.flatnonzero(np.bincount(np.concatenate(self.tests)))

    def within(self, chosen: Array) -> "Design":
        """Only the rows where `chosen` is true, and only the repeats that test some of them."""
        folds = [[rows[chosen[rows]] for rows in repeat] for repeat in self.folds]
        folds = [repeat for repeat in folds if any(map(len, repeat))]
        return replace(self, folds=folds, stratified=False)

    def weights(self, repeat: int) -> Weights:
        if len(self.tests) <= _REPEATS_KEPT:
            return self._kept_weights[repeat]
        return self._bootstrap.weights(self.tests[repeat])

    @cached_property
    def all_units(self) -> float:
        return bootstrap.effective_units(self.units[self.tested])

    @cached_property
    def class_units(self) -> Array:
        """The effective sample size of each class that is tested."""
        y, units = self.y[self.tested], self.units[self.tested]
        return np.array([bootstrap.effective_units(units[y == label]) for label in np.unique(y)])

    @cached_property
    def pseudo_row_share(self) -> float:
        """A pseudo-row's share of the minority's test rows."""
        size = self._design_effects[self.scoring.minority]
        return float(size / (size + (self.y[self.tested] == self.scoring.minority).sum()))

    @cached_property
    def _design_effects(self) -> Array:
        classes = self.scoring.classes
        return bootstrap.class_design_effects(self.X, self.y, self.units, self.tested, classes)

    @cached_property
    def _kept_weights(self) -> list[Weights]:
        return [self._bootstrap.weights(rows) for rows in self.tests]

    @cached_property
    def _bootstrap(self) -> bootstrap.RowBootstrap:
        # Stratified test rows copy the whole dataset's class shares, and so their smaller variance.
        counted = np.arange(len(self.y)) if self.stratified else np.concatenate(self.tests)
        return bootstrap.RowBootstrap(
            self.y, self.units, self.scoring.classes, self.tested, counted, self._design_effects
        )
