"""Giving each column its role: the target, the group, the time, a feature, or left out."""

from dataclasses import replace

import numpy as np

from skewbench import limits
from skewbench.data.columns import Column, ColumnReader, names_people
from skewbench.data.screening import screen
from skewbench.errors import UserError

_FEWEST_GROUPS = 20


def assign_roles(
    reader: ColumnReader, target: str, training_rows: int, inspect: bool
) -> list[Column]:
    table, spec = reader.table, reader.spec
    if table.cells.shape[1] > limits.ENCODED_COLUMNS + len(spec.drop) + 3:
        raise UserError(f"{table.where}: past the limit of {limits.ENCODED_COLUMNS:,} columns.")
    settled = {name: Column(name, "dropped") for name in (table.find(c, "drop") for c in spec.drop)}
    if spec.group is not None and spec.group is not False:
        name = table.find(spec.group, "group")
        settled[name] = replace(reader.categories(name), kind="group")
    if spec.time is not None and spec.time is not False:
        name = table.find(spec.time, "time")
        settled[name] = _time_column(reader, name)
    if target in settled:
        raise UserError(f"{table.where}: {target!r} is the target, and cannot have another role.")
    settled[target] = Column(target, "target")
    rest = reader.read_all([name for name in table.cells if name not in settled])
    if inspect and rest:
        rest = screen(rest, training_rows)
        if spec.group is None and spec.time is None and not spec.test_path:
            rest = _with_evident_group(rest)
    found = settled | {column.name: column for column in rest}
    return [found[name] for name in table.cells]


def _time_column(reader: ColumnReader, name: str) -> Column:
    column, cells = reader.read(name), reader.cells(name)
    where = f"{reader.table.where}: time: the column {name!r}"
    in_order = (
        column.kind != "categorical"
        or cells.dropna().astype("str").str.fullmatch(r"\d+|\d{4}-(\d\d|Q\d|W\d\d)").all()
    )
    if not in_order:
        raise UserError(f"{where} holds neither dates nor numbers. Write dates as 2024-01-31.")
    if (blank := np.isnan(column.values)).any():
        raise UserError(f"{where} is empty in row {cells.index[blank][0]}. Fill or remove the row.")
    return replace(column, kind="time", note="")


def _with_evident_group(columns: list[Column]) -> list[Column]:
    """A repeating patient or customer number would leak if it were taken for a feature."""
    for position, column in enumerate(columns):
        is_key = column.kind in ("categorical", "identifier") and not column.stated
        if not is_key or not names_people(column.name):
            continue
        if _FEWEST_GROUPS <= column.distinct < (~np.isnan(column.values)).sum():
            note = "It names people and repeats. To prevent this, list it under drop."
            columns[position] = replace(column, kind="group", note=note)
            break
    return columns
