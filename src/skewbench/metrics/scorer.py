"""All metrics of one set of predictions, under any weights."""

from dataclasses import dataclass
from typing import Self

from skewbench.arrays import Array
from skewbench.metrics.decisions import Errors, by_class_metrics, decision_metrics, with_imagined
from skewbench.metrics.probabilities import row_means
from skewbench.metrics.ranking import Ranking
from skewbench.metrics.weights import Weights
from skewbench.study.schema import Costs, Study


@dataclass(frozen=True)
class Predictions:
    classes: Array
    scores: Array | None = None  # rows x classes
    are_probabilities: bool = False


@dataclass(frozen=True)
class Scoring:
    classes: int
    minority: int
    costs: Costs | None = None
    fixed_precision: float = 0.5
    alert_budget: float = 0.05

    @classmethod
    def of(cls, study: Study, classes: int, minority: int) -> Self:
        return cls(classes, minority, study.costs, study.fixed_precision, study.alert_budget)


class Scorer:
    def __init__(self, y: Array, predictions: Predictions, scoring: Scoring) -> None:
        self.scoring = scoring
        self.errors = Errors(y, predictions.classes, scoring.classes)
        self.rankings, self.means = [], {}
        if (scores := predictions.scores) is not None:
            labels = range(scoring.classes) if scoring.classes > 2 else [scoring.minority]
            self.rankings = [Ranking(scores[:, label], y, label) for label in labels]
            if predictions.are_probabilities:
                self.means = row_means(scores, y, scoring.minority)

    def decisions(
        self, confusion: Array, weights: Weights, as_baseline: bool = False
    ) -> dict[str, Array]:
        confusion = with_imagined(confusion, weights, as_baseline)
        return decision_metrics(confusion, self.scoring.minority, self.scoring.costs)

    def ranks(self, weights: Weights) -> dict[str, Array]:
        if not self.rankings:
            return {}
        scoring = self.scoring
        by_label = {
            ranking.label: ranking.metrics(weights, scoring.fixed_precision, scoring.alert_budget)
            for ranking in self.rankings
        }
        found = dict(by_label[scoring.minority])
        for name in ("roc_auc", "average_precision"):
            values = {label: metrics[name] for label, metrics in by_label.items()}
            found |= by_class_metrics(name, values, scoring.minority)
        return found

    def metrics(self, weights: Weights) -> dict[str, Array]:
        return (
            self.decisions(self.errors.confusion(weights), weights)
            | self.ranks(weights)
            | {name: mean.value(weights) for name, mean in self.means.items()}
        )
