"""Counting a class's rows at each value of a column, and judging a mark from the counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

from skewbench.arrays import Array

_FEWEST_ROWS = 10
_LEAST_PART = 0.1  # of the class
_LEAST_PURITY = 0.8  # the lower 95% bound of the class's share among the marked rows
# A mark's rate in the class, over its rate in the other rows; less will do if it holds half.
_LEAST_RATIO, _LEAST_RATIO_FOR_HALF = 50, 20


@dataclass(frozen=True)
class Tally:
    """A column's rows of one class (hits) and in all, at each value and where it is blank."""

    values: Array
    hits: Array
    rows: Array
    class_rows: int
    all_rows: int
    label: str

    @cached_property
    def blank(self) -> tuple[int, int]:
        return self.class_rows - int(self.hits.sum()), self.all_rows - int(self.rows.sum())

    @property
    def fewest_hits(self) -> float:
        return max(_FEWEST_ROWS, _LEAST_PART * self.class_rows)

    def rates(self, hits: Array | int, rows: Array | int) -> tuple[Array, Array]:
        """The share of the class, and of the other rows, that a mark holds."""
        others = self.all_rows - self.class_rows
        return np.divide(hits, self.class_rows), np.divide(rows - hits, others)

    def gives_away(self, hits: int, rows: int) -> bool:
        if hits < max(self.fewest_hits, _LEAST_PURITY * rows):
            return False
        inside, outside = self.rates(hits, rows)
        purity = betaincinv(hits, rows - hits + 1, 0.05)
        is_pure = hits == rows and (self.class_rows / self.all_rows) ** hits < 1e-6
        return bool((is_pure or purity >= _LEAST_PURITY) and inside >= _LEAST_RATIO * outside)

    def nearly_separates(self, hits: int, rows: int) -> bool:
        """In a very rare class, a few stray rows outnumber a leak, and purity cannot show it."""
        inside, outside = self.rates(hits, rows)
        return bool(hits >= _FEWEST_ROWS and inside >= max(0.5, _LEAST_RATIO_FOR_HALF * outside))

    def leans_beside(self, first: int, end: int, rows: int) -> bool:
        """Whether the nearest rows outside a run of values lean to the class as well.

        They do beside the pure end of an honest predictor, and not beside a leak.
        """
        hits = seen = 0
        for side in (np.arange(first)[::-1], np.arange(end, len(self.rows))):
            near = side[: 1 + np.searchsorted(self.rows[side].cumsum(), rows)]
            hits, seen = hits + self.hits[near].sum(), seen + self.rows[near].sum()
        return bool(hits > (self.class_rows / self.all_rows + 0.2) * seen)

    def describe(self, mark: str, hits: int, rows: int) -> str:
        return (
            f"{mark} in {hits:,} of the {self.class_rows:,} rows of {self.label}, and in "
            f"{rows - hits:,} of the {self.all_rows - self.class_rows:,} others"
        )


def tally_sides(values: Array, sides: dict[str, Array]) -> list[Tally]:
    filled = ~np.isnan(values)
    distinct, codes, rows = np.unique(values[filled], return_inverse=True, return_counts=True)
    tallies = []
    for label, side in sides.items():
        hits = np.bincount(codes[side[filled]], minlength=len(distinct))
        tallies.append(Tally(distinct, hits, rows, int(side.sum()), len(side), label))
    return tallies


def auc_alone(tally: Tally, ordered: bool) -> float:
    """The column's ROC AUC by itself, or 0.5 where so few rows could reach it by chance."""
    hits, rows = np.append(tally.hits, tally.blank[0]), np.append(tally.rows, tally.blank[1])
    if tally.class_rows < 4:
        return 0.5
    by_value = 0.5
    if ordered:
        by_value = 0.5 + abs(ranked_auc(hits, rows - hits) - 0.5)
        if len(rows) > 40:
            band = (np.cumsum(rows) - rows) * 40 // tally.all_rows
            band[-1] = 40
            hits, rows = np.bincount(band, hits), np.bincount(band, rows)
    # Each row is scored by the others at its level, or a column of many levels would look perfect.
    base, others = tally.class_rows / tally.all_rows, rows - hits
    scores = np.concatenate([hits - 1 + base, hits + base]) / np.tile(np.maximum(rows, 1), 2)
    rank = np.unique(scores, return_inverse=True)[1]
    size = rank.max() + 1
    by_level = ranked_auc(
        np.bincount(rank[: len(rows)], hits, size), np.bincount(rank[len(rows) :], others, size)
    )
    return max(by_value, by_level)


def ranked_auc(hits: Array, others: Array) -> float:
    """From the counts of each side at rising scores."""
    return float(hits @ (np.cumsum(others) - others / 2) / (hits.sum() * others.sum()))
