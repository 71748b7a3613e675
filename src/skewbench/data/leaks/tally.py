"""A column's contingency table against one class, and whether a mark gives that class away.

A mark is a condition on the column, such as a value, a range or a blank.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

from skewbench.arrays import Array

_FEWEST_HITS, _LEAST_RECALL = 10, 0.1  # a mark that holds less of the class has little effect
_LEAST_PRECISION = 0.8  # for the one-sided 95% Clopper-Pearson bound, among the marked rows
_PURE_BY_CHANCE = 1e-6  # a mark of hits alone needs no such bound, if it is this improbable
# A mark's positive likelihood ratio. Less will do if it holds half of the class.
_LEAST_RATIO, _LEAST_RATIO_FOR_HALF = 50, 20
_RAISED_RATE = 0.2  # above the prevalence, in the rows beside a mark
ENOUGH_ROWS = 15  # to estimate a rate from
_FEWEST_FOR_AN_AUC = 4  # rows of the class; fewer can be ranked perfectly by chance
_BINS = 40  # quantile bins of a number, to see a relation that is not monotone


@dataclass(frozen=True)
class ValueCounts:
    """A column's rows of one class (hits) and in all, at each value and where it is blank."""

    values: Array
    hits: Array
    rows: Array
    class_rows: int
    all_rows: int
    label: str

    @cached_property
    def others(self) -> Array:
        return self.rows - self.hits

    @cached_property
    def filled(self) -> tuple[int, int]:
        """The hits and the rows that have a value."""
        return int(self.hits.sum()), int(self.rows.sum())

    @property
    def blank(self) -> tuple[int, int]:
        return self.class_rows - self.filled[0], self.all_rows - self.filled[1]

    @property
    def prevalence(self) -> float:
        return self.class_rows / self.all_rows

    @property
    def fewest_hits(self) -> float:
        return max(_FEWEST_HITS, _LEAST_RECALL * self.class_rows)

    def rates(self, hits: Array | int, rows: Array | int) -> tuple[Array, Array]:
        """The share of the class, and of the other rows, that a mark holds."""
        others = self.all_rows - self.class_rows
        return np.divide(hits, self.class_rows), np.divide(rows - hits, others)

    def gives_away(self, hits: int, rows: int) -> bool:
        if hits < max(self.fewest_hits, _LEAST_PRECISION * rows):
            return False
        inside, outside = self.rates(hits, rows)
        precision = betaincinv(hits, rows - hits + 1, 0.05)
        is_pure = hits == rows and self.prevalence**hits < _PURE_BY_CHANCE
        return bool((is_pure or precision >= _LEAST_PRECISION) and inside >= _LEAST_RATIO * outside)

    def nearly_separates(self, hits: int, rows: int) -> bool:
        """For a very rare class, where a few false positives ruin even a leak's precision."""
        inside, outside = self.rates(hits, rows)
        return bool(hits >= _FEWEST_HITS and inside >= max(0.5, _LEAST_RATIO_FOR_HALF * outside))

    def is_common_beside(self, first: int, end: int, rows: int) -> bool:
        """Whether the class is also common in the `rows` nearest to a run of values.

        It is beside the pure end of an honest predictor, and not beside a leak.
        """
        hits = seen = 0
        for side in (np.arange(first)[::-1], np.arange(end, len(self.rows))):
            near = side[: 1 + np.searchsorted(self.rows[side].cumsum(), rows)]
            hits, seen = hits + self.hits[near].sum(), seen + self.rows[near].sum()
        return bool(hits > (self.prevalence + _RAISED_RATE) * seen)

    def describe(self, mark: str, hits: int, rows: int) -> str:
        return (
            f"{mark} in {hits:,} of the {self.class_rows:,} rows of {self.label}, and in "
            f"{rows - hits:,} of the {self.all_rows - self.class_rows:,} others"
        )


def is_rare(y: Array) -> Array:
    """The rows outside the largest class."""
    return y != np.bincount(y).argmax()


def tally_sides(values: Array, sides: dict[str, Array]) -> list[ValueCounts]:
    filled = ~np.isnan(values)
    distinct, codes, rows = np.unique(values[filled], return_inverse=True, return_counts=True)
    tallies = []
    for label, side in sides.items():
        hits = np.bincount(codes[side[filled]], minlength=len(distinct))
        tallies.append(ValueCounts(distinct, hits, rows, int(side.sum()), len(side), label))
    return tallies


def auc_alone(tally: ValueCounts, ordered: bool) -> float:
    """The column's ROC AUC by itself: the larger of its values' and of its levels' class rates."""
    hits, rows = np.append(tally.hits, tally.blank[0]), np.append(tally.rows, tally.blank[1])
    if tally.class_rows < _FEWEST_FOR_AN_AUC:
        return 0.5
    by_value = 0.5
    if ordered:
        by_value = 0.5 + abs(ranked_auc(hits, rows - hits) - 0.5)
        if len(rows) > _BINS:
            band = (np.cumsum(rows) - rows) * _BINS // tally.all_rows
            band[-1] = _BINS
            hits, rows = np.bincount(band, hits), np.bincount(band, rows)
    # Rates are leave-one-out, or a column of many levels would look perfect.
    base, others = tally.prevalence, rows - hits
    scores = np.concatenate([hits - 1 + base, hits + base]) / np.tile(np.maximum(rows, 1), 2)
    rank = np.unique(scores, return_inverse=True)[1]
    size, (of_hits, of_others) = rank.max() + 1, np.split(rank, 2)
    by_level = ranked_auc(np.bincount(of_hits, hits, size), np.bincount(of_others, others, size))
    return max(by_value, by_level)


def ranked_auc(hits: Array, others: Array) -> float:
    """The ROC AUC, from the counts of each side at rising scores."""
    return float(hits @ (np.cumsum(others) - others / 2) / (hits.sum() * others.sum()))
