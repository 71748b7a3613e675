"""A study's tables from scores that are given, with no fit."""

from dataclasses import replace
from functools import cache

import numpy as np
from in_memory import study_of

from skewbench.data.prepare import prepare
from skewbench.tables.all_tables import TABLES
from skewbench.tables.combining import across_tables


def given(scores, metrics=("average_precision",), sources=(), notes=None, names=(), **keys):
    """The study, its cards and its tables. `scores` has, for each (technique, model), a score for
    each dataset: NaN is a failed fit, and None a technique that does not apply.
    """
    count = len(next(iter(scores.values())))
    names = list(names) or [f"d{n:03}" for n in range(count)]
    datasets = [
        {"name": name, "path": "d.csv", "target": "y", "source": sources[n] if sources else None}
        for n, name in enumerate(names)
    ]
    study, rows = study_of(datasets=datasets, **keys), {name: [] for name in TABLES}
    for (technique, model), values in scores.items():
        for name, value in zip(names, values, strict=True):
            cell = {"dataset": name, "technique": technique, "model": model}
            status = "not_applicable" if value is None else "failed" if np.isnan(value) else "ok"
            kinds = (notes or {}).get((name, technique), "")
            rows["runs"].append(cell | {"status": status, "note_kinds": kinds})
            score = {"runs": 5, "runs_ok": 0}
            if status == "ok":
                score |= {"mean": value, "low": value - 0.002, "high": value + 0.002, "runs_ok": 5}
                score |= {"fold_mean": value + 0.01, "fold_sd": value / 20, "folds": 5}
            rows["summary"] += [cell | score | {"metric": metric} for metric in metrics]
    rows["datasets"] = [{"dataset": name, "classes": 2} for name in names]
    tables = {name: TABLES[name].frame(each) for name, each in rows.items()}
    cards = dict.fromkeys(sorted(names), replace(_card(), folds=5))
    return study, cards, tables | across_tables(study, tables, {})


@cache
def _card():
    return prepare(study_of().datasets[0], None, []).card
