"""Joining the datasets' tables, and adding those that span datasets."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from skewbench.stats.ranks import rank_rows
from skewbench.stats.tables import TABLES
from skewbench.study.schema import Study


def study_tables(
    study: Study, parts: Sequence[Mapping[str, list[dict[str, Any]]]]
) -> dict[str, pd.DataFrame]:
    """`parts` are what `dataset_tables` gave for each dataset."""
    frames = {
        name: TABLES[name].frame([row for part in parts for row in part[name]]) for name in parts[0]
    }
    for name, rows in rank_rows(study, frames["runs"], frames["summary"]).items():
        frames[name] = TABLES[name].frame(rows)
    return frames


def table_files(study: Study, frames: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    several = len(study.datasets) > 1
    return {
        table.path: table.write(frames[name])
        for name, table in TABLES.items()
        if len(frames[name]) or table.written_when_empty or (name == "ranks" and several)
    }
