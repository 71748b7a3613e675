"""Tests of whether a class gathers in some values of a column. They are far cheaper than a fit."""

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from skewbench.arrays import Array

SIGNIFICANCE = 0.001  # strict, as many columns are tested
_MOST_CLASSES = 5  # only the rarest are tested
# Labels persist if the correlation of early and late ones is either sizeable or significant.
_NEGLIGIBLE_CORRELATION, _ONE_SIDED_95 = 0.05, 1.645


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


def labels_persist(y: Array, groups: Array, late: Array) -> bool:
    """If a group's early labels predict its late ones, a model that recognises it scores on it."""
    early_rows, late_rows = np.bincount(groups, ~late), np.bincount(groups, late)
    for label in np.unique(y):
        has_label = y == label
        early = np.bincount(groups, has_label & ~late) - early_rows * has_label[~late].mean()
        later = np.bincount(groups, has_label & late) - late_rows * has_label[late].mean()
        products = early * later
        if_perfect = has_label.var() * (early_rows @ late_rows)
        significant = _ONE_SIDED_95 * np.sqrt(products @ products)
        if products.sum() > min(_NEGLIGIBLE_CORRELATION * if_perfect, significant):
            return True
    return False
