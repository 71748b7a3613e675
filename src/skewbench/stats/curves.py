"""Curves of one fit's test predictions, with a bounded number of points."""

from dataclasses import dataclass

import numpy as np

from skewbench.arrays import Array
from skewbench.metrics.decisions import decision_metrics, threshold_sweep
from skewbench.study.schema import Costs

_MOST_POINTS = 120


@dataclass(frozen=True)
class Sweep:
    """From the threshold that flags the top score alone to the one that flags every row."""

    threshold: Array
    recall: Array
    precision: Array
    false_alarm_rate: Array
    relative_cost: Array | None  # 1 is the cost of flagging nothing


def sweep_of(scores: Array, positive: Array, costs: Costs | None) -> Sweep:
    found = decision_metrics(threshold_sweep(scores, positive.astype(int), 1)[1], 1, costs)
    curves = [
        np.unique(scores)[::-1],
        found["recall"][1:],
        found["precision"][1:],
        1 - found["specificity"][1:],
    ]
    # Points are kept at even steps along the curves, so that no corner is lost.
    steps = sum(np.abs(np.diff(c, prepend=c[0])) / (np.ptp(c) or 1) for c in curves)
    length = np.cumsum(steps)
    kept = np.unique(np.searchsorted(length, np.linspace(0, length[-1], _MOST_POINTS)))
    threshold, recall, precision, rate = (curve[kept] for curve in curves)
    cost = found["cost"][1:][kept] / found["cost"][0] if costs else None
    return Sweep(threshold, recall, precision, rate, cost)


def reliability(risk: Array, positive: Array) -> tuple[Array, Array]:
    """Mean predicted and observed risk, in five equal bins, where one has three rows or more."""
    bins = np.minimum(risk * 5, 4).astype(int)
    rows = np.bincount(bins)
    filled = rows >= 3
    predicted, observed = (np.bincount(bins, v)[filled] / rows[filled] for v in (risk, positive))
    return predicted, observed
