"""Every table of a report. Building, writing, reading and `verify` all go by `TABLES`."""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import walk_packages
from typing import Any

import pandas as pd

from skewbench.fitting.inspection.importance_row import ImportanceRow
from skewbench.tables import across, leaderboard_rows, one_dataset
from skewbench.tables.table_format import Table

# Its rows take further fits, so fitting/inspection/importance.py builds them.
IMPORTANCE = Table("importance", ImportanceRow, needs_all_techniques=True)


def _defined_tables() -> list[Table[Any]]:
    """Those in any module of one_dataset/ and across/, so that a new one needs no entry here."""
    modules = [leaderboard_rows] + [
        import_module(found.name)
        for package in (one_dataset, across)
        for found in walk_packages(package.__path__, f"{package.__name__}.")
    ]
    return [each for m in modules for each in vars(m).values() if isinstance(each, Table)]


_FOUND = {table.name: table for table in (IMPORTANCE, *_defined_tables())}
# The others follow from the first four, so `verify` lists differences in those first.
TABLES = {
    name: _FOUND[name] for name in ("datasets", "columns", "runs", "summary", *sorted(_FOUND))
}


def read_tables(files: Mapping[str, bytes]) -> dict[str, pd.DataFrame]:
    """Every table with every column, from a report of any release; empty where it has no file."""
    return {
        name: table.completed(table.read(files[table.path]))
        if table.path in files
        else table.frame()
        for name, table in TABLES.items()
    }
