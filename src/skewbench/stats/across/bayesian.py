"""The Bayesian signed-rank test of Benavoli et al. (2014, 2017)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skewbench.arrays import Array
from skewbench.stats.verdicts import DECIMALS

_DRAWS = 10_000  # the Monte Carlo error of a probability is then within about 0.01
_PRIOR = 0.5  # the Dirichlet process's prior strength, on a pseudo-observation at zero


@dataclass(frozen=True)
class Chances:
    """For each of the three regions, the posterior probability that it has the most mass."""

    p_better: float
    p_equivalent: float
    p_worse: float


def signed_rank(gains: Array, margin: float) -> Chances:
    """`gains` has one value a source. The region of practical equivalence is ±`margin`."""
    better, worse = _mass_above(gains, margin), _mass_above(gains, margin, mirrored=True)
    masses = np.array([better, 1 - better - worse, worse])
    is_largest = masses >= masses.max(axis=0) - 10.0**-DECIMALS
    return Chances(*(is_largest / is_largest.sum(axis=0)).mean(axis=1).tolist())


def _mass_above(gains: Array, margin: float, mirrored: bool = False) -> Array:
    """For each posterior draw, the mass of the Walsh averages (means of two gains) above `margin`
    or, if `mirrored`, below `-margin`. An average on the boundary counts half.

    Once gains are sorted, cumulative weights replace the sum over all pairs, so time is linear.
    """
    prior, weights, tail_sums = _draws(len(gains))
    gains = np.sort(gains)
    if mirrored:
        gains, weights = -gains[::-1], weights[::-1]
        tail_sums = (tail_sums[0] - tail_sums)[::-1]

    def partner_mass(values: Array) -> Array:
        needed = (2 * margin - values).round(DECIMALS)
        first, past = (np.searchsorted(gains, needed, side) for side in ("left", "right"))
        if np.array_equal(first, past):
            return tail_sums[first]
        return (tail_sums[first] + tail_sums[past]) / 2

    with_prior = 2 * prior * partner_mass(np.zeros(1))[0] + (prior**2 / 2 if margin == 0 else 0)
    return np.einsum("ij,ij->j", weights, partner_mass(gains)) + with_prior


@lru_cache(maxsize=8)
def _draws(sources: int) -> tuple[Array, Array, Array]:
    """Dirichlet weights, by draw: the prior's, each source's, and the tail sums of those."""
    drawn = np.random.default_rng(0).dirichlet([_PRIOR, *[1] * sources], _DRAWS).T.copy()
    tail_sums = np.vstack([drawn[:0:-1].cumsum(axis=0)[::-1], np.zeros(_DRAWS)])
    return drawn[0], drawn[1:], tail_sums
