"""Which columns drive the recommended method: how its score drops when one is shuffled."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from skewbench.arrays import Array
from skewbench.data.prepared import Prepared
from skewbench.data.splits import Fold
from skewbench.fitting.choices import Choice
from skewbench.fitting.fitter import Fitter, MemoryStore
from skewbench.fitting.predicting import predict
from skewbench.fitting.recipe import Recipe
from skewbench.fitting.records import Fits
from skewbench.metrics.scorer import Predictions, Scoring
from skewbench.stats.comparing import Rules, compare
from skewbench.stats.design import Design
from skewbench.stats.estimates import evaluate
from skewbench.study.methods import Key
from skewbench.study.metrics import METRICS, leading
from skewbench.study.schema import Study

MOST_COLUMNS = 100
_MOST_ROWS_A_CLASS = 10_000
_MOST_SHUFFLES = 5
_ROWS_SHUFFLED = 5000  # fewer test rows are shuffled several times, to steady the mean
_CELLS_AT_ONCE = 5_000_000
Row = dict[str, Any]


def importance_rows(
    study: Study,
    folder: Path,
    data: Prepared,
    fits: Mapping[Key, Fits],
    rows: Mapping[str, list[Row]],
) -> list[Row]:
    """`rows` are the dataset's other tables. The first repeat and seed are fitted again."""
    chosen = next((row for row in rows["recommendation"] if row.get("technique")), None)
    if not chosen or study.detail != "full" or data.X.shape[1] > MOST_COLUMNS:
        return []
    key, classes = (chosen["technique"], chosen["model"]), data.layout.classes
    folds = [fold for fold in data.folds if fold.repeat == 0]
    metric, kept = leading(study.metric, classes), _thinned(data.y, folds)
    if not all(kept[fold.test].all() for fold in folds):
        metric = leading("roc_auc", classes)  # the others change with the class shares
    folds = [replace(fold, test=fold.test[kept[fold.test]]) for fold in folds]
    choices = [by_seed[0].facts.choice for by_seed in fits[key]]
    tested = [pair for pair in zip(folds, choices, strict=False) if len(pair[0].test)]
    shuffles = int(np.clip(_ROWS_SHUFFLED // kept.sum(), 1, _MOST_SHUFFLES))
    by_fold = [_predictions(study, folder, data, key, *pair, shuffles) for pair in tested]
    plain, *shuffled = (Predictions.pooled(parts) for parts in zip(*by_fold, strict=True))

    scoring = Scoring.of(study, folder, data.y, data.layout.minority, data.amounts)
    design = replace(Design.of(data, scoring), folds=[[fold.test for fold, _ in tested]])
    whole = evaluate([[plain] * shuffles], design, [metric])
    if metric not in whole.metrics:
        return []
    found, direction = [], METRICS[metric].direction
    for position, column in enumerate(data.card.feature_names):
        without = evaluate([shuffled[position * shuffles :][:shuffles]], design, [metric])
        pair = (whole, without) if direction > 0 else (without, whole)
        drop, score = compare(*pair, metric, design, Rules.of(study), 1), whole.metrics[metric].mean
        found.append(
            {"dataset": data.name, "technique": key[0], "model": key[1], "column": column}
            | {"metric": metric, "drop": drop.difference, "low": drop.low, "high": drop.high}
            | {"share": drop.difference / score if direction > 0 and score > 0 else np.nan}
        )
    return found


def _thinned(y: Array, folds: list[Fold]) -> Array:
    """Whether each row is among those that are shuffled and scored."""
    tested = np.random.default_rng(0).permutation(np.concatenate([fold.test for fold in folds]))
    kept = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        kept[tested[y[tested] == label][:_MOST_ROWS_A_CLASS]] = True
    return kept


def _predictions(
    study: Study, folder: Path, data: Prepared, key: Key, fold: Fold, choice: Choice, shuffles: int
) -> list[Predictions]:
    """Of the fold's test rows as they are, then with each column shuffled so many times."""
    recipe = Recipe.of(*study.method(*key), choice, study.seeds[0])
    pipeline = Fitter(study, folder, data, MemoryStore()).training(fold.train).fit(recipe)[0]
    rows, rng = data.X[fold.test], np.random.default_rng([fold.number, 1])
    columns = [-1, *np.repeat(range(rows.shape[1]), shuffles)]
    step = max(1, _CELLS_AT_ONCE // (len(rows) * data.card.encoded_columns))
    found: list[Predictions] = []
    for start in range(0, len(columns), step):
        batch = columns[start : start + step]
        copies = np.tile(rows, (len(batch), 1, 1))
        for copy, column in zip(copies, batch, strict=True):
            if column >= 0:
                copy[:, column] = rng.permutation(rows[:, column])
        together = choice.adjust(predict(pipeline, np.concatenate(copies)))
        found += map(together.take, np.arange(len(batch) * len(rows)).reshape(len(batch), -1))
    return found
