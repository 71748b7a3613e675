"""The rows that one dataset adds to the tables."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from skewbench.data.prepared import Prepared
from skewbench.errors import UserError
from skewbench.fitting.records import Fits, Key
from skewbench.metrics.scorer import Scoring
from skewbench.stats.comparing import Rules, at_same_alerts, comparable, compare
from skewbench.stats.estimates import Design, Runs, counts_of, evaluate
from skewbench.stats.intervals import score_interval, seed_interval
from skewbench.study.methods import FAMILIES, OWN_MODEL, family_of
from skewbench.study.metrics import METRICS, PER_CLASS, leading
from skewbench.study.schema import Study

Row = dict[str, Any]


def dataset_tables(
    study: Study, folder: Path, data: Prepared, fits: Mapping[Key, Fits]
) -> dict[str, list[Row]]:
    """For each table, its rows as JSON values. `fits` may load each method only when asked."""
    rows = DatasetTables(study, data, fits).rows() | {
        "datasets": [asdict(data.card) | {"classes": data.card.classes}],
        "columns": [asdict(column) for column in data.card.columns],
    }
    return {name: [row | {"dataset": data.name} for row in each] for name, each in rows.items()}


class DatasetTables:
    def __init__(self, study: Study, data: Prepared, fits: Mapping[Key, Fits]) -> None:
        self.study, self.fits, self.rules = study, fits, Rules.of(study)
        self.labels, self.layout = data.card.labels, data.layout
        self.techniques = {technique.name: technique for technique in study.technique_variants()}
        self.design = Design(
            [(data.y[fold.test], data.units[fold.test]) for fold in data.folds],
            Scoring.of(study, data.layout.classes, data.layout.minority),
            len(data.y),
            data.card.stratified,
        )
        self.facts = {
            key: [[fit.facts for fit in row] for row in each] for key, each in fits.items()
        }
        self.found = {key: evaluate(_predictions(each), self.design) for key, each in fits.items()}
        self.applicable = [
            key
            for key, facts in self.facts.items()
            if any(fit.status != "not_applicable" for by_seed in facts for fit in by_seed)
        ]
        self.metrics = [
            name
            for name in METRICS
            if (name != "cost" or study.costs) and ("macro" not in name or len(self.labels) > 2)
        ]

    def rows(self) -> dict[str, list[Row]]:
        runs = list(self._runs())
        if not any(run["status"] == "ok" for run in runs):
            reason = Counter(run["reason"] for run in runs).most_common(1)[0][0]
            raise UserError(f"every fit failed. The most common reason: {reason}")
        directed = [name for name in self.metrics if METRICS[name].direction]
        decision = leading(self.study.decision_metric, len(self.labels))
        lead = leading(self.study.metric, len(self.labels))
        moved = [name for name, t in self.techniques.items() if t.use == "tuned_threshold"]
        return {
            "runs": runs,
            "summary": list(self._summary()),
            "classes": list(self._classes()),
            "confusion": list(self._confusion()),
            "comparisons": [
                row
                for baseline in self.study.all_baselines
                for row in self._comparisons(baseline, directed)
            ],
            "beyond_threshold": [
                row for name in moved[:1] for row in self._comparisons(name, [decision])
            ],
            "best": [row for metric in sorted({lead, decision}) for row in self._best(metric)],
            "gains": list(self._gains(decision)) if len(self.labels) == 2 else [],
        }

    def _runs(self) -> Iterator[Row]:
        minority = self.layout.minority
        for key, facts in self.facts.items():
            found = self.found[key]
            for repeat, position in np.ndindex(len(facts), len(self.study.seeds)):
                fit = facts[repeat][position]
                row = _named(key) | {"repeat": repeat, "seed": self.study.seeds[position]}
                row |= {"status": fit.status, "reason": fit.reason}
                row["metrics"] = dict.fromkeys(self.metrics, np.nan)
                if fit.status == "ok":
                    row["train_minority"] = fit.class_rows[minority]
                    row["train_majority"] = sum(fit.class_rows) - row["train_minority"]
                    row["chosen"] = (
                        json.dumps(fit.choice.shown(), ensure_ascii=False)
                        if fit.choice.shown()
                        else ""
                    )
                    row |= counts_of(found.confusions[repeat, position], minority)
                    for name in found.metrics.keys() & self.metrics:
                        row["metrics"][name] = found.metrics[name].scores[repeat, position]
                yield row

    def _interval(self, key: Key, name: str) -> Row:
        estimate = self.found[key].metrics.get(name)
        # A slope that some runs lack has no fair mean: the missing ones were infinite.
        if estimate is None or not len(estimate.shifts):
            return {}
        low, high = score_interval(name, estimate, self.design, self.study.level)
        return {"mean": estimate.mean, "low": low, "high": high}

    def _summary(self) -> Iterator[Row]:
        runs = len(self.design.tests) * len(self.study.seeds)
        for key, found in self.found.items():
            for name in self.metrics:
                row = self._interval(key, name)
                if row:
                    across = seed_interval(found.metrics[name], self.study.level)
                    row |= dict(zip(("seed_sd", "seed_low", "seed_high"), across, strict=True))
                yield (
                    _named(key)
                    | row
                    | {"metric": name, "runs_ok": len(found.confusions), "runs": runs}
                )

    def _classes(self) -> Iterator[Row]:
        for key in self.found:
            for position, label in enumerate(self.labels):
                for name in PER_CLASS if len(self.labels) > 2 else PER_CLASS[:3]:
                    if row := self._interval(key, f"{name}:{position}"):
                        yield _named(key) | {"label": label, "metric": name} | row

    def _confusion(self) -> Iterator[Row]:
        for key, found in self.found.items():
            if found.confusions:
                for (actual, called), rows in np.ndenumerate(
                    np.mean(list(found.confusions.values()), axis=0)
                ):
                    yield _named(key) | {
                        "label": self.labels[actual],
                        "predicted": self.labels[called],
                        "rows": rows,
                    }

    def _partner(self, key: Key, baseline: str) -> Key | None:
        technique, model = key
        if model == OWN_MODEL:
            model = self.study.plain_model(self.techniques[technique])
        options = [] if technique == baseline else [(baseline, model), (baseline, OWN_MODEL)]
        return next((option for option in options if option in self.applicable), None)

    def _pairs(self, baseline: str) -> list[tuple[Key, Key]]:
        return [(key, other) for key in self.applicable if (other := self._partner(key, baseline))]

    def _comparisons(self, baseline: str, metrics: list[str]) -> Iterator[Row]:
        pairs = self._pairs(baseline)
        for key, other in pairs:
            for metric in metrics:
                result = compare(
                    self.found[key], self.found[other], metric, self.design, self.rules, len(pairs)
                )
                yield (
                    _named(key)
                    | {"metric": metric, "baseline": baseline, "baseline_model": other[1]}
                    | asdict(result)
                )

    def _best(self, metric: str) -> Iterator[Row]:
        def merit(key: Key) -> tuple[float, int, bool]:
            """Of equal scores, the plainest treatment is the best."""
            use = self.techniques[key[0]].use
            score = round(self.found[key].metrics[metric].mean, 12) * METRICS[metric].direction
            return score, -FAMILIES.index(family_of(use)), use == "none"

        rivals = [key for key in self.applicable if comparable(self.found[key], metric)]
        best = max(rivals, key=merit, default=None)
        for key in self.applicable:
            row = {"standing": "best" if key == best else "unranked"}
            if best and key in rivals and key != best:
                result = compare(
                    self.found[key],
                    self.found[best],
                    metric,
                    self.design,
                    self.rules,
                    len(rivals) - 1,
                )
                row = asdict(result) | {
                    "standing": "behind" if result.verdict == "worse" else "tied"
                }
            yield _named(key) | {"metric": metric} | row

    def _gains(self, decision: str) -> Iterator[Row]:
        pairs = self._pairs("none")
        plain = {other: _predictions(self.fits[other]) for other in {other for _, other in pairs}}
        for key, other in pairs:
            runs = at_same_alerts(_predictions(self.fits[key]), plain[other], self.layout.minority)
            method, moved = self.found[key], evaluate(runs, self.design)
            if not moved.complete:
                continue
            for metric in sorted({"recall", "precision", "f1", decision}):
                ranking = compare(method, moved, metric, self.design, self.rules, len(pairs))
                gain = round(
                    method.metrics[metric].mean - self.found[other].metrics[metric].mean, 12
                )
                yield _named(key) | {
                    "metric": metric,
                    "gain": gain,
                    "from_threshold": round(gain - ranking.difference, 11) + 0.0,
                    "from_ranking": ranking.difference,
                    "ranking_low": ranking.low,
                    "ranking_high": ranking.high,
                    "ranking_verdict": ranking.verdict,
                }


def _predictions(fits: Fits) -> Runs:
    return [[fit.predictions for fit in by_seed] for by_seed in fits]


def _named(key: Key) -> Row:
    return {"technique": key[0], "model": key[1]}
