"""Tests across datasets, after Demšar (2006). Tables are datasets x methods, higher is better."""

from dataclasses import dataclass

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
    """With no correction for ties, as in the published examples; SciPy's has one."""
    datasets, methods = ranks.shape
    spread = ((ranks.mean(axis=0) - (methods + 1) / 2) ** 2).sum()
    chi_square = 12 * datasets / (methods * (methods + 1)) * spread
    rest = datasets * (methods - 1) - chi_square
    statistic = (datasets - 1) * chi_square / rest if rest > 1e-9 else np.inf
    # When all datasets agree, F is infinite; no p can be below the chance of full agreement.
    floor = np.exp(-(datasets - 1) * np.log(np.arange(1, methods + 1)).sum())
    p_value = max(stats.f.sf(statistic, methods - 1, (methods - 1) * (datasets - 1)), floor)
    return Friedman(chi_square, stats.chi2.sf(chi_square, methods - 1), statistic, p_value)


def critical_difference(
    methods: int, datasets: int, alpha: float, freedom: float = np.inf
) -> float:
    """Nemenyi's: mean ranks closer than this cannot be told apart."""
    studentised = stats.studentized_range.ppf(1 - alpha, methods, freedom) / np.sqrt(2)
    return float(studentised * np.sqrt(methods * (methods + 1) / (6 * datasets)))


def rank_sums(gains: Array) -> tuple[float, float]:
    """Wilcoxon's sums for and against, with the ranks of zeros split between them."""
    ranks = stats.rankdata(np.abs(gains))
    split = ranks[gains == 0].sum() / 2
    return ranks[gains > 0].sum() + split, ranks[gains < 0].sum() + split


def wilcoxon(gains: Array) -> float:
    """The exact two-sided p, also with ties and zeros, where SciPy would approximate."""
    doubled = (2 * stats.rankdata(np.abs(gains))).astype(int)
    chances = np.ones(1)
    for rank in doubled[gains != 0]:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller = min(doubled[gains > 0].sum(), doubled[gains < 0].sum())
    return min(1.0, float(2 * chances[: smaller + 1].sum()))


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
