"""The tables to which each dataset adds its own rows."""

from typing import TypedDict

from skewbench.tables.table_format import (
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
    folds: int
    imbalance_ratio: float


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
    gain_at_most: AdjustedNumber


class MetricRow(MethodRow, total=False):
    metric: KeyText


class RunRow(MethodRow, total=False):
    repeat: KeyNumber
    fold: KeyNumber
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
    note_kinds: str
    origin: str  # with `extends` only


class SummaryRow(MetricRow, Interval, total=False):
    seed_sd: float
    seed_low: float
    seed_high: float
    runs_ok: int
    runs: int
    fold_mean: float
    fold_sd: float
    folds: int
    origin: str  # with `extends` only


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


class RecommendationRow(TypedDict, total=False):
    dataset: KeyText
    technique: Verdict
    model: Verdict
    metric: str
    threshold: float
    mean: float
    low: float
    high: float
    regret_high: float
    observed: float
    reason: str
    top_technique: str
    top_model: str
    decision_metric: str
    decision_standing: str
    recall: float
    recall_low: float
    recall_high: float
    precision: float
    precision_low: float
    precision_high: float
    flagged: float
    flagged_low: float
    flagged_high: float
    saving: float
    saving_low: float
    saving_high: float
    untreated_recall: float


class _OfSlice(MethodRow, total=False):
    column: KeyText
    level: KeyText
    metric: KeyText


class SliceRow(_OfSlice, Interval, total=False):
    rows: int
    minority_rows: int


class CalibrationRow(MethodRow, total=False):
    bin: KeyNumber
    predicted: float
    observed: float
    low: float
    high: float
    rows: float


class DecisionCurveRow(MethodRow, total=False):
    threshold: KeyNumber
    net_benefit: float
    low: float
    high: float
    flag_all: float


class ImportanceRow(MethodRow, total=False):
    column: KeyText
    metric: str
    drop: float
    low: float
    high: float
    share: float
    carried: float  # only for columns that together carry nearly all of a very high score


class TimingRow(MethodRow, total=False):
    fits: int
    encoding: float
    sampling: float
    fitting: float
    predicting: float
    tuning: float
    total: float


class _AtStep(MetricRow, total=False):
    step: KeyNumber  # blank for all rows
    train_rows: float
    minority_rows: float
    imbalance_ratio: float
    status: str
    reason: str
    runs_ok: int
    runs: int


class LearningCurveRow(_AtStep, Interval, total=False):
    difference: float
    difference_low: float
    difference_high: float
    adjusted_low: AdjustedNumber
    adjusted_high: AdjustedNumber
    verdict: AdjustedVerdict
    to_all_rows: float
    to_all_rows_low: float
    to_all_rows_high: float
    to_all_rows_verdict: Verdict


DATASET_TABLES = [
    Table("datasets", DatasetRow),
    Table("columns", ColumnRow),
    Table("runs", RunRow, decimals=4),
    Table("summary", SummaryRow, decimals=4),
    Table("comparisons", ComparisonRow, written_when_empty=True, decimals=3),
    Table("beyond_threshold", ComparisonRow, needs_all_techniques=True, decimals=3),
    Table("best", BestRow, needs_all_techniques=True, decimals=3),
    Table("gains", GainRow),
    Table("classes", ClassRow),
    Table("confusion", ConfusionRow),
    Table("recommendation", RecommendationRow, needs_all_techniques=True, written_when_empty=True),
    Table("slices", SliceRow, decimals=4),
    Table("calibration", CalibrationRow),
    Table("decision_curve", DecisionCurveRow),
    Table("timings", TimingRow),
    Table("learning_curve", LearningCurveRow, decimals=4),
    Table("importance", ImportanceRow, needs_all_techniques=True),
]
