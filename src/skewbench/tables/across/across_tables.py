"""The tables that set datasets side by side."""

from typing import TypedDict

from skewbench.tables.one_dataset.dataset_tables import Difference
from skewbench.tables.table_format import (
    AdjustedNumber,
    AdjustedVerdict,
    ByParameter,
    KeyText,
    Table,
    Verdict,
)


class SourceRow(TypedDict, total=False):
    dataset: KeyText
    source: str
    reason: str


class _AgainstBaseline(TypedDict, total=False):
    technique: KeyText
    model: KeyText
    metric: KeyText
    baseline: KeyText


class _Counted(TypedDict, total=False):
    datasets: int
    sources: int
    wins: int
    ties: int
    losses: int
    failed: int


class _Tested(_AgainstBaseline, Difference, total=False):
    p_value: AdjustedNumber


class EffectRow(_Tested, _Counted, total=False):
    relative: float
    relative_low: float
    relative_high: float
    baseline_model: str
    among: str


class _AgainstRival(TypedDict, total=False):
    technique: KeyText
    model: KeyText
    rival: KeyText
    rival_model: KeyText
    metric: KeyText


class RivalRow(_AgainstRival, Difference, _Counted, total=False):
    basis: str
    p_value: AdjustedNumber
    wilcoxon_p: float
    holm_p: AdjustedNumber
    p_better: float
    p_equivalent: float
    p_worse: float


class _MeanOfMethods(TypedDict, total=False):
    metric: KeyText
    baseline: KeyText
    methods: int
    difference: float
    low: float
    high: float
    verdict: Verdict


class OverallRow(_MeanOfMethods, _Counted, total=False):
    pass


class _InBand(TypedDict, total=False):
    metric: KeyText
    baseline: KeyText
    by: KeyText
    band: KeyText
    group: KeyText
    technique: KeyText
    model: KeyText


class BandRow(_InBand, OverallRow, total=False):
    adjusted_low: float
    adjusted_high: float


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
    sources: int
    verdict: AdjustedVerdict
    groups: str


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
    sources: int


class AblationRow(TypedDict, total=False):
    kind: KeyText
    ablation: KeyText
    technique: KeyText
    model: KeyText
    parameters: ByParameter
    metric: str
    mean: float
    difference: float
    low: float
    high: float
    mean_rank: float
    reference: str
    from_reference: float
    reference_low: float
    reference_high: float
    datasets: int
    sources: int
    failed: int


ACROSS_TABLES = [
    Table("sources", SourceRow, needs_all_datasets=True),
    Table("effects", EffectRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("rivals", RivalRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("overall", OverallRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("bands", BandRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("ranks", RankRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("ablations", AblationRow, needs_all_techniques=True, needs_all_datasets=True),
    Table("friedman", FriedmanRow, needs_all_techniques=True, needs_all_datasets=True),
]
