"""Joining the uncertainty from test rows, from seeds and from training sets in one interval."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtrit

from skewbench.arrays import Array
from skewbench.stats.estimates import Design, Estimate
from skewbench.study.metrics import METRICS


@dataclass(frozen=True)
class Spread:
    """How far an interval reaches, before allowing for variances that are themselves estimates."""

    mean: float
    down: float
    up: float
    freedom: float
    level: float

    @classmethod
    def of(cls, scores: Array, shifts: Array, design: Design, units: float, level: float) -> Self:
        tail = (1 - level) / 2
        low, high = np.quantile(shifts, [tail, 1 - tail])
        by_repeat, by_seed = _means(scores, axis=1), _means(scores, axis=0)
        repeats, tested = len(by_repeat), design.test_share
        kept = design.variance_kept(repeats)
        variances = [(kept * shifts.var(), max(units - 1, 1))]
        if repeats > 1:
            # Nadeau and Bengio's variance, less the part that the rows have already given.
            corrected = (1 / repeats + tested / (1 - tested)) * by_repeat.var(ddof=1)
            variances.append((max(corrected - variances[0][0], 0), repeats - 1))
        if len(by_seed) > 1:
            variances.append((by_seed.var(ddof=1) / len(by_seed), len(by_seed) - 1))
        total = sum(variance for variance, _ in variances)
        beyond_rows = ndtri(1 - tail) ** 2 * sum(variance for variance, _ in variances[1:])
        # Welch and Satterthwaite's degrees of freedom.
        freedom = 1 / sum((v / total) ** 2 / df for v, df in variances) if total > 1e-30 else np.inf
        down, up = (np.sqrt(kept * max(side, 0) ** 2 + beyond_rows) for side in (-low, high))
        return cls(float(np.nanmean(scores)), down, up, freedom, level)

    def interval(self, comparisons: int = 1) -> tuple[float, float]:
        """Widened by Bonferroni's rule when it is one of several."""
        tail = (1 - self.level) / 2
        stretch = stdtrit(self.freedom, 1 - tail / comparisons) / ndtri(1 - tail)
        return self.mean - stretch * self.down, self.mean + stretch * self.up


def _means(scores: Array, axis: int) -> Array:
    counts = (~np.isnan(scores)).sum(axis=axis)
    return np.nansum(scores, axis=axis)[counts > 0] / counts[counts > 0]


def score_interval(
    name: str, estimate: Estimate, design: Design, level: float
) -> tuple[float, float]:
    metric = METRICS[name.partition(":")[0]]
    # Bounded scores owe their caution to the imagined rows; the others need Student's t as well.
    units = design.units.min() if metric.is_coefficient else design.units.sum()
    low, high = Spread.of(estimate.scores, estimate.shifts, design, units, level).interval()
    return max(low, metric.bounds[0]), min(high, metric.bounds[1])


def seed_interval(estimate: Estimate, level: float) -> tuple[float, float, float]:
    """The standard deviation across seeds, and the plain t interval of their mean."""
    by_seed = _means(estimate.scores, axis=0)
    if len(by_seed) < 2:
        return np.nan, np.nan, np.nan
    deviation = float(by_seed.std(ddof=1)) if np.ptp(by_seed) else 0.0
    reach = stdtrit(len(by_seed) - 1, (1 + level) / 2) * deviation / np.sqrt(len(by_seed))
    return deviation, estimate.mean - reach, estimate.mean + reach
