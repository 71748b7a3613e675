"""Joining the datasets' tables, and adding those that span datasets."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from skewbench.stats.ablations import ablation_rows
from skewbench.stats.across_tables import ACROSS_TABLES
from skewbench.stats.band_limits import FEWEST_IN_A_STUDY
from skewbench.stats.bands import band_rows
from skewbench.stats.effects import Effects
from skewbench.stats.ranks import Ranking
from skewbench.stats.rivals import one_dataset_rival_rows, pooled_rival_rows
from skewbench.stats.score_grid import score_grids
from skewbench.stats.sources import source_rows
from skewbench.stats.tables import TABLES
from skewbench.study.schema import Study


def study_tables(
    study: Study, parts: Sequence[Mapping[str, list[dict[str, Any]]]]
) -> dict[str, pd.DataFrame]:
    """`parts` are what `dataset_tables` gave for each dataset."""
    frames = {
        name: TABLES[name].frame([row for part in parts for row in part[name]]) for name in parts[0]
    }
    if study.detail == "compact":
        # First, so that the stored tables give the same results across datasets again.
        frames = {name: TABLES[name].round(frame) for name, frame in frames.items()}
    described = (row for part in parts for row in part["datasets"])
    signatures = {row["dataset"]: row.get("signature", "") for row in described}
    return frames | across_tables(study, frames, signatures)


def across_tables(
    study: Study, frames: Mapping[str, pd.DataFrame], signatures: Mapping[str, str]
) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[Any]] = {table.name: [] for table in ACROSS_TABLES}
    if len(study.datasets) > 1:
        rows["sources"] = source_rows(study.datasets, signatures)
        sources = {row["dataset"]: row["source"] for row in rows["sources"]}
        for grid in score_grids(study, frames, sources):
            rankings = Ranking.of_each_model(grid)
            effects = Effects(study, grid, rankings)
            rows["effects"] += effects.rows()
            rows["overall"] += effects.overall_rows()
            if len(grid.first_rows) >= FEWEST_IN_A_STUDY:
                rows["bands"] += band_rows(effects, frames["datasets"])
            rows["rivals"] += pooled_rival_rows(effects)
            if grid.metric == study.metric:
                rows["ablations"] += ablation_rows(effects)
            for ranking in rankings:
                rows["ranks"] += ranking.rows(effects.verdicts_among(ranking))
                rows["friedman"] += ranking.friedman_rows(study.level)
    elif study.focus:
        rows["rivals"] += one_dataset_rival_rows(study, frames)
    return {name: TABLES[name].frame(each) for name, each in rows.items()}


def table_files(study: Study, frames: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    several = len(study.datasets) > 1
    return {
        table.path: table.write(frames[name])
        for name, table in TABLES.items()
        if len(frames[name])
        or table.written_when_empty
        or (name in ("effects", "ranks") and several)
    }
