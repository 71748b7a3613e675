"""A small sample of a dataset's hashed feature rows, to find datasets that share their rows.

Neither the labels nor the order of the rows enter it, so the folds and the relabellings of one
dataset have much the same signature.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pandas.util import hash_array
from scipy.special import bdtrc

from skewbench.arrays import Array
from skewbench.data.parsing.columns import Column

_SAMPLED_ROWS = 128
_HASH_BITS = 44
_SMALLEST_SHARE = 0.2  # of one dataset's rows that the other must hold too
_LEAST_CHANCE = 0.005  # of meeting a row again, where no row repeats
_COINCIDENCE = 1e-4


@dataclass(frozen=True)
class RowSample:
    """The smallest hashes: a random sample of rows, which every dataset draws alike."""

    total: int  # of every row's hash
    chance: float  # that a row from elsewhere equals one of these, as the columns are coarse
    smallest: frozenset[int]

    @classmethod
    def of(cls, hashes: Array, possible_rows: int) -> Self:
        hashes = hash_array(hashes + np.uint64(1))
        distinct, counts = np.unique(hashes >> (64 - _HASH_BITS), return_counts=True)
        total = int(hashes.sum())
        # A new row equals one of these about as often as they equal each other, unless they were
        # laid out to fill a grid.
        chance = max(float(counts[counts > 1].sum() / len(hashes)), len(distinct) / possible_rows)
        return cls(total, min(chance, 1), frozenset(distinct[:_SAMPLED_ROWS].tolist()))

    @classmethod
    def from_text(cls, text: str) -> Self:
        total, chance, *smallest = text.split()
        return cls(int(total, 16), float(chance), frozenset(int(each, 16) for each in smallest))

    def text(self) -> str:
        hashes = (f"{each:x}" for each in sorted(self.smallest))
        return " ".join([f"{self.total:x}", f"{self.chance:.4f}", *hashes])

    def overlaps(self, other: "RowSample") -> bool:
        return self.total == other.total or self._holds(other) or other._holds(self)

    def _holds(self, other: "RowSample") -> bool:
        """Whether more of the other's rows are here than coarse columns would explain."""
        shared = len(self.smallest & other.smallest)
        if not shared:
            return False
        reach = max(self.smallest) if len(self.smallest) == _SAMPLED_ROWS else np.inf
        compared = sum(each <= reach for each in other.smallest)
        by_chance = bdtrc(shared - 1, compared, max(self.chance, _LEAST_CHANCE))
        return bool(shared >= _SMALLEST_SHARE * compared and by_chance < _COINCIDENCE)


def signature_of(features: Sequence[Column]) -> str:
    """Two samples: one tells rows of flags apart, and one survives a reordering of the columns."""
    in_order, in_any_order = np.zeros((2, len(features[0].values)), dtype=np.uint64)
    for column in features:
        cells = _cell_hashes(column)
        in_order = hash_array(in_order + cells)
        in_any_order += cells
    possible = math.prod(max(column.distinct, 1) for column in features)
    return ";".join(RowSample.of(each, possible).text() for each in (in_order, in_any_order))


def samples_in(signature: str) -> list[RowSample]:
    return [RowSample.from_text(text) for text in signature.split(";") if text]


def _cell_hashes(column: Column) -> Array:
    missing = np.isnan(column.values)
    # Adding 0.0 makes -0.0 the same bytes as 0.0.
    values = np.where(missing, 0, column.values) + 0.0
    if column.reading and column.reading.levels:
        # A level's code depends on which other levels its file has; its text does not.
        hashes = hash_array(np.array(column.reading.levels, dtype=object))[values.astype(int)]
    else:
        hashes = hash_array(values.astype(np.float32))  # as some formats store them
    return np.where(missing, np.uint64(1), hashes)
