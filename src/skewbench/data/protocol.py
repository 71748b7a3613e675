"""Choosing a dataset's splits from its keys and its rows, and saying what was done."""

from dataclasses import dataclass, field

import numpy as np

from skewbench.arrays import Array
from skewbench.data import split as splitting
from skewbench.data.labels import Labels
from skewbench.data.table import row_codes
from skewbench.errors import UserError
from skewbench.study.schema import Split


@dataclass
class Protocol:
    units: Array
    splits: list[splitting.Rows] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    description: str = ""
    stratified: bool = False
    copies_together: bool = False


def choose_splits(
    features: list[Array],
    labels: Labels,
    split: Split,
    group: Array | None,
    time: Array | None,
    training_rows: int,
) -> Protocol:
    y = labels.y
    protocol = _with_copies([*features, y, *([] if time is None else [time])], split)
    if group is not None:
        protocol.units = splitting.join_units(protocol.units, group)
    units = protocol.units
    if training_rows < len(y):
        train, given = np.arange(training_rows), np.arange(training_rows, len(y))
        test = given[~np.isin(units[given], units[train])]
        protocol.splits, protocol.description = [(train, test)], "a test file made beforehand"
        if left := len(given) - len(test):
            protocol.notes.append(
                f"{left:,} test row(s) were left out, as copies of a training row or from a "
                "training group."
            )
    elif time is not None:
        start = np.sort(time)[int(len(time) * (1 - split.test_size))]
        train, test = splitting.split_in_time(time, units, start)
        protocol.splits = [(train, test)]
        protocol.description = f"the latest {100 * split.test_size:g}% of rows for testing"
        if left := len(y) - len(train) - len(test):
            protocol.notes.append(f"{left:,} earlier row(s) of tested groups were left out.")
    else:
        _require_rows(labels, np.bincount(y), 3, "in all", "a split needs 3")
        try:
            protocol.splits = [
                splitting.random_split(y, units, split, repeat) for repeat in range(split.repeats)
            ]
        except ValueError:
            raise UserError("too few rows for both sides. Change split.test_size.") from None
        protocol.stratified = split.stratify and group is None
        protocol.description = (
            f"{split.repeats} {'stratified' if split.stratify else 'unstratified'} random "
            f"split{'s' * (split.repeats > 1)} with {100 * split.test_size:g}% for testing "
            f"(seed {split.seed})"
        )
    if len(protocol.splits) < split.repeats:
        protocol.notes.append("This split is fixed, so it is not repeated.")
    for train, test in protocol.splits:
        for rows, least, side in ((train, 2, "to train on"), (test, 1, "to test on")):
            counts = np.bincount(y[rows], minlength=len(labels.names))
            _require_rows(
                labels, counts, least, side, f"{least} must be, with {protocol.description}"
            )
    return protocol


def _with_copies(columns: list[Array], split: Split) -> Protocol:
    copies = row_codes(columns)
    repeats = splitting.count_repeats(copies)
    alone = np.arange(len(copies))
    if not repeats:
        return Protocol(alone, notes=["No row repeats another."])
    said = f"{repeats:,} row(s) repeat another"
    if not split.keep_copies_together:
        return Protocol(alone, notes=[f"{said}; as asked, copies may fall on both sides."])
    if splitting.repeats_are_natural(columns, repeats):
        reason = "the columns allow so few distinct rows that this is natural"
        return Protocol(alone, notes=[f"{said}; {reason}, so they are ordinary rows."])
    notes = [f"{said}; copies stay together on one side of the split."]
    return Protocol(copies, notes=notes, copies_together=True)


def _require_rows(labels: Labels, counts: Array, least: int, side: str, need: str) -> None:
    if counts.min() < least:
        raise UserError(
            f"too few rows of the class {labels.names[counts.argmin()]!r} for both sides of the "
            f"split: {counts.min()} {side}, where {need}. Mend or add rows of that class, set "
            "minority to another, or change split, group or time."
        )
