"""Metrics of the order in which a model puts the rows."""

import numpy as np

from skewbench.arrays import Array
from skewbench.metrics.weights import Weights, ratio, summing

_ROUNDING = 1e-12


class Ranking:
    """One class against the rest.

    These metrics change only at the scores of positive rows, so all other rows are summed into
    the gaps between those. That makes a draw cheap when positives are rare.
    """

    def __init__(self, scores: Array, y: Array, label: int) -> None:
        self.label = label
        levels = np.unique(-scores[y == label])
        level = np.searchsorted(levels, -scores)
        tied = levels[np.minimum(level, len(levels) - 1)] == -scores
        part = np.where(y == label, 0, np.where(tied, 1, 2))
        # One level above all and one below are kept for the imagined rows.
        self.levels = len(levels) + 2
        self.matrix = summing(part * self.levels + level + 1, 3 * self.levels)

    def metrics(self, weights: Weights, precision: float, budget: float) -> dict[str, Array]:
        positive, tied, gap = (self.matrix @ weights.rows).reshape(3, self.levels, -1)
        right, wrong = weights.right_and_wrong()
        others = np.arange(len(right)) != self.label
        positive[0], positive[-1] = right[self.label], wrong[self.label]
        tied[0] = wrong[others].sum(axis=0) / others.sum()
        tied[-1] = (right + wrong)[others].sum(axis=0) - tied[0]

        found, false = np.cumsum(positive, axis=0), np.cumsum(tied + gap, axis=0)
        flagged = found + false
        share = positive / found[-1]
        precisions = ratio(found, flagged)
        # A tie that straddles the budget counts in proportion, as if broken at random.
        block = positive + tied
        within_budget = np.clip(ratio(budget * flagged[-1] - flagged + block, block), 0, 1)
        precise = precisions >= precision - _ROUNDING
        return {
            "roc_auc": 1 - _dot(share, false - tied / 2) / false[-1],
            "average_precision": _dot(share, precisions),
            "recall_at_precision": (found * precise).max(axis=0) / found[-1],
            "recall_at_budget": _dot(share, within_budget),
        }


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("ld,ld->d", first, second)
