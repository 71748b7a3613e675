"""datasets.csv and columns.csv: what each dataset holds, and how it was split."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields

from skewbench.data.imbalance import imbalance_ratio
from skewbench.table_rows import KeyText
from skewbench.tables.one_dataset.scored_dataset import DatasetTable, ScoredDataset


@dataclass
class DatasetRow:
    dataset: KeyText
    rows: float
    minority_label: str
    minority_rows: float
    numeric_features: float
    categorical_features: float
    train_rows: float
    test_rows: float
    test_minority_rows: float
    classes: float
    repeats: float
    missing_cells: float
    unlabelled_rows: float
    majority_accuracy: float
    split: str
    folds: float
    imbalance_ratio: float


def dataset_rows(scored: ScoredDataset) -> Iterator[DatasetRow]:
    """The columns between the first and the last are the card's facts of the same names."""
    data = scored.data
    facts = {each.name: getattr(data.card, each.name) for each in fields(DatasetRow)[1:-1]}
    ratio = imbalance_ratio(data.card.class_rows, data.layout.minority)
    yield DatasetRow(data.name, **facts, imbalance_ratio=ratio)


@dataclass
class ColumnRow:
    dataset: KeyText
    column: KeyText
    kind: str
    distinct: float
    missing: float
    note: str


def column_rows(scored: ScoredDataset) -> list[ColumnRow]:
    return [ColumnRow(scored.data.name, **asdict(column)) for column in scored.data.card.columns]


DATASETS = DatasetTable("datasets", DatasetRow, dataset_rows)
COLUMNS = DatasetTable("columns", ColumnRow, column_rows)
