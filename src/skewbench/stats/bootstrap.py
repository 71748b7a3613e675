"""A Bayesian bootstrap of the test rows, with imagined rows for what a small set has not met."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from skewbench.arrays import Array
from skewbench.metrics.weights import Weights, summing

DRAWS = 2000
_WEIGHTS_IN_CACHE = 400_000  # a chunk of this size stays in the processor's cache
_WEIGHTS_IN_CHUNK = 4_000_000
_WEIGHTS_KEPT = 24_000_000


class RowBootstrap:
    """The weights depend on the test rows alone, so every method meets the same ones.

    `share_known_from` is the number of rows that the class shares were taken from. A stratified
    test set copies the shares of the whole dataset, so they are surer than its own size suggests.
    """

    def __init__(
        self, y: Array, units: Array, classes: int, share_known_from: float, draws: int, seed: int
    ) -> None:
        self.y, self.classes, self.draws, self.seed = y, classes, draws, seed
        self.units = np.unique(units, return_inverse=True)[1]
        self.counts = np.bincount(y, minlength=classes)
        self.share_spread = np.sqrt(len(y) / share_known_from)
        # Kish's effective number of independent units in each class.
        sizes = [np.bincount(self.units[y == label]) for label in range(classes)]
        self.effective = np.array([size.sum() ** 2 / (size**2).sum() for size in sizes])

    def chunks(self) -> Iterator[Weights]:
        return iter(self._kept) if len(self.y) * self.draws <= _WEIGHTS_KEPT else self._draw()

    def stand_ins(self, label: int) -> tuple[Array, Array]:
        """For each draw, a test row that an imagined row of this class resembles, and its share."""
        rng = np.random.default_rng([20261, self.seed])
        shares = rng.beta(0.5, self.effective[label] + 0.5, self.draws)
        return rng.integers(len(self.y), size=self.draws), shares

    @cached_property
    def _kept(self) -> list[Weights]:
        return list(self._draw())

    def _draw(self) -> Iterator[Weights]:
        rng = np.random.default_rng([20260, self.seed])
        by_class = summing(self.y, self.classes)
        unit_size = self.counts / self.effective
        expected = (self.counts + unit_size)[:, None]
        step = max(_WEIGHTS_IN_CACHE // len(self.y), min(_WEIGHTS_IN_CHUNK // len(self.y), 100), 1)
        for start in range(0, self.draws, step):
            size = min(step, self.draws - start)
            rows = rng.standard_exponential((self.units.max() + 1, size))
            if len(rows) < len(self.y):
                rows = rows[self.units]
            imagined = rng.gamma(0.25, size=(self.classes, 4, size)) * unit_size[:, None, None]
            totals = by_class @ rows
            drawn = totals + imagined.sum(axis=1)
            scale = self.counts[:, None] * (drawn / expected) ** self.share_spread / drawn
            rows *= scale[self.y]
            yield Weights(rows, totals * scale, imagined * scale[:, None])
