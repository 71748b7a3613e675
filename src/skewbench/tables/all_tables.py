"""Every table of a report. Building, writing, reading and `verify` all go by this list."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from skewbench.fitting.inspection.importance_row import ImportanceRow
from skewbench.tables import leaderboard_rows
from skewbench.tables.across import ablations, bands, effects, ranks, rivals, scored_study
from skewbench.tables.one_dataset import (
    classes,
    comparisons,
    dataset_facts,
    gains,
    learning_curve,
    risk_curves,
    scores,
    slices,
    standings,
    timings,
)
from skewbench.tables.table_format import Table

# Its rows take further fits, so fitting/inspection/importance.py builds them.
IMPORTANCE = Table("importance", ImportanceRow, needs_all_techniques=True)

_IN_ORDER: list[Table[Any]] = [
    dataset_facts.DATASETS,
    dataset_facts.COLUMNS,
    scores.RUNS,
    scores.SUMMARY,
    comparisons.COMPARISONS,
    comparisons.BEYOND_THRESHOLD,
    standings.BEST,
    gains.GAINS,
    classes.CLASSES,
    classes.CONFUSION,
    standings.RECOMMENDATION,
    slices.SLICES,
    risk_curves.CALIBRATION,
    risk_curves.DECISION_CURVE,
    timings.TIMINGS,
    learning_curve.LEARNING_CURVE,
    IMPORTANCE,
    scored_study.SOURCES,
    effects.EFFECTS,
    rivals.RIVALS,
    bands.OVERALL,
    bands.BANDS,
    ranks.RANKS,
    ablations.ABLATIONS,
    ranks.FRIEDMAN,
    leaderboard_rows.LEADERBOARD,
    leaderboard_rows.REPRODUCED,
]
TABLES = {table.name: table for table in _IN_ORDER}


def read_tables(files: Mapping[str, bytes]) -> dict[str, pd.DataFrame]:
    """Every table with every column, from a report of any release; empty where it has no file."""
    return {
        name: table.completed(table.read(files[table.path]))
        if table.path in files
        else table.frame()
        for name, table in TABLES.items()
    }
