"""The tables that set datasets side by side."""

from typing import TypedDict

from skewbench.stats.table_format import KeyText, Table


class RankRow(TypedDict, total=False):
    technique: KeyText
    model: KeyText
    metric: KeyText
    mean_rank: float
    wins: int
    ties: int
    losses: int
    p_value: float
    raw_p_value: float
    ranks_for: float
    ranks_against: float
    failed: int
    datasets: int
    among: str


class FriedmanRow(TypedDict, total=False):
    among: KeyText
    metric: KeyText
    methods: int
    datasets: int
    chi_square: float
    chi_square_p: float
    iman_davenport: float
    p_value: float
    critical_difference: float


ACROSS_TABLES = [
    Table("ranks", RankRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("friedman", FriedmanRow, needs_all_techniques=True, needs_all_datasets=True),
]
