"""Whether ranking metrics keep their coverage when each fold chose its own class weight.

It sets the product's common scale beside pooling the scores as they are, on the studies of
simulation.py, and exits 1 if an interval on the common scale covers under 92%.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from simulated_studies import Cell, Trial, run_trial
from simulation import STUDY, Record, judged

from skewbench.stats.one_dataset.differences import difference_of
from skewbench.stats.one_dataset.estimates import Runs, evaluate
from skewbench.tables.one_dataset.common_scale import pooled_places
from skewbench.tables.one_dataset.scored_method import interval_of

CELLS = [Cell("5 folds, 30", 30), Cell("5 folds, 100", 100), Cell("in time", 120, in_time=True)]
MODELS, METRICS, DRAWS = ("linear", "grids"), ["average_precision", "roc_auc"], 500
METHODS = [(technique, model) for technique in ("none", "tuned_weight") for model in MODELS]


def rescaled(trial: Trial, model: str) -> Runs:
    [[own]], [[untreated]] = trial.runs["tuned_weight", model], trial.runs["none", model]
    assert own
    assert untreated
    assert own.scores is not None
    assert untreated.scores is not None
    edges = np.cumsum([len(rows) for rows in trial.design.folds[0][:-1]])
    by_class = zip(own.scores.T, untreated.scores.T, strict=True)
    places = [
        pooled_places(np.split(ours, edges), np.split(theirs, edges)) for ours, theirs in by_class
    ]
    return [[replace(own, uncalibrated=np.column_stack(places))]]


def measure(trial: Trial, model: str) -> Iterator[Record]:
    design, key, plain = trial.design, ("tuned_weight", model), ("none", model)
    baseline = evaluate(trial.runs[plain], design, METRICS)
    for scale, runs in {"as they are": trial.runs[key], "common": rescaled(trial, model)}.items():
        found = evaluate(runs, design, METRICS)
        for metric in METRICS:
            truth = trial.truth[key][metric]
            if interval := interval_of(found, metric, design, STUDY.level):
                yield judged("score", key, metric, truth, **interval) | {"scale": scale}
            spread = difference_of(found, baseline, metric, design, STUDY.level)
            gap = truth - trial.truth[plain][metric]
            record = judged("difference", key, metric, gap, spread.mean, *spread.interval())
            yield record | {"scale": scale}


def main() -> None:
    rng = np.random.default_rng(2027)
    trials = ((cell, run_trial(cell, rng, METHODS)) for cell in CELLS for _ in range(DRAWS))
    records = pd.DataFrame(
        record | {"cell": cell.name}
        for cell, trial in trials
        for model in MODELS
        for record in measure(trial, model)
    )
    groups = records.groupby(["scale", "what", "cell", "model", "metric"])
    table = groups[["hit", "error", "width"]].mean()
    print(table.unstack("scale").to_string(float_format="{:.3f}".format))
    if table.hit["common"].min() < 0.92:
        sys.exit("Broken: intervals on the common scale cover 92%")


if __name__ == "__main__":
    main()
