"""Spreadsheets: which sheet holds the data, and its rows."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from python_calamine import CalamineWorkbook

from skewbench import limits
from skewbench.data.parsing.cells import as_text
from skewbench.data.parsing.table import Table
from skewbench.data.readers.body import table_from_rows, with_empty_rows
from skewbench.data.readers.header import LOOK_AHEAD, RowsByNumber, find_header, has_target, no_rows
from skewbench.errors import UserError, suggest
from skewbench.study.entries import Dataset

Sheets = dict[str, Iterable[Sequence[object]]]  # each sheet's rows, loaded when they are asked for


def read_workbook(content: bytes, where: str, spec: Dataset) -> Table:
    book = _streamed_sheets(content) if _is_mostly_empty(content, where) else _sheets(content)
    names = list(book)
    if spec.sheet is not None:
        by_position = isinstance(spec.sheet, int) and 0 <= spec.sheet < len(names)
        if not by_position and str(spec.sheet) not in names:
            raise UserError(
                f"{where}: sheet: no sheet {spec.sheet!r}. {suggest(spec.sheet, names)}"
            )
        names = [names[int(spec.sheet)] if by_position else str(spec.sheet)]
    sheets = {name: rows for name in names if (rows := _filled_rows(book[name]))}
    if not sheets:
        raise no_rows(where)
    name = _data_sheet(sheets, where, spec)
    rows = _without_empty_columns(sheets[name])
    header = find_header(dict(islice(rows.items(), LOOK_AHEAD)), where, spec)
    table = table_from_rows(rows.items(), header, where)
    empty = [number for number in range(table.cells.index[-1]) if number not in rows]
    table = with_empty_rows(table, empty, header)
    if header.as_written:
        table.written = table.cells.map(_without_exponent)
    if len(book) > 1:
        table.notes.insert(0, f"The data were read from the sheet {name!r}.")
    return table


def _without_exponent(cell: str) -> str:
    """A number as the sheet shows it, and not as `as_text` spells it for reading."""
    is_spelled = re.fullmatch(r"-?\d\.\d+e[+-]\d\d+", cell)
    return np.format_float_positional(float(cell), trim="-") if is_spelled else cell


def _is_mostly_empty(content: bytes, where: str) -> bool:
    """Whether a sheet's cells span far more room than they fill, as with one stray cell."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
            raise UserError(f"{where}: past the limit of 4 GB unpacked. Use fewer rows.")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                xml = archive.read(name)
                last = re.search(rb' r="(\d+)"', xml[max(xml.rfind(b"<row "), 0) :])
                letters = next((n for n in (3, 2) if re.search(b' r="[A-Z]{%d}' % n, xml)), 1)
                if last and int(last[1]) * 26**letters > 10**6 + 4 * len(xml):
                    return True
    return False


def _sheets(content: bytes) -> Sheets:
    """Calamine is quick, but sets aside memory for every cell up to a sheet's furthest."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def rows(name: str) -> Iterator[Sequence[object]]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        yield from sheet.to_python(skip_empty_area=False)

    return {name: rows(name) for name in book.sheet_names}


def _streamed_sheets(content: bytes) -> Sheets:
    import openpyxl  # slow to import, and seldom needed

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()
    return {sheet.title: sheet.iter_rows(values_only=True) for sheet in book.worksheets}


def _filled_rows(sheet: Iterable[Sequence[object]]) -> RowsByNumber:
    rows = (
        (number, ["" if cell is None else as_text(cell) for cell in row])
        for number, row in enumerate(sheet, 1)
        if row
    )
    return {number: row for number, row in rows if any(row)}


def _without_empty_columns(rows: RowsByNumber) -> RowsByNumber:
    used = sorted({place for row in rows.values() for place, cell in enumerate(row) if cell})
    if all(len(row) == len(used) == used[-1] + 1 for row in rows.values()):
        return rows
    return {number: [row[p] if p < len(row) else "" for p in used] for number, row in rows.items()}


def _data_sheet(sheets: dict[str, RowsByNumber], where: str, spec: Dataset) -> str:
    def size(name: str) -> int:
        return sum(len(row) - row.count("") for row in sheets[name].values())

    def holds_target(name: str) -> bool:
        return any(has_target(row, spec) for row in islice(sheets[name].values(), LOOK_AHEAD))

    largest, *others = sorted(list(filter(holds_target, sheets)) or sheets, key=size, reverse=True)
    # A sheet that describes the columns names the target too, but is far smaller.
    if others and size(others[0]) > size(largest) / 10 and len(sheets[others[0]]) > 3:
        raise UserError(f"{where}: {largest!r} or {others[0]!r} could be the data. Set sheet.")
    return largest
