"""Applying a dataset's split protocol, checking its folds, and saying what was done."""

from dataclasses import dataclass, replace

import numpy as np

from skewbench.arrays import Array
from skewbench.data.parsing.columns import Column
from skewbench.data.splits.protocols import Fold, Protocol, Rows
from skewbench.data.splits.units import find_copies, group_codes, join_units
from skewbench.errors import UserError
from skewbench.study.entries import Split


@dataclass(frozen=True)
class Splitting:
    protocol: Protocol
    rows: Rows
    folds: list[Fold]
    units: Array  # what an interval takes as independent
    description: str
    copies_together: bool
    notes: list[str]


def split_rows(
    features: list[Array], labels: list[str], rows: Rows, split: Split, group: Column | None
) -> Splitting:
    """`rows.units` are settled here, from the copies and the groups."""
    columns = [*features, rows.y, *([] if rows.time is None else [rows.time])]
    copies = find_copies(columns, split.keep_copies_together)
    units = join_units(copies.units, group_codes(group.values)) if group else copies.units
    if split.groups == "known" and group and rows.time is None and rows.in_test_file is None:
        raise UserError(
            "split.groups: known needs time or test_path, to tell which rows are later."
        )
    rows = replace(rows, units=copies.units if split.groups == "known" else units)
    protocol = Protocol.choose(split, rows)
    if protocol.is_random:
        _require_rows(labels, np.bincount(rows.y), 3, "in all", "a split needs 3")
    try:
        folds = protocol.folds(rows)
    except ValueError:
        folds = []
    if not folds:
        raise UserError("too few rows, or too few distinct times, for this split. Change split.")
    first = [fold for fold in folds if fold.repeat == 0]
    description = protocol.describe(len(first))
    _check(folds, rows.y, labels, description)
    notes = [copies.note, *_untouched(first, rows), *_unheeded(protocol, first, rows)]
    if group:
        notes.insert(0, _question(group.name, split, rows))
    return Splitting(protocol, rows, folds, units, description, copies.kept_together, notes)


def _question(group: str, split: Split, rows: Rows) -> str:
    if split.groups == "known":
        return (
            f"The same {group!r} can be on both sides, so the scores are for later rows of known "
            "and new ones as they come. For new ones alone, set split.groups to new."
        )
    said = f"Rows with the same {group!r} stay on one side"
    if rows.time is None:
        return f"{said}."
    return (
        f"{said}, so the scores are for later rows of new ones. For known ones too, set "
        "split.groups to known."
    )


def _untouched(folds: list[Fold], rows: Rows) -> list[str]:
    """Rows that would have put a unit on both sides."""
    if rows.given_folds is not None:
        left = sum(len(rows.y) - len(fold.train) - len(fold.test) for fold in folds)
        where = "Summed over the folds, training rows"
    else:
        used = np.zeros(len(rows.y), dtype=bool)
        for fold in folds:
            used[fold.train] = used[fold.test] = True
        left, where = int((~used).sum()), "Rows"
    if not left:
        return []
    return [f"{where} left out to keep a group or a row's copies on one side: {left:,}."]


def _unheeded(protocol: Protocol, folds: list[Fold], rows: Rows) -> list[str]:
    split, notes = protocol.split, []
    if split.repeats > 1 and not protocol.is_random:
        notes.append("This split is fixed, so it is not repeated.")
    if rows.in_test_file is not None and (split.folds or split.by is not None):
        notes.append("The test file is the split, so there are no folds.")
    elif rows.given_folds is not None and rows.time is not None:
        notes.append(f"The folds follow {split.by!r}, not the time.")
    elif rows.given_folds is None and split.folds and len(folds) < split.folds:
        notes.append(f"The rows allow only {len(folds)} of the {split.folds} folds asked for.")
    return notes


def _check(folds: list[Fold], y: Array, labels: list[str], description: str) -> None:
    """A fold may test no row of a class, as the folds of a repeat are scored together."""
    tested = np.zeros((folds[-1].repeat + 1, len(labels)), dtype=int)
    for fold in folds:
        counts = np.bincount(y[fold.train], minlength=len(labels))
        _require_rows(labels, counts, 2, "to train on", f"2 must be, with {description}")
        tested[fold.repeat] += np.bincount(y[fold.test], minlength=len(labels))
    for counts in tested:
        _require_rows(labels, counts, 1, "to test on", f"1 must be, with {description}")


def _require_rows(labels: list[str], counts: Array, least: int, side: str, need: str) -> None:
    if counts.min() < least:
        raise UserError(
            f"too few rows of the class {labels[counts.argmin()]!r} for both sides of the "
            f"split: {counts.min()} {side}, where {need}. Mend or add rows of that class, set "
            "minority to another, or change split, group or time."
        )
