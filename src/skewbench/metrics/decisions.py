"""Metrics of the decisions. A confusion is true class x predicted class x draws."""

import numpy as np

from skewbench.arrays import Array
from skewbench.metrics.weights import Weights, ratio, summing
from skewbench.study.schema import Costs


class Errors:
    def __init__(self, y: Array, predicted: Array, classes: int) -> None:
        self.classes = classes
        # Only errors are summed: they are few, and the class totals give the rest.
        self.matrix = summing(np.where(y == predicted, -1, y * classes + predicted), classes**2)

    def confusion(self, weights: Weights) -> Array:
        counts = (self.matrix @ weights.rows).reshape(self.classes, self.classes, -1)
        each = np.arange(self.classes)
        counts[each, each] = np.maximum(weights.totals - counts.sum(axis=1), 0)
        return counts


def with_imagined(confusion: Array, weights: Weights, as_baseline: bool = False) -> Array:
    right, wrong = weights.right_and_wrong(as_baseline)
    diagonal = np.eye(len(confusion), dtype=bool)[:, :, None]
    return confusion + np.where(diagonal, right[:, None], wrong[:, None] / (len(confusion) - 1))


def minority_counts(confusion: Array, minority: int) -> dict[str, Array]:
    others = np.arange(len(confusion)) != minority
    return {
        "tp": confusion[minority, minority],
        "fp": confusion[others, minority].sum(axis=0),
        "fn": confusion[minority, others].sum(axis=0),
        "tn": confusion[others][:, others].sum(axis=(0, 1)),
    }


def decision_metrics(confusion: Array, minority: int, costs: Costs | None) -> dict[str, Array]:
    """Each class's own precision, recall and F1 come as `recall:0` and the like."""
    classes = len(confusion)
    hits = confusion.diagonal().T
    actual, called = confusion.sum(axis=1), confusion.sum(axis=0)
    total = actual.sum(axis=0)
    by_class = {
        "precision": ratio(hits, called),
        "recall": ratio(hits, actual),
        "f1": ratio(2 * hits, actual + called),
    }
    counts = minority_counts(confusion, minority)
    variances = (called * (total - called)).sum(axis=0) * (actual * (total - actual)).sum(axis=0)
    covariance = hits.sum(axis=0) * total - (actual * called).sum(axis=0)
    found = {
        "accuracy": hits.sum(axis=0) / total,
        "balanced_accuracy": by_class["recall"].mean(axis=0),
        "specificity": ratio(counts["tn"], counts["tn"] + counts["fp"]),
        "g_mean": by_class["recall"].prod(axis=0) ** (1 / classes),
        "mcc": ratio(covariance, np.sqrt(np.maximum(variances, 0))),
    }
    if costs:
        spent = costs.false_negative * counts["fn"] + costs.false_positive * counts["fp"]
        found["cost"] = spent / total
    for name, values in by_class.items():
        found |= by_class_metrics(name, dict(enumerate(values)), minority)
    return found


def by_class_metrics(name: str, values: dict[int, Array], minority: int) -> dict[str, Array]:
    found = {name: values[minority]} | {f"{name}:{label}": v for label, v in values.items()}
    if len(values) > 2:
        found[f"macro_{name}"] = np.mean(list(values.values()), axis=0)
    return found


def threshold_sweep(scores: Array, y: Array, minority: int) -> tuple[Array, Array]:
    """Every cut between two-class scores, highest first, and the confusion at each."""
    order = np.argsort(-scores, kind="stable")
    ranked, positive = scores[order], y[order] == minority
    last = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    levels = ranked[last]
    # Halfway between scores, unless they are so close that halfway rounds onto the lower one.
    between = np.maximum((levels[:-1] + levels[1:]) / 2, np.nextafter(levels[1:], np.inf))
    cuts = np.concatenate([[np.inf], between, [-np.inf]])
    tp, fp = (np.append(0, np.cumsum(side)[last]) for side in (positive, ~positive))
    confusion = np.array([[fp[-1] - fp, fp], [tp[-1] - tp, tp]], dtype=float)
    return cuts, confusion if minority == 1 else confusion[::-1, ::-1]
