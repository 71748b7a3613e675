"""The tables to which each dataset adds its own rows."""

from typing import TypedDict

from skewbench.stats.table_format import (
    AdjustedNumber,
    AdjustedVerdict,
    ByMetric,
    KeyNumber,
    KeyText,
    Table,
    Verdict,
)


class DatasetRow(TypedDict, total=False):
    dataset: KeyText
    rows: int
    minority_label: str
    minority_rows: int
    numeric_features: int
    categorical_features: int
    train_rows: int
    test_rows: int
    test_minority_rows: int
    classes: int
    repeats: int
    missing_cells: int
    unlabelled_rows: int
    majority_accuracy: float
    split: str


class ColumnRow(TypedDict, total=False):
    dataset: KeyText
    column: KeyText
    kind: str
    distinct: int
    missing: int
    note: str


class MethodRow(TypedDict, total=False):
    dataset: KeyText
    technique: KeyText
    model: KeyText


class Interval(TypedDict, total=False):
    mean: float
    low: float
    high: float


class Difference(TypedDict, total=False):
    difference: float
    low: float
    high: float
    verdict: AdjustedVerdict
    adjusted_low: AdjustedNumber
    adjusted_high: AdjustedNumber
    margin: float


class MetricRow(MethodRow, total=False):
    metric: KeyText


class RunRow(MethodRow, total=False):
    repeat: KeyNumber
    seed: KeyNumber
    status: str
    reason: str
    train_minority: int
    train_majority: int
    tp: int
    fp: int
    fn: int
    tn: int
    metrics: ByMetric
    chosen: str


class SummaryRow(MetricRow, Interval, total=False):
    seed_sd: float
    seed_low: float
    seed_high: float
    runs_ok: int
    runs: int


class _AgainstBaseline(MetricRow, total=False):
    baseline: KeyText


class ComparisonRow(_AgainstBaseline, Difference, total=False):
    baseline_model: str


class _Standing(MetricRow, total=False):
    standing: Verdict


class BestRow(_Standing, Difference, total=False):
    pass


class GainRow(MetricRow, total=False):
    gain: float
    from_threshold: float
    from_ranking: float
    ranking_low: float
    ranking_high: float
    ranking_verdict: AdjustedVerdict


class _OfClass(MethodRow, total=False):
    label: KeyText
    metric: KeyText


class ClassRow(_OfClass, Interval, total=False):
    pass


class ConfusionRow(MethodRow, total=False):
    label: KeyText
    predicted: KeyText
    rows: float


DATASET_TABLES = [
    Table("datasets", DatasetRow),
    Table("columns", ColumnRow),
    Table("runs", RunRow),
    Table("summary", SummaryRow),
    Table("comparisons", ComparisonRow, written_when_empty=True),
    Table("beyond_threshold", ComparisonRow, needs_all_techniques=True),
    Table("best", BestRow, needs_all_techniques=True),
    Table("gains", GainRow),
    Table("classes", ClassRow),
    Table("confusion", ConfusionRow),
]
