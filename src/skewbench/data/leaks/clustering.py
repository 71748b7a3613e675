"""A test of whether a class gathers in some values of a column. It is far cheaper than a fit."""

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from skewbench.arrays import Array

SIGNIFICANCE = 0.001  # strict, as many columns are tested
_MOST_CLASSES = 5  # only the rarest are tested


def clustering_p_value(y: Array, bins: Array, groups: Array | None = None) -> float:
    """Tests that each rare class has the same rate in all bins; Bonferroni-adjusted.

    With groups, one test is between them and one within, as a group's labels are correlated.
    """
    rows, found = np.arange(len(y)), []
    for label in np.argsort(np.bincount(y), kind="stable")[:-1][:_MOST_CLASSES]:
        hit = y == label
        found.append(_p_value(hit - hit.mean(), bins, rows if groups is None else groups))
        if groups is not None:
            means = np.bincount(groups, hit) / np.maximum(np.bincount(groups), 1)
            found.append(_p_value(hit - means[groups], bins, rows))
    return min(found) * len(found)


def _p_value(residuals: Array, bins: Array, units: Array) -> float:
    """The statistic is the sum of the bins' squared totals. Satterthwaite's scaled chi-squared
    matches its mean and variance under independent units whose residuals have mean zero.
    """
    totals = sparse.csr_array((residuals, (units, bins)))
    unit_squares = totals.power(2).sum(axis=1)
    variance = 2 * ((totals.T @ totals).power(2).sum() - unit_squares @ unit_squares)
    if variance <= 1e-9 * unit_squares.sum() ** 2 or unit_squares.sum() < 1e-9:
        return 1.0
    scale = variance / (2 * unit_squares.sum())
    return float(chdtrc(unit_squares.sum() / scale, (totals.sum(axis=0) ** 2).sum() / scale))
