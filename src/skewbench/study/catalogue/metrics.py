"""The metrics: one record each, which is all that the rest of the program knows about them.

A metric's formula is the function of the same name in skewbench.metrics, in the module for its
kind. The two are apart so that a dry run needs no numpy.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

_POSITIVE = (0.0, float("inf"))
_ANY = (float("-inf"), float("inf"))


@dataclass(frozen=True)
class Metric:
    title: str
    meaning: str
    # What it reads: the decisions, the order of the rows, the probabilities, or (a user's) any.
    kind: Literal["decision", "ranking", "probability", "own"]
    # 1 when higher is better, -1 when lower is, 0 when it gets no verdicts.
    direction: int = 1
    bounds: tuple[float, float] = (0.0, 1.0)
    setting: str = ""  # the key of the study that its value depends on
    per_class: bool = False  # each class has its own value
    mean_of: str = ""  # the metric whose classes it averages
    # Recall, precision and specificity alone are best at a threshold that flags all or nothing.
    sets_threshold: bool = False
    at_a_cut: bool = False  # it counts the rows above one score
    # Above 0 where a small move among the top scores can change a row's whole share of a ranking
    # metric. It sizes the allowance for unseen rows, and is measured by benchmarks/simulation.py.
    weight_of_top: float = 0
    # It has no natural scale: a Brier score of 0.01 is large at a prevalence of 0.2%.
    has_relative_margin: bool = False
    is_coefficient: bool = False  # it comes from a regression on the test rows
    in_compact: bool = (
        True  # with `detail: compact`, it is scored even if the study does not name it
    )

    def applies(self, classes: int, has_costs: bool) -> bool:
        return (classes > 2 or not self.mean_of) and (has_costs or self.setting != "costs")


class _Metrics(dict[str, Metric]):
    """The built-in metrics. Looking up `file.py:function` gives the record of a user's own."""

    def __missing__(self, name: str) -> Metric:
        if ":" not in name:
            raise KeyError(name)
        return Metric(name.rpartition(":")[2], f"The study's own: {name}.", "own", bounds=_ANY)


METRICS = _Metrics(
    accuracy=Metric(
        "accuracy",
        "The share of rows classified correctly.",
        "decision",
        sets_threshold=True,
        in_compact=False,
    ),
    balanced_accuracy=Metric(
        "balanced accuracy", "The mean recall of the classes.", "decision", sets_threshold=True
    ),
    precision=Metric(
        "precision", "The share of alerts that are minority rows.", "decision", per_class=True
    ),
    recall=Metric("recall", "The share of minority rows found.", "decision", per_class=True),
    specificity=Metric(
        "specificity", "The share of other rows left alone.", "decision", in_compact=False
    ),
    f1=Metric(
        "F1",
        "The harmonic mean of precision and recall.",
        "decision",
        per_class=True,
        sets_threshold=True,
    ),
    g_mean=Metric(
        "G-mean", "The geometric mean of the classes' recalls.", "decision", sets_threshold=True
    ),
    mcc=Metric(
        "MCC",
        "Matthews correlation coefficient.",
        "decision",
        bounds=(-1.0, 1.0),
        sets_threshold=True,
    ),
    flagged=Metric("share flagged", "The share of rows that are alerts.", "decision", 0),
    cost=Metric(
        "cost",
        "Mean cost a row, where costs are given.",
        "decision",
        direction=-1,
        bounds=_POSITIVE,
        setting="costs",
        sets_threshold=True,
        has_relative_margin=True,
    ),
    saving=Metric(
        "saving",
        "How much less a row costs than if nothing were flagged.",
        "decision",
        direction=0,  # its differences are those of the cost
        bounds=_ANY,
        setting="costs",
    ),
    roc_auc=Metric(
        "ROC AUC", "The chance that a minority row outranks another.", "ranking", per_class=True
    ),
    average_precision=Metric(
        "average precision",
        "Precision averaged over all levels of recall.",
        "ranking",
        per_class=True,
        weight_of_top=1,
    ),
    recall_at_precision=Metric(
        "recall at fixed precision",
        "The best recall at fixed_precision or more.",
        "ranking",
        setting="fixed_precision",
        in_compact=False,
        weight_of_top=1,
    ),
    recall_at_budget=Metric(
        "recall at alert budget",
        "Recall when the top alert_budget of rows is flagged.",
        "ranking",
        setting="alert_budget",
        in_compact=False,
        weight_of_top=0.3,
    ),
    recall_at_specificity=Metric(
        "recall at fixed specificity",
        "The best recall at fixed_specificity or more.",
        "ranking",
        setting="fixed_specificity",
        in_compact=False,
        weight_of_top=0.3,
    ),
    brier=Metric(
        "Brier score",
        "Mean squared error of probabilities.",
        "probability",
        direction=-1,
        bounds=(0, 2),
        has_relative_margin=True,
    ),
    log_loss=Metric(
        "log loss",
        "Mean negative log likelihood.",
        "probability",
        direction=-1,
        bounds=_POSITIVE,
        has_relative_margin=True,
    ),
    net_benefit=Metric(
        "net benefit",
        "Rows found less weighted false alarms, a row, when risks of risk_threshold are flagged.",
        "probability",
        bounds=(float("-inf"), 1.0),
        setting="risk_threshold",
        in_compact=False,
        at_a_cut=True,
        has_relative_margin=True,
    ),
    calibration_slope=Metric(
        "calibration slope",
        "1 is ideal; less is overconfident. Risks of exactly 0 or 1 are left out.",
        "probability",
        direction=0,
        bounds=_ANY,
        is_coefficient=True,
    ),
    calibration_intercept=Metric(
        "calibration intercept",
        "0 is ideal; less overstates the risk. Risks of exactly 0 or 1 are left out.",
        "probability",
        direction=0,
        bounds=_ANY,
        is_coefficient=True,
    ),
    mean_predicted=Metric(
        "mean predicted risk", "Ideally the minority's share of the rows.", "probability", 0
    ),
)
PER_CLASS = tuple(name for name, metric in METRICS.items() if metric.per_class)
METRICS.update(
    {
        f"macro_{name}": replace(
            METRICS[name],
            title=f"macro {METRICS[name].title}",
            meaning=f"Mean {METRICS[name].title} of the classes, with three or more.",
            per_class=False,
            sets_threshold=False,
            mean_of=name,
        )
        for name in PER_CLASS
    }
)
LEAD_METRICS = [name for name, m in METRICS.items() if m.direction and not m.mean_of]
THRESHOLD_METRICS = tuple(name for name, metric in METRICS.items() if metric.sets_threshold)


def metrics_for(classes: int, has_costs: bool, own: Iterable[str] = ()) -> list[str]:
    """The names of the metrics that a dataset is scored on, in the order of the tables."""
    return [*(name for name, m in METRICS.items() if m.applies(classes, has_costs)), *own]


def leading(metric: str, classes: int) -> str:
    """With more than two classes the macro average leads, as no class may be ignored."""
    return f"macro_{metric}" if classes > 2 and METRICS[metric].per_class else metric
