"""The facts behind a lesson on one dataset: accuracy, each technique, and small test sets."""

from dataclasses import dataclass
from statistics import median

from skewbench.report.figures.listing import Listed
from skewbench.report.findings import Answer
from skewbench.study.catalogue.methods import OWN_MODEL, Key
from skewbench.study.entries import Technique
from skewbench.tables.lookup import key_of
from skewbench.tables.titles import UNTREATED

_HARDLY = 0.02  # a change in ROC AUC


@dataclass(frozen=True)
class Step:
    entry: Technique
    untreated: Key | None
    treated: list[Key]
    picture: Listed
    further: list[Listed]


@dataclass(frozen=True)
class Trade:
    """Medians over the methods that found more cases than no rebalancing did."""

    methods: int
    recall: float
    precision: float
    roc_auc: float
    from_threshold: float  # the share of the gain in recall

    @property
    def is_moved_threshold(self) -> bool:
        return self.precision < 0 and abs(self.roc_auc) < _HARDLY and self.from_threshold > 0.5


class Lesson:
    def __init__(self, answer: Answer, figures: list[Listed]) -> None:
        self.answer, self.results = answer, answer.results
        self.plain = (UNTREATED, self.results.main_model)
        own = [figure for figure in figures if figure.dataset == answer.name]
        self.problem = next((figure for figure in own if figure.kind == "problem"), None)
        self.steps = [self._step(figure, own) for figure in own if figure.kind == "lesson"]
        order = list(self.results.design.techniques)
        self.steps.sort(key=lambda step: order.index(step.treated[0][0]))

    def _step(self, picture: Listed, figures: list[Listed]) -> Step:
        entry = next(t for t in self.results.study.techniques if t.name == picture.technique)
        keys = [(technique, model) for technique, model in picture.facts["methods"]]
        treated = [key for key in keys if key[0] != UNTREATED]
        further = [
            figure
            for figure in figures
            if figure.facts.get("of") in [key[0] for key in treated]
            or (figure.kind, figure.technique) == ("dial", entry.name)
        ]
        return Step(entry, keys[0] if keys[0] not in treated else None, treated, picture, further)

    @property
    def trade(self) -> Trade | None:
        results, metrics = self.results, ("recall", "precision", "roc_auc")
        gains = [
            row
            for row in results.rows["gains"]
            if row.metric == "recall"
            and row.gain > 0
            and row.model != OWN_MODEL
            and results.design.rebalances(row.technique)
            and all(results.gap(key_of(row), metric) for metric in metrics)
        ]
        if len(gains) < 3:
            return None
        recall, precision, roc_auc = (
            median(gap.difference for row in gains if (gap := results.gap(key_of(row), metric)))
            for metric in metrics
        )
        share = median(row.from_threshold / row.gain for row in gains)
        return Trade(len(gains), recall, precision, roc_auc, share)
