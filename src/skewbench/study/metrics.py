"""The names of the metrics, and what kind each is."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metric:
    title: str
    meaning: str
    kind: Literal["decision", "ranking", "probability"]
    # 1 when higher is better, -1 when lower is, 0 when it has an ideal value and no verdicts.
    direction: int = 1
    bounds: tuple[float, float] = (0.0, 1.0)


_POSITIVE = (0.0, float("inf"))
_ANY = (float("-inf"), float("inf"))

METRICS = {
    "accuracy": Metric("accuracy", "The share of rows classified correctly.", "decision"),
    "balanced_accuracy": Metric("balanced accuracy", "The mean recall of the classes.", "decision"),
    "precision": Metric("precision", "The share of alerts that are minority rows.", "decision"),
    "recall": Metric("recall", "The share of minority rows found.", "decision"),
    "specificity": Metric("specificity", "The share of other rows left alone.", "decision"),
    "f1": Metric("F1", "The harmonic mean of precision and recall.", "decision"),
    "g_mean": Metric("G-mean", "The geometric mean of the classes' recalls.", "decision"),
    "mcc": Metric("MCC", "Matthews correlation coefficient.", "decision", bounds=(-1.0, 1.0)),
    "cost": Metric("cost", "Mean cost a row, where costs are given.", "decision", -1, _POSITIVE),
    "roc_auc": Metric("ROC AUC", "The chance that a minority row outranks another.", "ranking"),
    "average_precision": Metric(
        "average precision", "Precision averaged over all levels of recall.", "ranking"
    ),
    "recall_at_precision": Metric(
        "recall at fixed precision", "The best recall at fixed_precision or more.", "ranking"
    ),
    "recall_at_budget": Metric(
        "recall at alert budget", "Recall when the top alert_budget of rows is flagged.", "ranking"
    ),
    "brier": Metric(
        "Brier score", "Mean squared error of probabilities.", "probability", -1, (0, 2)
    ),
    "log_loss": Metric("log loss", "Mean negative log likelihood.", "probability", -1, _POSITIVE),
    "calibration_slope": Metric(
        "calibration slope", "1 is ideal; less is overconfident.", "probability", 0, _ANY
    ),
    "calibration_intercept": Metric(
        "calibration intercept", "0 is ideal; less overstates the risk.", "probability", 0, _ANY
    ),
    "mean_predicted": Metric(
        "mean predicted risk", "Ideally the minority's share of the rows.", "probability", 0
    ),
}
PER_CLASS = ("precision", "recall", "f1", "roc_auc", "average_precision")
METRICS |= {
    f"macro_{name}": Metric(
        f"macro {METRICS[name].title}",
        f"Mean {METRICS[name].title} of the classes, with three or more.",
        METRICS[name].kind,
    )
    for name in PER_CLASS
}
LEAD_METRICS = [n for n, m in METRICS.items() if m.direction and not n.startswith("macro_")]
# Recall, precision and specificity alone are best at a threshold that flags all or nothing.
THRESHOLD_METRICS = ("balanced_accuracy", "f1", "g_mean", "mcc", "accuracy", "cost")


def leading(metric: str, classes: int) -> str:
    """With more than two classes the macro average leads, as no class may be ignored."""
    return f"macro_{metric}" if classes > 2 and metric in PER_CLASS else metric
