"""What a report says about a dataset. A dry run reads it, so it imports no numerical library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ColumnCard:
    column: str
    kind: str
    distinct: int
    missing: int
    note: str


@dataclass(frozen=True)
class Checksums:
    data: str  # of the features and the labels
    splits: list[str]  # of each fold's rows


@dataclass(frozen=True)
class Card:
    rows: int
    unlabelled_rows: int
    labels: list[str]
    class_rows: list[int]
    minority_label: str
    minority_rows: int
    columns: list[ColumnCard]
    feature_names: list[str]
    numeric_features: int
    categorical_features: int
    encoded_columns: int
    missing_cells: int
    split: str
    repeats: int
    folds: int  # in the first repeat; a fixed split has one
    train_rows: int  # of the first fold
    test_rows: int  # of all folds of the first repeat
    test_minority_rows: int
    majority_accuracy: float
    stratified: bool
    grouped: bool
    groups: int | None  # how many people or other groups there are
    groups_span_split: bool
    copies_together: bool
    notes: list[str]
    checksums: Checksums
    signature: str = ""  # shows which files are folds or relabellings of one dataset

    @property
    def classes(self) -> int:
        return len(self.labels)

    @property
    def cells(self) -> int:
        return self.rows * self.encoded_columns
