"""The rows that one dataset adds to the tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from skewbench.data.prepared import Prepared
from skewbench.errors import UserError
from skewbench.fitting.records import Fits, Seconds
from skewbench.metrics.scorer import Scoring
from skewbench.stats.one_dataset.design import Design
from skewbench.stats.one_dataset.differences import Pairs, Rules
from skewbench.stats.one_dataset.estimates import Evaluation, Runs, evaluate
from skewbench.study.added import built_in_with_own_model, methods_on
from skewbench.study.catalogue.methods import OWN_MODEL, Key
from skewbench.study.catalogue.metrics import METRICS
from skewbench.study.schema import Study
from skewbench.tables.one_dataset.dataset_tables import DATASET_TABLES
from skewbench.tables.one_dataset.gains import gain_rows
from skewbench.tables.one_dataset.learning_curve import CurveRows, Thinned
from skewbench.tables.one_dataset.method_rows import MethodRows, pooled_runs
from skewbench.tables.one_dataset.risk_curves import calibration_curve, decision_curve
from skewbench.tables.one_dataset.slices import slice_rows
from skewbench.tables.one_dataset.standings import Standings
from skewbench.tables.one_dataset.timings import seconds_of, timing_rows

Row = dict[str, Any]


def dataset_tables(
    study: Study,
    folder: Path,
    data: Prepared,
    fits: Mapping[Key, Fits],
    thinned: Thinned | None = None,
) -> dict[str, list[Row]]:
    """For each table, its rows as JSON values. `fits` may load each method only when asked."""
    tables = _DatasetTables(study, folder, data, fits)
    derived = {"classes": data.card.classes, "imbalance_ratio": _imbalance_ratio(data)}
    tables.add("datasets", [asdict(data.card) | derived])
    tables.add("columns", map(asdict, data.card.columns))
    methods = {key: found for key in fits if (found := tables.add_method(key))}
    if not study.is_published(data.name):
        tables.require_a_result()
    if study.timings:
        tables.add("timings", timing_rows(tables.times))
    pairs = tables.add_comparisons(methods)
    if thinned:
        untreated = dict(baseline_pairs(study, methods, "none"))
        tables.add("learning_curve", CurveRows(study, data, pairs, untreated).rows(fits, thinned))
    tables.add_slices([key for key, found in methods.items() if found.metrics])
    return tables.rows


def _imbalance_ratio(data: Prepared) -> float:
    others = [rows for n, rows in enumerate(data.card.class_rows) if n != data.layout.minority]
    return max(others) / data.card.minority_rows


def baseline_pairs(study: Study, methods: Iterable[Key], baseline: str) -> list[tuple[Key, Key]]:
    """Each method with the baseline technique on the same model."""
    techniques = {each.name: each for each in study.technique_variants()}
    known, pairs = dict.fromkeys(methods), []
    for technique, model in known:
        shared = study.plain_model(techniques[technique]) if model == OWN_MODEL else model
        partners = [key for key in ((baseline, shared), (baseline, OWN_MODEL)) if key in known]
        if partners and technique != baseline:
            pairs.append(((technique, model), partners[0]))
    return pairs


def pairs_of(
    study: Study, methods: Mapping[Key, Evaluation], design: Design, published: Sequence[Key] = ()
) -> Pairs:
    """`published` are the dataset's other methods, which the verdicts must allow for as well."""
    baselines = [*study.all_baselines, *_plain_moved_threshold(study)]
    every = [*methods, *published]
    planned = [pair for name in baselines for pair in baseline_pairs(study, every, name)]
    return Pairs(methods, planned, design, Rules.of(study), len(published))


def _plain_moved_threshold(study: Study) -> list[str]:
    return [t.name for t in study.technique_variants() if t.only_moves_threshold][:1]


class _DatasetTables:
    def __init__(
        self, study: Study, folder: Path, data: Prepared, fits: Mapping[Key, Fits]
    ) -> None:
        self.study, self.data, self.fits = study, data, fits
        scoring = Scoring.of(study, folder, data.y, data.layout.minority, data.amounts)
        self.design = Design.of(data, scoring)
        self.method_rows = MethodRows(study, data, self.design)
        self.times: dict[Key, list[Seconds]] = {}
        self.rows: dict[str, list[Row]] = {table.name: [] for table in DATASET_TABLES}

    def add(self, table: str, rows: Iterable[Mapping[str, Any]], key: Key | None = None) -> None:
        named = {"dataset": self.data.name}
        if key:
            named |= {"technique": key[0], "model": key[1]}
        self.rows[table] += [named | dict(row) for row in rows]

    def add_method(self, key: Key) -> Evaluation | None:
        """What the comparisons need of it, unless it does not apply to this dataset."""
        fits, rows = self.fits[key], self.method_rows
        each_fit, runs = list(rows.runs(fits)), pooled_runs(self.data, fits)
        found = evaluate(runs, self.design, [*rows.metrics, *rows.of_classes])
        self.add("runs", each_fit, key)
        self.times[key] = seconds_of(fits)
        self.add("summary", rows.summary(found, each_fit), key)
        self.add("classes", rows.classes(found), key)
        self.add("confusion", rows.confusion(found), key)
        if self.study.detail == "full" and "mean_predicted" in found.metrics:
            self.add("calibration", calibration_curve(runs, self.design, self.study.level), key)
            self.add("decision_curve", decision_curve(runs, self.design, self.study.level), key)
        if all(run["status"] == "not_applicable" for run in each_fit):
            return None
        # With many classes, their draws would fill the memory.
        kept = {name: found.metrics[name] for name in rows.metrics if name in found.metrics}
        return replace(
            found, metrics={n: replace(e, shifts=e.shifts.copy()) for n, e in kept.items()}
        )

    def require_a_result(self) -> None:
        floors = {each.name for each in self.study.technique_variants() if each.is_floor}
        runs = [run for run in self.rows["runs"] if run["technique"] not in floors]
        if not any(run["status"] == "ok" for run in runs):
            reason = Counter(run["reason"] for run in runs).most_common(1)[0][0]
            raise UserError(f"every fit failed. The most common reason: {reason}")

    def add_comparisons(self, methods: dict[Key, Evaluation]) -> Pairs:
        study, pairs = self.study, pairs_of(self.study, methods, self.design, self._not_fitted())
        standings = Standings(study, pairs)
        directed = [name for name in self.method_rows.metrics if METRICS[name].direction]
        self.add("comparisons", self._against(study.all_baselines, pairs, directed))
        moved = _plain_moved_threshold(study)
        self.add("beyond_threshold", self._against(moved, pairs, [standings.decision]))
        # The best of the few that were fitted must not pass for the best of all.
        if not study.is_published(self.data.name):
            for metric in sorted({standings.lead, standings.decision}):
                self.add("best", standings.rows(metric))
            self.add("recommendation", standings.recommendation(self.fits))
        if self.data.layout.classes == 2 and study.detail != "compact":
            self._add_gains(pairs, standings.decision)
        return pairs

    def add_slices(self, methods: list[Key]) -> None:
        metrics, level = self.method_rows.metrics, self.study.level
        for name, column in self.data.slices.items():
            rows = slice_rows(column, methods, self._runs, self.design, metrics, level)
            self.add("slices", ({"column": name, **row} for row in rows))

    def _not_fitted(self) -> list[Key]:
        """With those that turned out not to apply, which can only widen an interval."""
        if not self.study.is_published(self.data.name):
            return []
        own = built_in_with_own_model(self.study) | {t for t, m in self.fits if m == OWN_MODEL}
        return [key for key in methods_on(self.study, self.data.name, own) if key not in self.fits]

    def _runs(self, key: Key) -> Runs:
        return pooled_runs(self.data, self.fits[key])

    def _against(self, baselines: list[str], pairs: Pairs, metrics: list[str]) -> Iterator[Row]:
        planned = [p for name in baselines for p in baseline_pairs(self.study, pairs.methods, name)]
        for metric in metrics:  # metric by metric, while its draws are remembered
            for key, other in planned:
                named = {"technique": key[0], "model": key[1], "metric": metric}
                found = vars(pairs.compare(key, other, metric))
                yield named | {"baseline": other[0], "baseline_model": other[1]} | found

    def _add_gains(self, pairs: Pairs, decision: str) -> None:
        against_none = baseline_pairs(self.study, pairs.methods, "none")
        for plain in sorted({plain for _, plain in against_none}):
            plain_runs = self._runs(plain)
            for key in (key for key, other in against_none if other == plain):
                rows = gain_rows(pairs, key, self._runs(key), plain, plain_runs, decision)
                self.add("gains", rows, key)
