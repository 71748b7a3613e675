"""The figures that span datasets."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from skewbench.data.card import Card
from skewbench.figures import verdicts
from skewbench.figures.album import Album
from skewbench.figures.canvas import styled
from skewbench.stats.lookup import Lookup, technique_families
from skewbench.study.metrics import METRICS
from skewbench.study.schema import Study


def overview_figures(
    study: Study, cards: Mapping[str, Card], tables: Mapping[str, pd.DataFrame]
) -> dict[str, bytes]:
    album, datasets = Album(), Lookup.of_each(study, cards, tables)
    with styled():
        for model in datasets[0].models if len(datasets) > 1 else ():
            _heatmap(album, study, datasets, model)
        tests = tables["friedman"]
        for test in tests[tests.metric == study.metric].itertuples():
            _critical_difference(album, study, tables["ranks"], test)
    return album.bundle()


def _heatmap(album: Album, study: Study, datasets: list[Lookup], model: str) -> None:
    families, metric = technique_families(study), METRICS[study.metric]
    compared = {key for d in datasets for key in d.methods_among(model) if d.gap(key, d.lead)}
    keys = sorted(compared, key=lambda key: list(families).index(key[0]))
    if not keys:
        return
    gaps = [[dataset.gap(key, dataset.lead) for dataset in datasets] for key in keys]
    figure = verdicts.heatmap(
        f"Gain in {metric.title} over none with {model}",
        [(technique, families[technique]) for technique, _ in keys],
        [dataset.name for dataset in datasets],
        np.array([[g.difference * metric.direction if g else np.nan for g in row] for row in gaps]),
        np.array([[gap.verdict if gap else "" for gap in row] for row in gaps]),
    )
    caption = (
        "Green is a gain and purple a loss. A cell with no sign is unclear, whatever its colour."
    )
    album.add("heatmap", figure, caption, model)


def _critical_difference(album: Album, study: Study, ranks: pd.DataFrame, test: Any) -> None:
    families = technique_families(study)
    rows = ranks[(ranks.among == test.among) & (ranks.metric == test.metric)]
    rows = rows.sort_values("mean_rank", kind="stable")
    figure = verdicts.critical_difference(
        f"Ranks on {METRICS[test.metric].title} with {test.among}",
        [(technique, families[technique]) for technique in rows.technique],
        list(rows.mean_rank),
        test.critical_difference,
    )
    caption = (
        f"Mean ranks over {test.datasets:.0f} datasets. Nemenyi's test cannot tell apart the "
        "techniques that a thick bar joins."
    )
    album.add("ranks", figure, caption, test.among)
