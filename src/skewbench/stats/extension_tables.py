"""The tables that only a study with `extends` has."""

from typing import TypedDict

from skewbench.stats.dataset_tables import MetricRow
from skewbench.stats.table_format import AdjustedNumber, AdjustedVerdict, KeyText, Table


class LeaderboardRow(TypedDict, total=False):
    technique: KeyText
    model: KeyText
    metric: KeyText
    origin: str
    among: str
    place: int
    places: int
    mean_rank: float
    difference: float
    low: float
    high: float
    verdict: AdjustedVerdict
    adjusted_low: AdjustedNumber
    adjusted_high: AdjustedNumber
    margin: float
    gain_at_most: AdjustedNumber
    datasets: int
    sources: int


class ReproducedRow(MetricRow, total=False):
    published: float
    refitted: float


EXTENSION_TABLES = [
    Table("leaderboard", LeaderboardRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("reproduced", ReproducedRow, needs_all_techniques=True, needs_all_datasets=True),
]
