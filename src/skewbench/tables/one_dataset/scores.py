"""runs.csv and summary.csv: the scores of each fit, and of each method with their intervals."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import nan

import numpy as np

from skewbench.stats.one_dataset.intervals import seed_interval
from skewbench.table_rows import ByMetric, KeyNumber, MethodRow, MetricRow
from skewbench.tables.one_dataset.scored_method import MethodTable, ScoredMethod

_SD_DECIMALS = 14  # so that equal scores have a standard deviation of exactly 0


@dataclass
class RunRow(MethodRow):
    repeat: KeyNumber
    fold: KeyNumber
    seed: KeyNumber
    status: str
    reason: str
    train_minority: float = nan
    train_majority: float = nan
    tp: float = nan
    fp: float = nan
    fn: float = nan
    tn: float = nan
    metrics: ByMetric = field(default_factory=dict)
    chosen: str = ""
    note_kinds: str = ""
    origin: str = ""  # only beside published rows


def run_rows(method: ScoredMethod) -> Iterator[RunRow]:
    for fold, fits, scored in zip(method.data.folds, method.fits, method.fit_scores, strict=True):
        for seed, fit, scores in zip(method.study.seeds, fits, scored, strict=True):
            facts = fit.facts
            row = RunRow(*method.names, fold.repeat, fold.number, seed, facts.status, facts.reason)
            row.tp, row.fp, row.fn, row.tn = scores.counts
            row.metrics = scores.metrics
            row.note_kinds = " ".join(sorted({note.kind for note in facts.notes}))
            if fit.predictions:
                row.train_minority = facts.class_rows[method.data.layout.minority]
                row.train_majority = sum(facts.class_rows) - row.train_minority
                if chosen := facts.choice.shown():
                    row.chosen = json.dumps(chosen, ensure_ascii=False)
            yield row


@dataclass
class SummaryRow(MetricRow):
    mean: float = nan
    low: float = nan
    high: float = nan
    seed_sd: float = nan
    seed_low: float = nan
    seed_high: float = nan
    runs_ok: float = nan
    runs: float = nan
    fold_mean: float = nan
    fold_sd: float = nan
    folds: float = nan
    origin: str = ""  # only beside published rows


def summary_rows(method: ScoredMethod) -> Iterator[SummaryRow]:
    for name in method.metrics:
        row = SummaryRow(*method.names, name, **method.interval(name))
        row.runs_ok, row.runs = method.statuses.count("ok"), len(method.statuses)
        if found := method.evaluation.metrics.get(name):
            row.seed_sd, row.seed_low, row.seed_high = seed_interval(found, method.study.level)
        if len(method.data.folds) > 1 and name in method.fit_metrics:
            # A fold counts once, with the mean of its seeds.
            values = np.array([[fit.metrics[name] for fit in fold] for fold in method.fit_scores])
            counts = (~np.isnan(values)).sum(axis=1)
            means = np.nansum(values, axis=1)[counts > 0] / counts[counts > 0]
            row.folds = len(means)
            if len(means):
                row.fold_mean = float(means.mean())
            if len(means) > 1:
                row.fold_sd = round(float(means.std(ddof=1)), _SD_DECIMALS)
        yield row


RUNS = MethodTable("runs", RunRow, run_rows, decimals=4)
SUMMARY = MethodTable("summary", SummaryRow, summary_rows, decimals=4)
