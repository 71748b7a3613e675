"""The tables of a study that extends a published one. leaderboards/ builds their rows."""

from dataclasses import dataclass

from skewbench.table_rows import Difference, KeyText, MetricRow
from skewbench.tables.table_format import Table


@dataclass
class _Place:
    technique: KeyText
    model: KeyText
    metric: KeyText
    origin: str
    among: str
    place: float
    places: float
    mean_rank: float
    datasets: float
    sources: float


@dataclass
class LeaderboardRow(Difference, _Place):
    pass


@dataclass
class ReproducedRow(MetricRow):
    published: float
    refitted: float


LEADERBOARD = Table(
    "leaderboard", LeaderboardRow, needs_all_techniques=True, needs_all_datasets=True
)
REPRODUCED = Table("reproduced", ReproducedRow, needs_all_techniques=True, needs_all_datasets=True)
