"""Choosing and captioning the figures of one dataset's scores."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from skewbench.data.prepared import Prepared
from skewbench.figures import curves, verdicts
from skewbench.figures.album import Album
from skewbench.figures.canvas import styled
from skewbench.figures.scenes import Scenes
from skewbench.figures.sketch import Sketch
from skewbench.fitting.records import Fits, Key
from skewbench.metrics.costs import RowCosts
from skewbench.stats.curves import reliability, sweep_of
from skewbench.stats.lookup import Lookup, key_of, method_name
from skewbench.study.methods import FAMILIES
from skewbench.study.metrics import METRICS, leading
from skewbench.study.schema import Estimator, Study, settings


def dataset_figures(
    study: Study,
    data: Prepared,
    tables: Mapping[str, pd.DataFrame],
    fits: Mapping[Key, Fits],
    sketches: Mapping[Key, Sketch],
) -> dict[str, bytes]:
    (results,) = Lookup.of_each(study, {data.name: data.card}, tables)
    album = Album(results.name)
    if results.study.detail == "overview":
        return album.bundle()
    scenes = Scenes(album, results, data, sketches)
    with styled():
        for model in results.models:
            _differences(album, results, model)
            _curves(album, results, model, data, fits)
            scenes.boundaries(model)
        if not results.is_binary:
            _confusions(album, results)
        scenes.samples()
        scenes.smote()
        for entry, fixed, keys in _sweeps(results):
            _dial(scenes, entry, fixed, keys)
    return album.bundle()


def _differences(album: Album, results: Lookup, model: str) -> None:
    metric = METRICS[results.lead]
    gaps = {
        key: gap for key in results.methods_among(model) if (gap := results.gap(key, results.lead))
    }
    if not gaps:
        return
    figure = verdicts.differences(
        f"{results.name}: against none with {model}",
        f"difference in {metric.title}{', lower is better' * (metric.direction < 0)}",
        [(technique, results.families[technique]) for technique, _ in gaps],
        list(gaps.values()),
    )
    caption = (
        f"Thick bars are {100 * results.study.level:g}% intervals. Thin bars allow for the number "
        "of comparisons, and decide the verdict."
    )
    album.add("differences", figure, caption, model)


def _curves(
    album: Album, results: Lookup, model: str, data: Prepared, fits: Mapping[Key, Fits]
) -> None:
    keys, minority = results.methods_among(model), data.layout.minority
    leaders = [
        results.top([key for key in keys if results.families[key[0]] == family], results.lead)
        for family in FAMILIES[1:]
    ]
    positive, methods = data.y[data.folds[0].test] == minority, []
    for key in [("none", model), *filter(None, leaders)]:
        predictions = fits[key][0][0].predictions if key in fits else None
        if predictions and predictions.scores is not None:
            risk = predictions.scores[:, minority]
            bins = reliability(risk, positive) if predictions.are_probabilities else None
            costs = results.study.costs and RowCosts.of(
                results.study.costs, data.y == minority, data.amounts
            )
            sweep = sweep_of(risk, positive, costs and costs.take(data.folds[0].test))
            methods.append(curves.Curves(key[0], results.families[key[0]], sweep, bins))
    if methods:
        caption = (
            "The minority against the rest, for none and each family's highest scorer, at the "
            "first seed and split. Thin grey lines are chance and perfect calibration."
        ) + " A cost of 1 is that of flagging nothing." * bool(results.study.costs)
        figure = curves.curves(f"{results.name}: curves with {model}", methods, positive.mean())
        album.add("curves", figure, caption, model)


def _confusions(album: Album, results: Lookup) -> None:
    labels = results.card.labels
    best = results.top(results.methods, results.decision)
    for key in dict.fromkeys(
        [*(("none", model) for model in results.models), *filter(None, [best])]
    ):
        cells = {
            (r.label, r.predicted): r.rows for r in results.rows["confusion"] if key_of(r) == key
        }
        if cells:
            rows = np.array([[cells[actual, called] for called in labels] for actual in labels])
            figure = curves.confusion(f"{results.name}: {method_name(key)}", labels, rows)
            caption = (
                "Test rows, averaged over the fits. Darker is a larger share of the true class."
            )
            album.add("confusion", figure, caption, results.among(key), key[0])


def _sweeps(results: Lookup) -> Iterator[tuple[Estimator, str, list[Key]]]:
    """Each sweep with a model or technique that is held fixed, and its methods in order."""
    study = results.study
    for technique in (entry for entry in study.techniques if entry.sweep):
        names = [variant.name for variant in technique.swept()]
        for model in dict.fromkeys(key[1] for key in results.methods if key[0] in names):
            yield technique, model, [(name, model) for name in names]
    for swept in (entry for entry in study.models if entry.sweep):
        yield swept, "none", [("none", variant.name) for variant in swept.swept()]


def _dial(scenes: Scenes, entry: Estimator, fixed: str, keys: list[Key]) -> None:
    results = scenes.results
    metrics = [leading(n, len(results.card.labels)) for n in ("recall", "precision", "roc_auc")]
    series = {
        METRICS[metric].title: np.array(
            [
                (r.mean, r.low, r.high) if (r := results.score(key, metric)) else [np.nan] * 3
                for key in keys
            ]
        ).T
        for metric in metrics
    }
    if all(np.isnan(values).all() for values in series.values()):
        return
    figure = curves.dial(
        f"{results.name}: {method_name((entry.name, fixed))}",
        ", ".join(sorted(entry.sweep)),
        [", ".join(map(str, setting.values())) for setting in settings(entry.sweep)],
        series,
        scenes.minority_regions(keys),
    )
    caption = f"Scores with their intervals at each setting of {entry.name}."
    model = results.among(keys[0]) if keys[0][0] != "none" else ""
    scenes.album.add("dial" if model else "model_dial", figure, caption, model, entry.name)
