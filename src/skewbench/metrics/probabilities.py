"""Metrics of the probabilities that are means over rows."""

from dataclasses import dataclass

import numpy as np

from skewbench.arrays import Array
from skewbench.metrics.weights import Weights

_EPSILON = float(np.finfo(float).eps)  # where scikit-learn's log loss clips


@dataclass(frozen=True)
class RowMean:
    rows: Array
    # For each class, the values of an imagined row that the model gets right and gets wrong.
    right: Array
    wrong: Array

    def value(self, weights: Weights) -> Array:
        right, wrong = weights.right_and_wrong()
        return (self.rows @ weights.rows + self.right @ right + self.wrong @ wrong) / weights.total


def row_means(probabilities: Array, y: Array, minority: int) -> dict[str, RowMean]:
    classes = probabilities.shape[1]
    squares = (probabilities**2).sum(axis=1, keepdims=True)
    # Each table holds what a row would score, for every class that it might belong to.
    tables = {
        "brier": (squares - 2 * probabilities + 1) / (2 if classes == 2 else 1),
        "log_loss": -np.log(np.clip(probabilities, _EPSILON, 1 - _EPSILON)),
    }
    is_minority = (np.arange(classes) == minority) * 1.0
    risk = RowMean(probabilities[:, minority], is_minority, 1 - is_minority)
    return {"mean_predicted": risk} | {
        name: RowMean(
            np.maximum(table[np.arange(len(y)), y], 0),
            np.array([table[y == label, label].mean() for label in range(classes)]),
            # An imagined miss is scored as the model scores the other classes' rows on average.
            np.array([table[y != label, label].mean() for label in range(classes)]),
        )
        for name, table in tables.items()
    }
