"""Tracing SMOTE's new points back to the two real points that each lies between."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from skewbench.arrays import Array

_MOST_NEIGHBOURS = 30  # bounds memory, which grows with new points x real points x neighbours


@dataclass(frozen=True)
class Steps:
    """Positions among the real minority points, and among the new ones."""

    point: int
    neighbours: Array
    chosen: int
    new: int
    outlier: int
    trail: Array


def trace(real: Array, new: Array, others: Array, k: int) -> Steps | None:
    """None where no new point can be traced. Coordinates are those that SMOTE saw."""
    apart = cdist(real, real) + np.diag(np.full(len(real), np.inf))
    nearest = min(k, len(real) - 1, _MOST_NEIGHBOURS)
    neighbours = np.argsort(apart, axis=1, kind="stable")[:, :nearest]
    starts, ends = np.repeat(np.arange(len(real)), neighbours.shape[1]), neighbours.ravel()
    lines = real[ends] - real[starts]
    offsets = new[:, None] - real[starts]
    along = (offsets * lines).sum(axis=2) / (lines**2).sum(axis=1)
    off_line = np.linalg.norm(offsets - along[:, :, None] * lines, axis=2)
    lies_on = (off_line < 1e-9 * np.ptp(real)) & (along > 0) & (along < 1)
    made, line = np.nonzero(lies_on)
    if not len(made):
        return None
    # Between mutual neighbours either could have been the start, so other steps are preferred.
    shown = np.argmin(lies_on.sum(axis=1)[made] + np.abs(along[made, line] - 0.5))
    # The outlier is the point farthest from its own class, relative to the other classes.
    own = np.take_along_axis(apart, neighbours, axis=1).mean(axis=1)
    foreign = np.sort(cdist(real, others), axis=1)[:, :k].mean(axis=1)
    outlier = int(np.argmax(own / (own + foreign)))
    trail = np.flatnonzero(lies_on[:, (starts == outlier) | (ends == outlier)].any(axis=1))
    point = starts[line[shown]]
    return Steps(point, neighbours[point], ends[line[shown]], made[shown], outlier, trail)
