"""Joining the datasets' tables, and adding those that span datasets."""

from collections.abc import Mapping, Sequence

import pandas as pd

from skewbench.study.schema import Study
from skewbench.tables.across.scored_study import ScoredStudy, StudyTable
from skewbench.tables.all_tables import TABLES
from skewbench.tables.table_format import JsonRows

Parts = Sequence[Mapping[str, JsonRows]]  # what `dataset_tables` gave for each dataset


def study_tables(study: Study, parts: Parts) -> dict[str, pd.DataFrame]:
    frames = dataset_frames(study, parts)
    return frames | across_tables(study, frames, signatures_of(parts))


def dataset_frames(study: Study, parts: Parts) -> dict[str, pd.DataFrame]:
    """Every table, with the rows that single datasets give it."""
    frames = {
        name: table.frame([row for part in parts for row in part.get(name, ())])
        for name, table in TABLES.items()
    }
    if study.detail == "compact":
        # Rounded before pooling, so that pooling the stored tables gives the same results again.
        frames = {name: TABLES[name].round(frame) for name, frame in frames.items()}
    return frames


def signatures_of(parts: Parts) -> dict[str, str]:
    return {row["dataset"]: row.get("signature", "") for part in parts for row in part["datasets"]}


def across_tables(
    study: Study, frames: Mapping[str, pd.DataFrame], signatures: Mapping[str, str]
) -> dict[str, pd.DataFrame]:
    scored = ScoredStudy(study, frames, signatures)
    return {
        name: table.frame(map(vars, table.build(scored)))
        for name, table in TABLES.items()
        if isinstance(table, StudyTable)
    }


def table_files(study: Study, frames: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    files = {}
    for name, table in TABLES.items():
        frame = frames[name]
        if "origin" in frame and (frame.origin == "").all():  # no published rows were joined
            frame = frame.drop(columns="origin")
        is_expected = len(study.datasets) > 1 or not table.needs_all_datasets
        if len(frame) or (table.written_when_empty and is_expected):
            files[table.path] = table.write(frame)
    return files
