"""The tables that only a study with `extends` has."""

from typing import TypedDict

from skewbench.tables.one_dataset.dataset_tables import Difference, MetricRow
from skewbench.tables.table_format import KeyText, Table


class _Place(TypedDict, total=False):
    technique: KeyText
    model: KeyText
    metric: KeyText
    origin: str
    among: str
    place: int
    places: int
    mean_rank: float
    datasets: int
    sources: int


class LeaderboardRow(_Place, Difference, total=False):
    pass


class ReproducedRow(MetricRow, total=False):
    published: float
    refitted: float


EXTENSION_TABLES = [
    Table("leaderboard", LeaderboardRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("reproduced", ReproducedRow, needs_all_techniques=True, needs_all_datasets=True),
]
