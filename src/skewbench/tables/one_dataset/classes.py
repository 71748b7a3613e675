"""classes.csv and confusion.csv: each method's results for each class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from skewbench.table_rows import KeyText, MethodRow
from skewbench.tables.one_dataset.scored_method import MethodTable, ScoredMethod


@dataclass
class ClassRow(MethodRow):
    label: KeyText
    metric: KeyText
    mean: float
    low: float
    high: float


def class_rows(method: ScoredMethod) -> Iterator[ClassRow]:
    for name, label in method.class_metrics:
        if interval := method.interval((name, label)):
            yield ClassRow(*method.names, method.data.layout.labels[label], name, **interval)


@dataclass
class ConfusionRow(MethodRow):
    label: KeyText
    predicted: KeyText
    rows: float


def confusion_rows(method: ScoredMethod) -> Iterator[ConfusionRow]:
    labels, confusion = method.data.layout.labels, method.evaluation.confusion
    if confusion is not None and method.study.detail != "compact":
        for (actual, predicted), rows in np.ndenumerate(confusion):
            yield ConfusionRow(*method.names, labels[actual], labels[predicted], float(rows))


CLASSES = MethodTable("classes", ClassRow, class_rows)
CONFUSION = MethodTable("confusion", ConfusionRow, confusion_rows)
