"""The mean of differences over sources, with its interval: the one test across datasets."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from skewbench.arrays import Array
from skewbench.stats.verdicts import bonferroni_tail

_HIDDEN_SKEWNESS = 1.5


@dataclass(frozen=True)
class Pooled:
    """Each array has a value for each pair of methods. With one source, only the mean is known."""

    level: float
    sources: Array
    mean: Array
    # Standard errors: from the spread among sources, on either side, and from the test rows alone.
    error_below: Array
    error_above: Array
    error_of_rows: Array

    @classmethod
    def of(cls, differences: Array, doubts: Array, level: float) -> Self:
        """From sources x pairs, NaN where there is none. A doubt is half an interval at `level`."""
        sources = (~np.isnan(differences)).sum(axis=0)
        mean = np.nansum(differences, axis=0) / np.where(sources, sources, np.nan)
        n = np.where(sources > 1, sources, np.nan)
        deviations = np.nan_to_num(differences - mean).round(12)
        spread = np.sqrt((deviations**2).sum(axis=0) / (n - 1))
        unit = np.where(spread > 0, spread, np.inf)
        skewness = ((deviations / unit) ** 3).sum(axis=0) * n / np.maximum((n - 1) * (n - 2), 1)
        below, above = (
            spread / np.sqrt(n) * _stretch(side * skewness, side * mean / unit, n)
            for side in (-1, 1)
        )
        of_rows = np.sqrt(np.nansum(doubts**2, axis=0)) / n / ndtri((1 + level) / 2)
        return cls(level, sources, mean.round(12) + 0.0, below, above, of_rows)

    def interval(self, comparisons: float = 1) -> tuple[Array, Array]:
        """Sources that happen to agree cannot make it narrower than their test rows allow."""
        share = 1 - bonferroni_tail(self.level, comparisons)
        quantiles = stdtrit(np.arange(1, self.sources.max(initial=0) + 2), share)
        quantile, least = quantiles[self._freedom - 1], ndtri(share) * self.error_of_rows
        return (
            self.mean - np.maximum(quantile * self.error_below, least),
            self.mean + np.maximum(quantile * self.error_above, least),
        )

    def p_value(self, comparisons: float = 1) -> Array:
        """Below 1 - level exactly when that interval leaves out zero."""
        towards_zero = np.where(self.mean > 0, self.error_below, self.error_above)
        of_sources, of_rows = (
            -np.abs(self.mean) / np.maximum(error, 1e-100)
            for error in (towards_zero, self.error_of_rows)
        )
        tail = np.maximum(stdtr(self._freedom, of_sources), ndtr(of_rows))
        return np.minimum(2 * tail * comparisons, 1)

    @property
    def _freedom(self) -> Array:
        return np.maximum(self.sources - 1, 1)


def _stretch(skewness: Array, standardised_mean: Array, n: Array) -> Array:
    """For the upper side. A t interval is too short on the side of a long tail, and too long on
    the other, by about skewness / sqrt(n).
    """
    # Sources that show little may have missed the few on which there is an effect. So a tail is
    # assumed on both sides. Towards zero it fades out by two standard errors, and costs no verdict.
    hidden = _HIDDEN_SKEWNESS * np.clip(1 + standardised_mean * np.sqrt(n) / 2, 0, 1)
    longer = np.maximum(skewness, hidden)
    # One outlier can fake a skew, so it shortens a side only from one standard error to two.
    error = np.sqrt(6 / n)
    shorter = np.clip(-skewness - error, 0, error)
    return (1 + longer / np.sqrt(n)) / (1 + shorter / np.sqrt(n))
