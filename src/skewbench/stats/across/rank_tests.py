"""Rank tests, after Demšar (2006). Tables are sources x methods, higher is better."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy import stats

from skewbench.arrays import Array

# With five datasets, not even five wins reach p = 0.05 in a two-sided Wilcoxon test.
FEWEST_DATASETS = 6


@dataclass(frozen=True)
class Friedman:
    chi_square: float
    chi_square_p: float
    iman_davenport: float
    p_value: float


def ranks_of(scores: Array) -> Array:
    """1 is best. A missing score ranks last."""
    return stats.rankdata(np.where(np.isnan(scores), np.inf, -scores), axis=1)


def friedman(ranks: Array) -> Friedman:
    """With Iman and Davenport's F. As in the published examples, ties get no correction."""
    datasets, methods = ranks.shape
    sum_of_squares = ((ranks.mean(axis=0) - (methods + 1) / 2) ** 2).sum()
    chi_square = 12 * datasets / (methods * (methods + 1)) * sum_of_squares
    rest = datasets * (methods - 1) - chi_square
    statistic = (datasets - 1) * chi_square / rest if rest > 1e-9 else np.inf
    # If all datasets rank alike, F is infinite. The exact p-value of that event bounds p below.
    least_p = np.exp(-(datasets - 1) * np.log(np.arange(1, methods + 1)).sum())
    p_value = max(stats.f.sf(statistic, methods - 1, (methods - 1) * (datasets - 1)), least_p)
    return Friedman(chi_square, stats.chi2.sf(chi_square, methods - 1), statistic, p_value)


def critical_difference(
    methods: int, datasets: int, alpha: float, freedom: float = np.inf
) -> float:
    """Nemenyi's: the least significant difference between two mean ranks."""
    studentised = _studentised_range(1 - alpha, methods, freedom) / np.sqrt(2)
    return float(studentised * np.sqrt(methods * (methods + 1) / (6 * datasets)))


@cache
def _studentised_range(level: float, methods: int, freedom: float) -> float:
    return float(stats.studentized_range.ppf(level, methods, freedom))


@dataclass(frozen=True)
class Wilcoxon:
    ranks_for: float
    ranks_against: float
    p_value: float


def wilcoxon(gains: Array) -> list[Wilcoxon]:
    """The signed-rank test of each column. The ranks of zeros are split between the two sums.

    The two-sided p is exact, also with ties and zeros, where SciPy would approximate.
    """
    tests = []
    for ranks, signs in zip(stats.rankdata(np.abs(gains), axis=0).T, np.sign(gains).T, strict=True):
        above, zero, below = (ranks[signs == sign].sum() for sign in (1, 0, -1))
        doubled = np.sort(2 * ranks[signs != 0]).astype(int)  # so that tied ranks are whole
        at_most = _rank_sum_cdf(tuple(doubled.tolist()))[int(2 * min(above, below))]
        tests.append(Wilcoxon(above + zero / 2, below + zero / 2, min(1.0, 2 * at_most)))
    return tests


@lru_cache(maxsize=32)
def _rank_sum_cdf(ranks: tuple[int, ...]) -> Array:
    """The null distribution function of the signed-rank sum, up to half of the total."""
    masses = np.zeros(sum(ranks) // 2 + 1)
    masses[0] = 1
    for rank in ranks:
        masses[rank:] += masses[:-rank]  # numpy copies an overlapping operand first
        masses /= 2
    return masses.cumsum()


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def group_cells(alike: Array) -> list[str]:
    """A compact letter display: two methods share a group number exactly when they are alike.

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
