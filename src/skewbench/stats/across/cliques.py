"""Cliques of methods with no significant difference, as in a compact letter display."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from skewbench.arrays import Array


def group_cells(alike: Array) -> list[str]:
    """Each method's group numbers, as text. Two methods share one exactly when they are alike.

    `alike` is a symmetric matrix of methods in rank order, with a true diagonal.
    """
    numbers: list[list[str]] = [[] for _ in alike]
    uncovered, groups = alike.copy(), 0
    for first in range(len(alike)):
        while uncovered[first].any():
            group = _maximal_clique(alike, {first, int(np.flatnonzero(uncovered[first])[-1])})
            uncovered[np.ix_(group, group)] = False
            groups += 1
            for member in group:
                numbers[member].append(str(groups))
    return [" ".join(each) for each in numbers]


def _maximal_clique(alike: Array, start: set[int]) -> list[int]:
    """A maximal clique that contains `start`, found greedily in rank order."""
    group = sorted(start)
    alike_to_all = np.logical_and.reduce(alike[group])
    for candidate in np.roll(np.arange(len(alike)), -group[0]).tolist():
        if alike_to_all[candidate] and candidate not in start:
            group.append(candidate)
            alike_to_all &= alike[candidate]
    return group


def members(cells: Sequence[str]) -> list[list[int]]:
    """From the `groups` of one model and metric in ranks.csv, each group of two or more."""
    groups = defaultdict(list)
    for position, cell in enumerate(cells):
        for number in cell.split():
            groups[number].append(position)
    return sorted(group for group in groups.values() if len(group) > 1)
