"""Rows that must stay together: copies of a row, and the rows of one group. Each set is a unit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from skewbench.arrays import Array
from skewbench.data.parsing.table import row_codes


@dataclass(frozen=True)
class Copies:
    units: Array
    note: str
    kept_together: bool = False


def find_copies(columns: list[Array], keep_together: bool) -> Copies:
    copies = row_codes(columns)
    repeats = count_repeats(copies)
    alone = np.arange(len(copies))
    if not repeats:
        return Copies(alone, "No row repeats another.")
    said = "1 row repeats another" if repeats == 1 else f"{repeats:,} rows repeat another"
    if not keep_together:
        return Copies(alone, f"{said}; as asked, copies may fall on both sides.")
    if _repeats_are_natural(columns, repeats):
        reason = "the columns allow so few distinct rows that this is natural"
        return Copies(alone, f"{said}; {reason}, so they are ordinary rows.")
    return Copies(copies, f"{said}; copies stay together on one side of the split.", True)


def count_repeats(codes: Array) -> int:
    return len(codes) - int(codes.max()) - 1


def _repeats_are_natural(columns: list[Array], repeats: int) -> bool:
    """Whether shuffling each column by itself, which undoes copying, leaves half the repeats."""
    rng = np.random.default_rng(0)
    # Sorted first, so that the answer does not depend on the order of the rows.
    by_chance = count_repeats(row_codes([rng.permutation(np.sort(column)) for column in columns]))
    return by_chance >= repeats / 2


def group_codes(values: Array) -> Array:
    """Rows with no group are each their own."""
    filled = np.where(np.isnan(values), -1 - np.arange(len(values)), values)
    return np.unique(filled, return_inverse=True)[1]


def join_units(first: Array, second: Array) -> Array:
    """Rows are in one unit if either numbering puts them together."""
    size = len(first)
    links = sparse.coo_array((np.ones(size), (first, size + second)), shape=(2 * size, 2 * size))
    return row_codes([connected_components(links, directed=False)[1][first]])


def random_places(units: Array, y: Array, seed: int, stratify: bool = True) -> Array:
    """A random place in 0..1 for each unit's rows, such that every class is spread evenly."""
    _, units = np.unique(units, return_inverse=True)
    stratum = np.zeros(units.max() + 1, dtype=np.int64)
    if stratify:
        for label in np.argsort(-np.bincount(y), kind="stable"):
            stratum[units[y == label]] = label  # a unit goes with the rarest class in it
    place = np.empty(len(stratum))
    shuffled = np.random.default_rng(seed).permutation(len(stratum))
    for label in np.unique(stratum):
        members = shuffled[stratum[shuffled] == label]
        counted = units[y == label] if stratify else units
        sizes = np.bincount(counted, minlength=len(stratum))[members]
        place[members] = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    return place[units]
