"""Writing a dataset's card."""

from dataclasses import replace

import numpy as np

from skewbench.arrays import Array
from skewbench.data.card import Card, Checksums, ColumnCard
from skewbench.data.parsing.columns import FEATURE_KINDS, Column
from skewbench.data.prepared import MOST_LEVELS, Layout, array_checksum
from skewbench.data.signature import signature_of
from skewbench.data.splits.split_rows import Splitting


def make_card(
    X: Array,
    layout: Layout,
    columns: list[Column],
    splitting: Splitting,
    notes: list[str],
    unlabelled_rows: int,
) -> Card:
    y, folds = splitting.rows.y, splitting.folds
    features = [column for column in columns if column.kind in FEATURE_KINDS]
    numeric, categorical = layout.roles(X[folds[0].train])
    used = {c.name: replace(c, kind="constant", note="In the training rows.") for c in features}
    used |= {features[n].name: features[n] for n in numeric}
    used |= {features[n].name: _as_categories(features[n], layout) for n in categorical}
    described = [
        ColumnCard(
            column.name,
            column.kind,
            layout.classes if column.kind == "target" else column.distinct,
            int(np.isnan(column.values).sum()),
            column.note,
        )
        for column in (used.get(column.name, column) for column in columns)
    ]
    group = next((column for column in described if column.kind == "group"), None)
    first = [fold for fold in folds if fold.repeat == 0]
    tested = np.concatenate([fold.test for fold in first])
    majority_hits = [(y[f.test] == np.bincount(y[f.train]).argmax()).sum() for f in folds]
    return Card(
        rows=len(y),
        unlabelled_rows=unlabelled_rows,
        labels=layout.labels,
        class_rows=np.bincount(y).tolist(),
        minority_label=layout.labels[layout.minority],
        minority_rows=int((y == layout.minority).sum()),
        columns=described,
        feature_names=[column.name for column in features],
        numeric_features=len(numeric),
        categorical_features=len(categorical),
        encoded_columns=len(numeric)
        + sum(min(features[n].distinct, MOST_LEVELS + 1) for n in categorical),
        missing_cells=sum(column.missing for column in described if column.kind in FEATURE_KINDS),
        split=splitting.description,
        repeats=folds[-1].repeat + 1,
        folds=len(first),
        train_rows=len(folds[0].train),
        test_rows=len(tested),
        test_minority_rows=int((y[tested] == layout.minority).sum()),
        majority_accuracy=float(sum(majority_hits) / sum(len(fold.test) for fold in folds)),
        stratified=splitting.protocol.stratified and group is None,
        grouped=group is not None,
        groups=group.distinct + group.missing if group else None,
        groups_span_split=group is not None and splitting.protocol.split.groups == "known",
        copies_together=splitting.copies_together,
        notes=notes + splitting.notes,
        checksums=Checksums(array_checksum(X, y), [array_checksum(f.train, f.test) for f in folds]),
        signature=signature_of(features),
    )


def _as_categories(column: Column, layout: Layout) -> Column:
    if column.kind != "categorical":
        return replace(column, kind="categorical", note="Only 0 and 1.")
    if column.distinct > MOST_LEVELS:
        said = f"Levels beyond the {MOST_LEVELS} most common in training are pooled."
        if layout.by_target:
            said = "Each level is encoded by its classes' shares among other training rows."
        return replace(column, note=f"{column.note} {said}".strip())
    return column
