"""A test of whether a class gathers in some values of a column. It is far cheaper than a fit."""

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from skewbench.arrays import Array

BY_CHANCE = 0.001  # a p-value above this is no sign
_MOST_CLASSES = 5


def clustering_p_value(y: Array, bins: Array, groups: Array | None = None) -> float:
    """The chance of rare classes spread this unevenly over the bins.

    With groups, it looks across them and within them: one person's run of like labels is no sign.
    """
    rows, found = np.arange(len(y)), []
    for label in np.argsort(np.bincount(y), kind="stable")[:-1][:_MOST_CLASSES]:
        hit = y == label
        found.append(_p_value(hit - hit.mean(), bins, rows if groups is None else groups))
        if groups is not None:
            means = np.bincount(groups, hit) / np.maximum(np.bincount(groups), 1)
            found.append(_p_value(hit - means[groups], bins, rows))
    return min(found) * len(found)


def _p_value(excess: Array, bins: Array, units: Array) -> float:
    """The sum of the bins' squared totals is matched to a scaled chi-squared.

    Its mean and variance are those under independent units whose excess averages zero.
    """
    totals = sparse.csr_array((excess, (units, bins)))
    own = totals.power(2).sum(axis=1)
    variance = 2 * ((totals.T @ totals).power(2).sum() - own @ own)
    if variance <= 1e-9 * own.sum() ** 2 or own.sum() < 1e-9:
        return 1.0
    scale = variance / (2 * own.sum())
    return float(chdtrc(own.sum() / scale, (totals.sum(axis=0) ** 2).sum() / scale))
