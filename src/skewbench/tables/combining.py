"""Joining the datasets' tables, and adding those that span datasets."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from skewbench.study.schema import Study
from skewbench.tables.across.ablations import ablation_rows
from skewbench.tables.across.across_tables import ACROSS_TABLES
from skewbench.tables.across.band_limits import FEWEST_IN_A_STUDY
from skewbench.tables.across.bands import band_rows, overall_rows
from skewbench.tables.across.effects import Effects
from skewbench.tables.across.ranks import Ranking
from skewbench.tables.across.rivals import one_dataset_rival_rows, pooled_rival_rows
from skewbench.tables.across.score_grid import score_grids
from skewbench.tables.across.sources import source_rows
from skewbench.tables.all_tables import TABLES

Parts = Sequence[Mapping[str, list[dict[str, Any]]]]


def study_tables(study: Study, parts: Parts) -> dict[str, pd.DataFrame]:
    """`parts` are what `dataset_tables` gave for each dataset."""
    frames = dataset_frames(study, parts)
    return frames | across_tables(study, frames, signatures_of(parts))


def dataset_frames(study: Study, parts: Parts) -> dict[str, pd.DataFrame]:
    """Every table, with the rows that single datasets give it."""
    frames = {
        name: table.frame([row for part in parts for row in part.get(name, ())])
        for name, table in TABLES.items()
    }
    if study.detail == "compact":
        # First, so that the stored tables give the same results across datasets again.
        frames = {name: TABLES[name].round(frame) for name, frame in frames.items()}
    return frames


def signatures_of(parts: Parts) -> dict[str, str]:
    return {row["dataset"]: row.get("signature", "") for part in parts for row in part["datasets"]}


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
            rows["overall"] += overall_rows(effects)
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
    if not study.extends:
        frames = {
            name: each.drop(columns="origin", errors="ignore") for name, each in frames.items()
        }
    return {
        table.path: table.write(frames[name])
        for name, table in TABLES.items()
        if len(frames[name])
        or table.written_when_empty
        or (name in ("effects", "ranks") and several)
    }
