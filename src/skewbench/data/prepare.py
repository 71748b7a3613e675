"""From a dataset's entry in the study to labelled rows, splits and the card that describes them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from skewbench import limits
from skewbench.arrays import Array
from skewbench.data.cells import without_blanks
from skewbench.data.columns import FEATURE_KINDS, Column, ColumnReader
from skewbench.data.labels import Labels, read_labels
from skewbench.data.leaks import giveaways
from skewbench.data.origins import load_table
from skewbench.data.prepared import MOST_LEVELS, Layout, Prepared
from skewbench.data.protocol import Protocol, choose_splits
from skewbench.data.roles import assign_roles
from skewbench.errors import UserError
from skewbench.study.datasets import GENERATED, REAL
from skewbench.study.schema import Dataset


def prepare(spec: Dataset, folder: Path) -> Prepared:
    table, target, training_rows = load_table(spec, folder)
    labelled = without_blanks(table.cells[target], spec.missing).notna().to_numpy()
    if not labelled.all():
        table.notes.append(f"{(~labelled).sum():,} row(s) without a label were left out.")
        table.cells, training_rows = table.cells[labelled], int(labelled[:training_rows].sum())
    if spec.test_path and training_rows == len(table.cells):
        raise UserError(f"{spec.test_path}: no row has a label. A test file needs them.")
    labels = read_labels(table.cells[target], spec, table.where)
    # Built-in sets keep their published columns, so that results can be set beside others'.
    inspect = spec.use not in REAL and spec.use not in GENERATED
    columns = assign_roles(ColumnReader(table, spec), target, training_rows, inspect)
    where, notes = table.where, table.notes + labels.notes
    del table

    features = [column for column in columns if column.kind in FEATURE_KINDS]
    if not features:
        raise UserError(f"{where}: no column is left to learn from. Check separator and drop.")
    special = {column.kind: column.values for column in columns}
    group, time = _group_codes(special.get("group")), special.get("time")
    values = [column.values for column in features]
    try:
        protocol = choose_splits(values, labels, spec.split, group, time, training_rows)
    except UserError as error:
        raise UserError(f"{where}: {error}") from None
    layout = Layout(
        len(labels.names),
        labels.minority,
        [column.kind == "categorical" for column in features],
        [inspect and not column.stated for column in features],
        spec.scale,
    )
    X = np.column_stack(values) + 0.0  # makes -0.0 the same bytes as 0.0
    columns = _as_used(columns, layout.roles(X[protocol.splits[0][0]]))
    card = _card(columns, labels, protocol, notes) | {"unlabelled_rows": int((~labelled).sum())}
    if not 0 < card["encoded_columns"] <= limits.ENCODED_COLUMNS:
        raise UserError(
            f"{where}: {card['encoded_columns']:,} columns after encoding; there must be from 1 "
            f"to the limit of {limits.ENCODED_COLUMNS:,}. Change drop."
        )
    card["warnings"] = giveaways(features, labels.y) if inspect else []
    card["feature_names"] = [column.name for column in features]
    return Prepared(layout, card, X, labels.y, protocol.units, time, protocol.splits)


def _group_codes(values: Array | None) -> Array | None:
    """Rows with no group are each their own."""
    if values is None:
        return None
    filled = np.where(np.isnan(values), -1 - np.arange(len(values)), values)
    return np.unique(filled, return_inverse=True)[1]


def _as_used(columns: list[Column], roles: tuple[Array, Array]) -> list[Column]:
    numeric, categorical = (set(positions) for positions in roles)
    used, position = [], 0
    for column in columns:
        if column.kind in FEATURE_KINDS:
            if position in categorical and column.kind != "categorical":
                column = replace(column, kind="categorical", note="Only 0 and 1.")
            elif position in categorical and column.distinct > MOST_LEVELS:
                pooled = f"Levels beyond the {MOST_LEVELS} most common in training are pooled."
                column = replace(column, note=f"{column.note} {pooled}".strip())
            elif position not in categorical and position not in numeric:
                column = replace(column, kind="constant", note="In the training rows.")
            position += 1
        used.append(column)
    return used


def _card(
    columns: list[Column], labels: Labels, protocol: Protocol, notes: list[str]
) -> dict[str, Any]:
    y, (train, test) = labels.y, protocol.splits[0]
    described = [
        {
            "column": column.name,
            "kind": column.kind,
            "distinct": len(labels.names) if column.kind == "target" else column.distinct,
            "missing": int(np.isnan(column.values).sum()),
            "note": column.note,
        }
        for column in columns
    ]
    categorical = [column for column in columns if column.kind == "categorical"]
    numeric = sum(column.kind in ("numeric", "date") for column in columns)
    grouped = [
        f"Rows with the same {c.name!r} stay on one side." for c in columns if c.kind == "group"
    ]
    return {
        "rows": len(labels.y),
        "labels": labels.names,
        "class_rows": np.bincount(labels.y).tolist(),
        "minority_label": labels.names[labels.minority],
        "minority_rows": int((labels.y == labels.minority).sum()),
        "numeric_features": numeric,
        "categorical_features": len(categorical),
        "encoded_columns": numeric + sum(min(c.distinct, MOST_LEVELS + 1) for c in categorical),
        "missing_cells": sum(
            int(np.isnan(c.values).sum()) for c in columns if c.kind in FEATURE_KINDS
        ),
        "train_rows": len(train),
        "test_rows": len(test),
        "test_minority_rows": int((labels.y[test] == labels.minority).sum()),
        "majority_accuracy": float(
            np.mean(
                [np.mean(y[held] == np.bincount(y[fit]).argmax()) for fit, held in protocol.splits]
            )
        ),
        "repeats": len(protocol.splits),
        "split": protocol.description,
        "stratified": protocol.stratified,
        "grouped": bool(grouped),
        "copies_together": protocol.copies_together,
        "columns": described,
        "notes": notes + grouped + protocol.notes,
    }
