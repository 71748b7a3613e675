"""The training rows that are kept at each step of a learning curve."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from skewbench.arrays import Array
from skewbench.data.imbalance import imbalance_ratio, largest_other
from skewbench.data.prepared import Prepared
from skewbench.data.splits.protocols import Fold
from skewbench.data.splits.units import random_places

FEWEST_ROWS = 2  # of a class, as a split asks of its training rows


@dataclass(frozen=True)
class Thinning:
    """`form` is that of the study's `learning_curve`. It reads no test row."""

    data: Prepared
    form: str

    def thinned(self, fold: Fold, step: float, seed: int) -> Fold:
        """Whole units in one random order, so that a smaller step lies inside a larger one."""
        rows = self.data.rows.take(fold.train)
        is_minority = rows.y == self.data.layout.minority
        draw = np.random.SeedSequence([seed, fold.repeat, fold.number]).generate_state(1)
        places = random_places(rows.units, rows.y, int(draw[0]))
        held, counts = np.unique(places[is_minority], return_counts=True)
        wanted = self._wanted(np.bincount(rows.y), step)
        last = np.abs(np.cumsum(counts) - wanted).argmin()
        # Each class is spread evenly over the places, so all keep the same share.
        kept = places < np.append((held[:-1] + held[1:]) / 2, np.inf)[last]
        if self.form == "ratio":
            kept |= ~is_minority
        return replace(fold, train=fold.train[kept])

    def refusal(self, step: float) -> str:
        """Why the dataset cannot give this step, or nothing. Every fold must be able to."""
        return next(filter(None, (self._refusal(*each, step) for each in self._folds)), "")

    def _wanted(self, counts: Array, step: float) -> int:
        """The number of minority rows, from each class's training rows."""
        minority = self.data.layout.minority
        return round(largest_other(counts, minority) / step if self.form == "ratio" else step)

    @cached_property
    def _folds(self) -> list[tuple[Array, float]]:
        """Each class's training rows, and how many minority rows a typical one is kept with."""
        found, minority = [], self.data.layout.minority
        for fold in self.data.folds:
            rows = self.data.rows.take(fold.train)
            sizes = np.bincount(rows.units[rows.y == minority])
            found.append((np.bincount(rows.y), sizes @ sizes / sizes.sum()))
        return sorted(found, key=lambda each: each[0][minority])

    def _refusal(self, counts: Array, together: float, step: float) -> str:
        minority = self.data.layout.minority
        wanted, there = self._wanted(counts, step), counts[minority]
        where = "A fold's training rows" if len(self.data.folds) > 1 else "The training rows"
        if wanted > there and self.form == "ratio":
            return f"{where} already have a ratio of {imbalance_ratio(counts, minority):.4g}."
        if wanted > there:
            return f"{where} hold only {there:,} minority rows."
        left = np.array([wanted]) if self.form == "ratio" else np.round(counts * wanted / there)
        if left.min() < FEWEST_ROWS:
            return f"It would leave a class fewer than {FEWEST_ROWS} training rows."
        if wanted < together * 1.5:
            return (
                f"Groups and copies are kept whole, and with about {together:.0f} minority rows "
                f"each they are too large to give {wanted:,}."
            )
        return ""
