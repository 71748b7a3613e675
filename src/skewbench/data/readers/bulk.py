"""The quick way through a regular text file, in which every line is one full row."""

import csv
import re
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from skewbench.data.parsing import names
from skewbench.data.parsing.table import as_position, name_key
from skewbench.data.readers.body import filled_rows
from skewbench.data.readers.header import Header
from skewbench.study.entries import Dataset

_BLANKS = ["", " ", "?", " ?", "NA", "N/A", "NaN", "nan", "null", "NULL"]
_NUMBERS = re.compile(
    r"(?: ?(?:-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][+-][0-9]+)?|\?|NA)?\n)*+"
)
_DECIMAL_POINT = re.compile(r"\.(?![0-9]{3}\n)|\b0\.")  # not the 1.234 that may be a thousand
_LINE_END = re.compile(rb"\r\n?|\n")
_SAMPLE_LINES = 100


def read_bulk(
    content: bytes, separator: str, header: Header, spec: Dataset
) -> tuple[pd.DataFrame, set[str]] | None:
    """The cells, with plain numbers as floats, and the decimal marks that those had.

    None if the file is not regular. It is then read row by row, which can name the damage.
    """
    start, end = 0, len(content)
    for found in islice(_LINE_END.finditer(content), header.first_row - 1):
        start = found.end()
    while end > start and content[end - 1] in b"\r\n":
        end -= 1
    if separator == " " or not separator.isascii():
        return None
    # Arrow keeps a quote that follows a space as part of the cell.
    spaced_quote = re.compile(re.escape(separator.encode()) + b' +"')
    if content.find(b'"', start) >= 0 and spaced_quote.search(content, start):
        return None
    width, rows = len(header.names), content.count(b"\n", start, end) + 1
    stays_text = spec.decimal == "," or header.as_written
    sample = [] if stays_text else _sample(content, start, end, separator, width)
    numeric = {n for n, text in enumerate(sample) if text.strip() and _NUMBERS.fullmatch(text)}
    fractional = {place for place in numeric if _DECIMAL_POINT.search(sample[place])}
    numeric -= {place for place in numeric - fractional if "." in sample[place]}
    marks = {"."} if fractional else set()
    numeric -= _code_columns(header.names, spec)
    body = pa.py_buffer(content)[start:end]
    cells = _parse(body, separator, width, numeric)
    if cells is None and numeric:
        cells, numeric, marks = _parse(body, separator, width, set()), set(), set()
    if cells is None or len(cells) != rows:
        return None
    # Where the sample showed whole numbers, a later 1.234 or a long code needs its text.
    if unsure := {place for place in numeric - fractional if not _is_short_and_whole(cells[place])}:
        del cells
        cells = _parse(body, separator, width, numeric - unsure)
    if cells is None or not filled_rows(cells).all() or _ends_in_remark(cells):
        return None
    cells.index = pd.RangeIndex(header.first_row, header.first_row + rows)
    return cells, marks


def _code_columns(header: list[str], spec: Dataset) -> set[int]:
    """The positions of columns that must stay text, as a float makes one code of 1.1 and 1.10."""
    given = [*spec.categorical, *spec.slices, spec.group, spec.target]
    keys = {name_key(column) for column in given}
    positions = {as_position(column) for column in given}
    return {
        place
        for place, name in enumerate(header)
        if name_key(name) in keys or {place, place - len(header)} & positions or names.is_code(name)
    }


def _sample(content: bytes, start: int, end: int, separator: str, width: int) -> list[str]:
    """For each column, its cells on lines from all over the file, each ended by a line feed."""
    places = np.linspace(start, end, _SAMPLE_LINES).astype(int).tolist()
    starts = sorted({max(start, content.rfind(b"\n", start, place) + 1) for place in places})
    ends = [found.start() if (found := _LINE_END.search(content, at)) else end for at in starts]
    lines = [content[at:until].decode() for at, until in zip(starts, ends, strict=True)]
    rows = [row for row in csv.reader(lines, delimiter=separator) if len(row) == width]
    return ["\n".join(column) + "\n" for column in zip(*rows, strict=True)]


def _parse(body: pa.Buffer, separator: str, width: int, numeric: set[int]) -> pd.DataFrame | None:
    types = {str(n): pa.float64() if n in numeric else pa.large_string() for n in range(width)}
    # Each block costs time for every column, so a wide file gets larger ones.
    block_size = max(2**20, 2000 * width)
    try:
        found = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(
                column_names=list(types), block_size=block_size, use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=_BLANKS),
        )
    except pa.ArrowException:
        return None
    columns = found.columns
    del found
    cells = {}
    for place in range(width):
        column, columns[place] = columns[place], None  # frees each column once it is converted
        if place in numeric:
            cells[place] = column.to_numpy()
        else:
            cells[place] = pd.array(pc.utf8_trim_whitespace(column), dtype="str")
    return pd.DataFrame(cells, copy=False)


def _is_short_and_whole(column: pd.Series) -> bool:
    numbers = column.to_numpy()
    return not ((np.abs(numbers) >= 1e15) | (numbers > np.floor(numbers))).any()


def _ends_in_remark(cells: pd.DataFrame) -> bool:
    last = (column.iloc[-1] for _, column in cells.items())
    filled = (cell for cell in last if pd.notna(cell) and cell != "")
    return len(list(islice(filled, 2))) < 2
