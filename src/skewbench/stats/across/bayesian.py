"""The Bayesian signed-rank test of Benavoli et al. (2014, 2017)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skewbench.arrays import Array

DRAWS = 10_000  # a probability is then good to about 0.01
_PRIOR = 0.5  # the weight of one imagined difference of zero


@dataclass(frozen=True)
class Chances:
    """For each region, the probability that it holds more of the differences than the others."""

    p_better: float
    p_equivalent: float
    p_worse: float


def signed_rank(gains: Array, margin: float) -> Chances:
    """`gains` has one value a source. Those within `margin` of zero are practically none."""
    better, worse = _mass_above(gains, margin), _mass_above(gains, margin, mirrored=True)
    masses = np.array([better, 1 - better - worse, worse])
    is_largest = masses >= masses.max(axis=0) - 1e-12
    return Chances(*(is_largest / is_largest.sum(axis=0)).mean(axis=1).tolist())


def _mass_above(gains: Array, margin: float, mirrored: bool = False) -> Array:
    """In each draw, the weight of the pairs of gains whose mean is above the margin, or, if
    `mirrored`, below minus the margin. A pair right on it counts half.

    Among sorted gains, the partners that take one past the margin are a run at the end. So a sum
    over runs replaces the sum over all pairs, and the time grows only with the number of gains.
    """
    prior, weights, totals_from = _draws(len(gains))
    gains = np.sort(gains)
    if mirrored:
        gains, weights, totals_from = (
            -gains[::-1],
            weights[::-1],
            (totals_from[0] - totals_from)[::-1],
        )

    def partners(values: Array) -> Array:
        needed = (2 * margin - values).round(12)
        first, past = (np.searchsorted(gains, needed, side) for side in ("left", "right"))
        if np.array_equal(first, past):
            return totals_from[first]
        return (totals_from[first] + totals_from[past]) / 2

    with_prior = 2 * prior * partners(np.zeros(1))[0] + (prior**2 / 2 if margin == 0 else 0)
    return np.einsum("ij,ij->j", weights, partners(gains)) + with_prior


@lru_cache(maxsize=8)
def _draws(sources: int) -> tuple[Array, Array, Array]:
    """The prior's weight, each source's, and the total from each source on; draws are columns."""
    drawn = np.random.default_rng(0).dirichlet([_PRIOR, *[1] * sources], DRAWS).T.copy()
    totals_from = np.vstack([drawn[:0:-1].cumsum(axis=0)[::-1], np.zeros(DRAWS)])
    return drawn[0], drawn[1:], totals_from
