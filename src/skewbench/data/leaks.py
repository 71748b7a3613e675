"""Spotting a column that gives the label away."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from skewbench.arrays import Array
from skewbench.data.columns import Column

_NEAR_PERFECT = 0.99
_ROWS_A_CLASS = 10_000


def giveaways(columns: list[Column], y: Array) -> list[str]:
    rng, labels = np.random.default_rng(0), np.unique(y)
    rows = np.concatenate([rng.permutation(np.flatnonzero(y == c))[:_ROWS_A_CLASS] for c in labels])
    # Among many classes, one is often easy to tell apart; a leak tells them all.
    sides = [y[rows] == label for label in (labels if len(labels) > 2 else labels[1:])]
    scores = {
        column.name: float(np.mean([_alone(column, rows, side) for side in sides]))
        for column in columns
    }
    strong = [name for name, score in scores.items() if score >= _NEAR_PERFECT]
    return [
        f"The column {name!r} alone predicts the label almost perfectly (ROC AUC "
        f"{scores[name]:.3f}). If it is known only after the outcome, it is a leak: drop it."
        for name in sorted(strong, key=lambda name: -scores[name])[:5]
    ]


def _alone(column: Column, rows: Array, positive: Array) -> float:
    values = np.nan_to_num(column.values[rows], nan=-np.inf)
    ordered = 0.0
    if column.kind != "categorical":
        ordered = 0.5 + abs(_auc(values, positive) - 0.5)
        values = rankdata(values) * 40 // len(values)
    # Each half is scored by the other's rates, or a column of many levels would look perfect.
    levels = pd.factorize(values)[0]
    rate = np.empty(len(rows))
    odd = np.arange(len(rows)) % 2 == 1
    for half in (odd, ~odd):
        hits = np.bincount(levels[half], positive[half], levels.max() + 1)
        seen = np.bincount(levels[half], minlength=levels.max() + 1)
        rate[~half] = ((hits + positive.mean()) / (seen + 1))[levels[~half]]
    return max(ordered, _auc(rate, positive))


def _auc(scores: Array, positive: Array) -> float:
    count = positive.sum()
    return float((rankdata(scores)[positive].mean() - (count + 1) / 2) / (len(scores) - count))
