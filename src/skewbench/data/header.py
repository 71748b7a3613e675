"""Finding the table in a grid of cells: under its titles, and over its totals."""

import re
from collections import Counter

import pandas as pd

from skewbench.data.cells import is_blank
from skewbench.data.numerals import looks_numeric
from skewbench.data.table import Table, distinct_names, name_key
from skewbench.errors import UserError
from skewbench.study.schema import Dataset

LOOK_AHEAD = 200
Rows = dict[int, list[str]]


def has_target(row: list[str], spec: Dataset) -> bool:
    return isinstance(spec.target, str) and name_key(spec.target) in map(name_key, row)


def table_from_grid(grid: pd.DataFrame, where: str, spec: Dataset) -> Table:
    filled = grid != ""
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(grid) < 2:
        raise UserError(f"{where}: there are no data rows. Check that the export finished.")
    top = grid.head(LOOK_AHEAD)
    rows: Rows = dict(zip(top.index, top.to_numpy().tolist(), strict=True))
    line, named = _first_line(rows, spec, where)
    notes = []
    if above := sum(number < line for number in rows):
        notes.append(f"{above} row(s) above the table were skipped.")
    body = grid.loc[line + named :]
    names = distinct_names(rows[line] if named else [""] * grid.shape[1])
    below = [row for number, row in rows.items() if number > line]
    if named and len(below) > 2 and _is_heading(below[0], below[1:], everywhere=True):
        notes.append(f"Row {body.index[0]} was skipped as a second header.")
        body = body.iloc[1:]
    if named and (again := (body == rows[line]).all(axis=1)).any():
        notes.append(f"{again.sum()} repeat(s) of the header were skipped.")
        body = body[~again]
    if len(body) and _is_total(body):
        notes.append(f"Row {body.index[-1]} was skipped as a row of totals.")
        body = body.iloc[:-1]
    if body.empty:
        raise UserError(f"{where}: there are no data rows. Check that the export finished.")
    if isinstance(spec.target, str) and named:
        same = [cell for cell in rows[line] if cell == spec.target]
        if len(same) > 1:
            raise UserError(f"{where}: two columns are named {spec.target!r}. Give a position.")
    return Table(body.set_axis(names, axis=1), where, notes=notes, named=named)


def _first_line(rows: Rows, spec: Dataset, where: str) -> tuple[int, bool]:
    """The line at which the table starts, and whether that line holds names."""
    if spec.header is not None and not isinstance(spec.header, bool):
        if spec.header + 1 not in rows:
            raise UserError(f"{where}: header: row {spec.header} (from 0) holds no column names.")
        return spec.header + 1, True
    counts = {number: sum(cell != "" for cell in row) for number, row in rows.items()}
    usual = Counter(counts.values()).most_common(1)[0][0]
    full = [number for number, count in counts.items() if count > usual / 2]
    with_target = [number for number in full if has_target(rows[number], spec)]
    if with_target and spec.header is not False:
        return with_target[0], True
    if spec.header is not None:
        return full[0], spec.header
    first, *rest = (rows[number] for number in full)
    return full[0], _is_heading(first, rest, everywhere=False) or _all_new(first, rest)


def _is_heading(row: list[str], below: list[list[str]], everywhere: bool) -> bool:
    """Whether `row` has words where the rows below have numbers."""
    over_numbers = [
        cell
        for cell, *column in zip(row, *below, strict=True)
        if sum(map(looks_numeric, column)) > 0.8 * sum(not is_blank(value) for value in column)
    ]
    words = [not looks_numeric(cell) and not is_blank(cell) for cell in over_numbers]
    if not everywhere:
        return any(words)
    # One word could be a slip in a data row; a heading also fails to repeat any label.
    return any(words) and not any(map(looks_numeric, over_numbers)) and _all_new(row, below)


def _all_new(row: list[str], below: list[list[str]]) -> bool:
    """Whether `row` shares no value with the columns that keep repeating a few."""
    if row == [str(position) for position in range(len(row))]:
        return True
    repeating = [
        cell not in column or not cell
        for cell, *column in zip(row, *below, strict=True)
        if len(set(column)) <= max(2, len(column) // 4)
    ]
    return bool(repeating) and all(repeating) and not any(map(looks_numeric, row))


def _is_total(body: pd.DataFrame) -> bool:
    column, cell = next((name, cell) for name, cell in body.iloc[-1].items() if cell)
    is_word = re.fullmatch(r"(grand )?(totals?|sum|summe|gesamt):?", cell.casefold())
    return bool(is_word) and (body[column] == cell).sum() == 1
