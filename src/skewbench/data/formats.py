"""Each file format, to a table."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from skewbench import limits
from skewbench.data.delimited import read_grid, sniff_separator
from skewbench.data.header import LOOK_AHEAD, has_target, table_from_grid
from skewbench.data.table import Table, distinct_names, from_frame
from skewbench.errors import UserError, describe, suggest
from skewbench.study.schema import Dataset
from skewbench.text import decode

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(.*)""", re.IGNORECASE)


def read_file(path: Path, where: str, spec: Dataset) -> Table:
    """The file's rows in order. It need not hold the target."""
    suffix = path.suffix.lower()
    if not path.stat().st_size:
        raise UserError(f"{where}: the file is empty. Check that the export finished.")
    try:
        if suffix in (".parquet", ".pq"):
            frame = pd.read_parquet(path)
            return from_frame(frame.reset_index() if any(frame.index.names) else frame, where)
        if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
            return _read_workbook(path, where, spec)
        with _OPENERS.get(suffix, lambda plain: plain.open("rb"))(path) as file:
            text = decode(_read_within_limit(file, where), where, spec.encoding)
    except _DAMAGE as error:
        raise UserError(
            f"{where}: cannot be read as a {suffix} file ({describe(error)}). Save it again."
        ) from None
    if re.search(r"^\s*@attribute\s", text[:100_000], re.IGNORECASE | re.MULTILINE):
        return read_arff(text, where)
    grid = read_grid(text, spec.separator or sniff_separator(text, where), where)
    del text
    return table_from_grid(grid, where, spec)


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
    if len(names) != 1:
        raise ValueError(f"it holds {len(names)} files, and must hold one")
    return archive.open(names[0])


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    CalamineError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
)


def _read_within_limit(file: IO[bytes], where: str) -> bytes:
    # Measured first and kept second, so that a small archive cannot fill the memory.
    while file.read(2**24):
        if file.tell() > limits.FILE_BYTES:
            raise UserError(f"{where}: past the limit of 4 GB unpacked. Use a sample of its rows.")
    file.seek(0)
    return file.read()


def read_arff(text: str, where: str) -> Table:
    """ARFF and KEEL. SciPy's reader refuses KEEL's ranges and ARFF's string columns."""
    marker = re.search(r"^[ \t]*@data[ \t]*\r?$", text, re.IGNORECASE | re.MULTILINE)
    if not marker:
        raise UserError(f"{where}: there is no @data line. Check that the file is complete.")
    head, body = text[: marker.start()], text[marker.end() :]
    attributes = [m for line in head.splitlines() if (m := _ATTRIBUTE.match(line.strip()))]
    names = distinct_names([m[1] or m[2] or m[3] for m in attributes])
    body = re.sub(r"^[ \t]*%.*$", "", body, flags=re.MULTILINE)
    if body.lstrip().startswith("{"):
        raise UserError(f"{where}: sparse ARFF is not read. Save it as dense ARFF or as CSV.")
    quote = "'" if re.search(r"(^|,)\s*'", body, re.MULTILINE) else '"'
    grid = read_grid(body, ",", where, quote, first_line=head.count("\n") + 1)
    if grid.shape[1] != len(names):
        raise UserError(f"{where}: {len(names)} attributes but {grid.shape[1]} cells a row.")
    declared = {name for name, m in zip(names, attributes, strict=True) if m[4].startswith("{")}
    return Table(grid.set_axis(names, axis=1), where, declared)


def _read_workbook(path: Path, where: str, spec: Dataset) -> Table:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
                raise UserError(f"{where}: past the limit of 4 GB unpacked. Use fewer rows.")
    book = CalamineWorkbook.from_path(path)
    names = book.sheet_names
    if spec.sheet is not None:
        by_position = isinstance(spec.sheet, int) and 0 <= spec.sheet < len(names)
        if not by_position and str(spec.sheet) not in names:
            raise UserError(
                f"{where}: sheet: no sheet {spec.sheet!r}. {suggest(spec.sheet, names)}"
            )
        names = [names[int(spec.sheet)] if by_position else str(spec.sheet)]
    loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    sheets = {
        sheet.name: [list(map(_as_text, row)) for row in rows]
        for sheet in loaded
        if (rows := sheet.to_python(skip_empty_area=False))
    }
    if not sheets:
        raise UserError(f"{where}: there are no data rows. Check that the export finished.")
    name = _data_sheet(sheets, where, spec)
    grid = pd.DataFrame(sheets[name], range(1, len(sheets[name]) + 1), dtype="str")
    table = table_from_grid(grid, where, spec)
    if len(book.sheet_names) > 1:
        table.notes.insert(0, f"The data were read from the sheet {name!r}.")
    return table


def _data_sheet(sheets: dict[str, list[list[str]]], where: str, spec: Dataset) -> str:
    def size(name: str) -> int:
        return sum(cell != "" for row in sheets[name] for cell in row)

    holding = [n for n in sheets if any(has_target(row, spec) for row in sheets[n][:LOOK_AHEAD])]
    largest, *others = sorted(holding or sheets, key=size, reverse=True)
    # A sheet that describes the columns names the target too, but is far smaller.
    if others and size(others[0]) > size(largest) / 10 and len(sheets[others[0]]) > 3:
        raise UserError(f"{where}: {largest!r} or {others[0]!r} could be the data. Set sheet.")
    return largest


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        # An exponent keeps a true 1.234 from being read as a thousands point.
        return str(int(cell)) if cell.is_integer() else f"{cell:.17e}"
    return str(cell).strip()
