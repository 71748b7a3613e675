"""The rows that one method has by itself: its fits, its scores, its classes and its confusion."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from skewbench.arrays import Array
from skewbench.data.prepared import Prepared
from skewbench.fitting.records import Fits
from skewbench.metrics.decisions import Outcomes
from skewbench.metrics.scorer import Measure, Predictions, Scorer
from skewbench.stats.one_dataset.design import Design
from skewbench.stats.one_dataset.estimates import Evaluation, Runs
from skewbench.stats.one_dataset.intervals import Spread, seed_interval
from skewbench.study.catalogue.metrics import METRICS, PER_CLASS
from skewbench.study.schema import Study
from skewbench.tables.one_dataset.dataset_tables import (
    ClassRow,
    ConfusionRow,
    Interval,
    RunRow,
    SummaryRow,
)


def pooled_runs(data: Prepared, fits: Fits) -> Runs:
    """A repeat with a failed fold has no pooled score, as the other folds could flatter."""
    runs: list[list[Predictions | None]] = []
    for _, folds in groupby(zip(data.folds, fits, strict=True), lambda pair: pair[0].repeat):
        runs.append([])
        for of_seed in zip(*(by_seed for _, by_seed in folds), strict=True):
            done = [fit.predictions for fit in of_seed if fit.predictions]
            runs[-1].append(Predictions.pooled(done) if len(done) == len(of_seed) else None)
    return runs


def interval_of(found: Evaluation, measure: Measure, design: Design, level: float) -> Interval:
    if measure not in found.metrics:
        return {}
    metric = METRICS[measure if isinstance(measure, str) else measure[0]]
    spread = Spread(metric, design, level, found.metrics[measure])
    low, high = spread.interval()
    return {"mean": spread.mean, "low": low, "high": high}


@dataclass(frozen=True)
class MethodRows:
    study: Study
    data: Prepared
    design: Design

    @property
    def metrics(self) -> list[str]:
        return self.study.scored_metrics(self.data.layout.classes)

    @property
    def metrics_of_fits(self) -> list[str]:
        """Those that each fit is scored on, and not only the pooled folds."""
        if self.study.detail == "compact":
            return [name for name in self.metrics if METRICS[name].direction]
        return self.metrics

    @property
    def of_classes(self) -> list[tuple[str, int]]:
        """With two classes, the order of the rows is judged for the minority alone."""
        if self.study.detail == "compact":
            return []
        classes = self.data.layout.classes
        names = [name for name in PER_CLASS if classes > 2 or METRICS[name].kind == "decision"]
        return [(name, label) for label in range(classes) for name in names]

    def runs(self, fits: Fits) -> Iterator[RunRow]:
        metrics, minority = self.metrics_of_fits, self.data.layout.minority
        for fold, by_seed in zip(self.data.folds, fits, strict=True):
            y, scoring = self.data.y[fold.test], self.design.scoring.take(fold.test)
            known: dict[tuple[str, str], RunRow] = {}
            for seed, fit in zip(self.study.seeds, by_seed, strict=True):
                facts = fit.facts
                row: RunRow = {"repeat": fold.repeat, "fold": fold.number, "seed": seed}
                row |= {"status": facts.status, "reason": facts.reason}
                row["note_kinds"] = " ".join(sorted({note.kind for note in facts.notes}))
                row["metrics"] = dict.fromkeys(metrics, np.nan)
                if predictions := fit.predictions:
                    if predictions.digests not in known:
                        known[predictions.digests] = _scored(
                            Scorer(y, predictions, scoring), metrics
                        )
                    row |= known[predictions.digests]
                    row["train_minority"] = facts.class_rows[minority]
                    row["train_majority"] = sum(facts.class_rows) - facts.class_rows[minority]
                    if chosen := facts.choice.shown():
                        row["chosen"] = json.dumps(chosen, ensure_ascii=False)
                yield row

    def summary(self, found: Evaluation, runs: list[RunRow]) -> Iterator[SummaryRow]:
        succeeded = sum(run["status"] == "ok" for run in runs)
        for name in self.metrics:
            row: SummaryRow = {"metric": name, "runs_ok": succeeded, "runs": len(runs)}
            row.update(interval_of(found, name, self.design, self.study.level))
            if name in found.metrics:
                across = seed_interval(found.metrics[name], self.study.level)
                row["seed_sd"], row["seed_low"], row["seed_high"] = across
            if len(self.data.folds) > 1 and name in runs[0]["metrics"]:
                values = np.array([run["metrics"][name] for run in runs])
                row |= _over_folds(values.reshape(len(self.data.folds), -1))
            yield row

    def classes(self, found: Evaluation) -> Iterator[ClassRow]:
        for name, label in self.of_classes:
            if interval := interval_of(found, (name, label), self.design, self.study.level):
                yield {"label": self.data.layout.labels[label], "metric": name, **interval}

    def confusion(self, found: Evaluation) -> Iterator[ConfusionRow]:
        labels = self.data.layout.labels
        if found.confusion is not None and self.study.detail != "compact":
            for (actual, called), rows in np.ndenumerate(found.confusion):
                yield {"label": labels[actual], "predicted": labels[called], "rows": float(rows)}


def _scored(scorer: Scorer, metrics: list[str]) -> RunRow:
    counts = Outcomes(scorer.confusion[:, :, None], scorer.scoring.minority).counts()
    tp, fp, fn, tn = (int(counts[name][0]) for name in ("tp", "fp", "fn", "tn"))
    values = dict(zip(metrics, scorer.observed(metrics), strict=True))
    return {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "metrics": values}


def _over_folds(values: Array) -> SummaryRow:
    """`values` is folds x seeds. A fold counts once, with the mean of its seeds."""
    counts = (~np.isnan(values)).sum(axis=1)
    means = np.nansum(values, axis=1)[counts > 0] / counts[counts > 0]
    row: SummaryRow = {"folds": len(means)}
    if len(means):
        row["fold_mean"] = float(means.mean())
    if len(means) > 1:
        row["fold_sd"] = round(float(means.std(ddof=1)), 14)
    return row
