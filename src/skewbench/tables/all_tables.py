"""Every table of a report."""

from collections.abc import Mapping

import pandas as pd

from skewbench.leaderboards.extension_tables import EXTENSION_TABLES
from skewbench.tables.across.across_tables import ACROSS_TABLES
from skewbench.tables.one_dataset.dataset_tables import DATASET_TABLES

TABLES = {table.name: table for table in (*DATASET_TABLES, *ACROSS_TABLES, *EXTENSION_TABLES)}


def read_tables(files: Mapping[str, bytes]) -> dict[str, pd.DataFrame]:
    """Every table with every column, from a report of any release; empty where it has no file."""
    return {
        name: table.completed(table.read(files[table.path]))
        if table.path in files
        else table.frame()
        for name, table in TABLES.items()
    }
