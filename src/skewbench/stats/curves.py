"""Curves of one fit's test predictions, with a bounded number of points."""

from dataclasses import dataclass

import numpy as np

from skewbench.arrays import Array
from skewbench.metrics import decisions
from skewbench.metrics.costs import RowCosts

_MOST_POINTS = 120


@dataclass(frozen=True)
class Sweep:
    """From the threshold that flags the top score alone to the one that flags every row."""

    threshold: Array
    recall: Array
    precision: Array
    false_alarm_rate: Array
    relative_cost: Array | None  # 1 is the cost of flagging nothing


@np.errstate(invalid="ignore")
def sweep_of(scores: Array, positive: Array, costs: RowCosts | None) -> Sweep:
    found = decisions.at_every_cut(scores, positive, costs)[1]
    curves = [
        np.unique(scores)[::-1],
        decisions.recall(found)[1:],
        decisions.precision(found)[1:],
        1 - decisions.specificity(found)[1:],
    ]
    # Points are kept at even steps along the curves, so that no corner is lost.
    steps = sum(np.abs(np.diff(c, prepend=c[0])) / (np.ptp(c) or 1) for c in curves)
    length = np.cumsum(steps)
    kept = np.unique(np.searchsorted(length, np.linspace(0, length[-1], _MOST_POINTS)))
    threshold, recall, precision, rate = (curve[kept] for curve in curves)
    cost = decisions.cost(found)[1:][kept] / decisions.cost(found)[0] if costs else None
    return Sweep(threshold, recall, precision, rate, cost)


def reliability(risk: Array, positive: Array) -> tuple[Array, Array]:
    """Mean predicted and observed risk, in five equal bins, where one has three rows or more."""
    bins = np.minimum(risk * 5, 4).astype(int)
    rows = np.bincount(bins)
    filled = rows >= 3
    predicted, observed = (np.bincount(bins, v)[filled] / rows[filled] for v in (risk, positive))
    return predicted, observed
