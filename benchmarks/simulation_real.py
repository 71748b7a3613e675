"""What five folds gain over one split with five seeds, on real datasets.

`python benchmarks/simulation_real.py` exits 1 if a promise of docs/statistics.md is broken.
"""

import os
import sys
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pandas as pd

from skewbench.study.load import check_study
from skewbench.workflow.in_memory import ComputedStudy, run_in_memory

DATASETS = """abalone_19 ecoli_imu flare_f german_credit glass_6 haberman hypothyroid libras_move
new_thyroid page_blocks_5 pc1 pima spectf vehicle_van yeast_me2"""
TECHNIQUES = """always_majority class_weight random_under random_over smote borderline_smote
near_miss tomek_links enn"""
METRIC = "average_precision"
LEARNED = 0.7  # the best ROC AUC
DESIGNS: dict[str, dict[str, Any]] = {
    "one split": {"seeds": 5},
    "folds": {"seeds": 1, "split": {"folds": 5}},
}


def run(design: dict[str, Any]) -> ComputedStudy:
    study = {
        "name": "real",
        "detail": "overview",
        "datasets": DATASETS.split(),
        "models": ["logistic_regression", "xgboost"],
        "techniques": TECHNIQUES.split(),
    }
    return run_in_memory(check_study(study | design, "the benchmark"), Path.cwd())


def by_dataset(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    rows = tables["comparisons"].query("technique != 'always_majority'")
    lead, decisions = rows[rows.metric == METRIC], rows[rows.metric == "balanced_accuracy"]
    best = tables["best"]
    floor = best[(best.technique == "always_majority") & best.metric.str.endswith(METRIC)]
    scores = tables["summary"].query("metric == 'roc_auc'")
    return pd.DataFrame(
        {
            "width": (lead.high - lead.low).groupby(lead.dataset).median(),
            "verdicts": (decisions.verdict != "unclear").groupby(decisions.dataset).mean(),
            "floor": floor.set_index("dataset").standing,
            "best": scores.groupby("dataset")["mean"].max(),
        }
    )


def report(one: pd.DataFrame, folds: pd.DataFrame) -> list[str]:
    """Prints what was found, and returns the promises that it breaks."""
    print(pd.concat([one, folds], axis=1, keys=list(DESIGNS)).round(3).to_string())
    ratio = (folds.width / one.width).median()
    tied = folds.index[(folds.best >= LEARNED) & (folds.floor != "behind")]
    print(f"Width of a difference, folds against one split: {ratio:.2f}")
    print(f"Verdicts on balanced accuracy: {one.verdicts.mean():.0%}, {folds.verdicts.mean():.0%}")
    broken = [f"always_majority is tied with the best on {name}" for name in tied]
    return [*broken, "folds are over 0.62 times as wide"] if ratio > 0.62 else broken


if __name__ == "__main__":
    if broken := report(*(by_dataset(run(design).tables) for design in DESIGNS.values())):
        sys.exit("Broken: " + "; ".join(broken))
