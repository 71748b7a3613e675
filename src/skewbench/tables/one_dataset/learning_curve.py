"""Scores and gains on fewer training rows: the rows of learning_curve.csv."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from skewbench.data.prepared import Prepared
from skewbench.fitting.records import Fits
from skewbench.stats.one_dataset.differences import Comparison, Pairs, compare
from skewbench.stats.one_dataset.estimates import Evaluation, evaluate
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS
from skewbench.study.schema import Study
from skewbench.tables.one_dataset.method_rows import interval_of, pooled_runs
from skewbench.tables.titles import UNTREATED

Row = dict[str, Any]
Thinned = Mapping[float, Mapping[Key, Fits]]  # by step


class CurveRows:
    """`pairs` holds the methods on all rows, and `baselines` each one's untreated partner."""

    def __init__(
        self, study: Study, data: Prepared, pairs: Pairs, baselines: Mapping[Key, Key]
    ) -> None:
        self.study, self.data, self.pairs, self.baselines = study, data, pairs, baselines
        scored = study.scored_metrics(data.layout.classes)
        self.metrics = [name for name in scored if METRICS[name].direction]
        # Models of a few rows differ in scale even across stratified folds. That lowers their
        # pooled ranking, and intervals allow for it where folds are not taken to be alike.
        self.design = pairs.design
        if data.card.folds > 1:
            self.design = replace(pairs.design, stratified=False)

    def rows(self, fits: Mapping[Key, Fits], thinned: Thinned) -> Iterator[Row]:
        for key, metric, row in self._scores(fits, self.pairs.methods):
            if key in self.baselines:
                row |= _as_gain(self.pairs.compare(key, self.baselines[key], metric))
            yield row
        on_all, design, rules = self._evaluated(fits), self.design, self.pairs.rules
        family = len(self.baselines) * len(thinned)
        for step, of_step in thinned.items():
            found = {key: _whole_seed_spread(e) for key, e in self._evaluated(of_step).items()}
            for key, metric, row in self._scores(of_step, found):
                if plain := self.baselines.get(key):
                    row |= _as_gain(
                        compare(found[key], found[plain], metric, design, rules, family)
                    )
                rise = compare(on_all[key], found[key], metric, design, rules, 1)
                yield row | {"step": step} | _as_rise(rise)

    def _evaluated(self, fits: Mapping[Key, Fits]) -> dict[Key, Evaluation]:
        return {
            key: evaluate(pooled_runs(self.data, fits[key]), self.design, self.metrics)
            for key in self.pairs.methods
        }

    def _scores(
        self, fits: Mapping[Key, Fits], found: Mapping[Key, Evaluation]
    ) -> Iterator[tuple[Key, str, Row]]:
        """A method with a failed fit has no score, as the draws that it survived could flatter."""
        sizes = self._sizes(fits)
        for key, evaluation in found.items():
            named = {"technique": key[0], "model": key[1]} | sizes | _status(fits[key])
            for metric in self.metrics:
                row = named | {"metric": metric}
                if evaluation.complete:
                    row |= interval_of(evaluation, metric, self.pairs.design, self.study.level)
                yield key, metric, row

    def _sizes(self, fits: Mapping[Key, Fits]) -> Row:
        """What the untreated models were given, averaged over folds and seeds."""
        untreated = (fit for key in fits if key[0] == UNTREATED for f in fits[key] for fit in f)
        given = [fit.facts.class_rows for fit in untreated if fit.predictions]
        if not given:
            return {}
        counts, minority = np.mean(given, axis=0), self.data.layout.minority
        return {
            "train_rows": float(counts.sum()),
            "minority_rows": float(counts[minority]),
            "imbalance_ratio": float(np.delete(counts, minority).max() / counts[minority]),
        }


def _whole_seed_spread(found: Evaluation) -> Evaluation:
    """Intervals take the test rows' part out of the spread of seeds, once for each method.

    Methods share a seed's draw and so much of that part, and too little would be left of the
    spread of their difference. benchmarks/learning_curve.py measures this.
    """
    return replace(found, metrics={n: replace(e, seed_noise=0) for n, e in found.metrics.items()})


def _status(fits: Fits) -> Row:
    every = [fit.facts for by_seed in fits for fit in by_seed]
    troubles = Counter((facts.status, facts.reason) for facts in every if facts.status != "ok")
    status, reason = troubles.most_common(1)[0][0] if troubles else ("ok", "")
    succeeded = len(every) - troubles.total()
    return {"status": status, "reason": reason, "runs_ok": succeeded, "runs": len(every)}


def _as_gain(found: Comparison) -> Row:
    if np.isnan(found.difference):
        return {}
    return {
        "difference": found.difference,
        "difference_low": found.low,
        "difference_high": found.high,
        "adjusted_low": found.adjusted_low,
        "adjusted_high": found.adjusted_high,
        "verdict": found.verdict,
    }


def _as_rise(found: Comparison) -> Row:
    if np.isnan(found.difference):
        return {}
    return {
        "to_all_rows": found.difference,
        "to_all_rows_low": found.low,
        "to_all_rows_high": found.high,
        "to_all_rows_verdict": found.verdict,
    }
