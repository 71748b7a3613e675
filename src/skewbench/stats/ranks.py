"""Techniques across datasets: the rows of ranks.csv and friedman.csv."""

from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from skewbench.stats import rank_tests
from skewbench.study.methods import OWN_MODEL
from skewbench.study.metrics import METRICS, PER_CLASS
from skewbench.study.schema import Study

Row = dict[str, Any]
_critical_difference = cache(rank_tests.critical_difference)


def with_macro_leading(table: pd.DataFrame) -> pd.DataFrame:
    """On datasets that have macro averages, those take the plain metrics' names."""
    multiclass = table.dataset.isin(table.dataset[table.metric.str.startswith("macro_")])
    kept = table[~(multiclass & table.metric.isin(PER_CLASS))]
    return kept.assign(metric=kept.metric.str.removeprefix("macro_"))


def rank_rows(study: Study, runs: pd.DataFrame, summary: pd.DataFrame) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {"ranks": [], "friedman": []}
    if len(study.datasets) < 2:
        return rows
    plain = {
        technique.name: study.plain_model(technique) for technique in study.technique_variants()
    }
    partial = runs[runs.status == "not_applicable"]
    left_out = set(zip(partial.technique, partial.model, strict=True))
    summary = with_macro_leading(summary)
    summary = summary.assign(
        score=summary["mean"].where(summary.runs_ok == summary.runs),
        among=summary.model.where(summary.model != OWN_MODEL, summary.technique.map(plain)),
    )[[key not in left_out for key in zip(summary.technique, summary.model, strict=True)]]
    for (model, metric), cells in summary.groupby(["among", "metric"]):
        table = cells.pivot(index="dataset", columns=["technique", "model"], values="score")
        table = table.round(12) * METRICS[metric].direction
        has_baseline = ("none", model) in table and table["none", model].notna().any()
        if not METRICS[metric].direction or table.shape[1] < 2 or not has_baseline:
            continue
        about = {"metric": metric, "among": model, "datasets": len(table)}
        ranks = rank_tests.ranks_of(table.to_numpy())
        rows["ranks"] += [row | about for row in _against_none(table, ranks.mean(axis=0), model)]
        if len(table) >= rank_tests.FEWEST_DATASETS:
            distance = _critical_difference(table.shape[1], len(table), 1 - study.level)
            test = asdict(rank_tests.friedman(ranks))
            rows["friedman"].append(
                about | test | {"methods": table.shape[1], "critical_difference": distance}
            )
    return rows


def _against_none(table: pd.DataFrame, mean_ranks: Any, model: str) -> list[Row]:
    baseline = table["none", model].to_numpy()
    rows = []
    for (key, scores), mean_rank in zip(table.items(), mean_ranks, strict=True):
        row = {
            "technique": key[0],
            "model": key[1],
            "mean_rank": mean_rank,
            "failed": scores.isna().sum(),
        }
        if key[0] != "none":
            # A failure is the worst of losses. A failure of the baseline alone is a bare win.
            gains = np.nan_to_num(np.round(scores.to_numpy() - baseline, 12), nan=1e-13)
            gains = np.where(scores.isna(), -np.inf, gains)
            row |= {
                "wins": (gains > 0).sum(),
                "ties": (gains == 0).sum(),
                "losses": (gains < 0).sum(),
            }
            if len(table) >= rank_tests.FEWEST_DATASETS:
                row["raw_p_value"] = rank_tests.wilcoxon(gains)
                row["ranks_for"], row["ranks_against"] = rank_tests.rank_sums(gains)
        else:
            row |= {"wins": 0, "ties": len(table) - row["failed"], "losses": row["failed"]}
        rows.append(row)
    tested = [row for row in rows if "raw_p_value" in row]
    for row, p_value in zip(
        tested, rank_tests.holm(np.array([r["raw_p_value"] for r in tested])), strict=True
    ):
        row["p_value"] = p_value
    return rows
