"""Which rows train and which test. A unit is a set of rows that must stay together."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import train_test_split

from skewbench.arrays import Array
from skewbench.data.table import row_codes
from skewbench.study.schema import Split

Rows = tuple[Array, Array]


def count_repeats(codes: Array) -> int:
    return len(codes) - int(codes.max()) - 1


def repeats_are_natural(columns: list[Array], repeats: int) -> bool:
    """Whether shuffling each column by itself, which undoes copying, leaves half the repeats."""
    rng = np.random.default_rng(0)
    # Sorted first, so that the answer does not depend on the order of the rows.
    by_chance = count_repeats(row_codes([rng.permutation(np.sort(column)) for column in columns]))
    return by_chance >= repeats / 2


def join_units(first: Array, second: Array) -> Array:
    """Rows are in one unit if either numbering puts them together."""
    size = len(first)
    links = sparse.coo_array((np.ones(size), (first, size + second)), shape=(2 * size, 2 * size))
    return row_codes([connected_components(links, directed=False)[1][first]])


def deal(units: Array, y: Array, seed: int, stratify: bool = True) -> Array:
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


def random_split(y: Array, units: Array, split: Split, repeat: int) -> Rows:
    seed = (split.seed + repeat) % 2**32
    if count_repeats(units):
        in_test = deal(units, y, seed, split.stratify) < split.test_size
        return np.flatnonzero(~in_test), np.flatnonzero(in_test)
    train, test = train_test_split(
        np.arange(len(y)),
        test_size=split.test_size,
        random_state=seed,
        stratify=y if split.stratify else None,
    )
    return train, test


def split_in_time(time: Array, units: Array, start: float, end: float = np.inf) -> Rows:
    """Test on start..end; train on earlier rows, except those of a unit that is tested."""
    in_test = (time >= start) & (time < end)
    in_train = (time < start) & ~np.isin(units, units[in_test])
    return np.flatnonzero(in_train), np.flatnonzero(in_test)


def inner_folds(
    y: Array, units: Array, time: Array | None, seed: int, folds: int = 5
) -> list[Rows]:
    """Cross-validation folds of training rows, under the same rules as the test split."""
    if time is not None:
        edges = [*np.quantile(time, np.linspace(0.4, 1, folds + 1)[:-1], method="higher"), np.inf]
        found = [split_in_time(time, units, *edges[n : n + 2]) for n in range(folds)]
    else:
        fold = (deal(units, y, seed) * folds).astype(int)
        found = [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(folds)]
    classes = len(np.unique(y))
    return [(fit, held) for fit, held in found if len(held) and len(np.unique(y[fit])) == classes]
