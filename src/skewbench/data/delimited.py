"""Text with separators, to a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import clevercsv
import pandas as pd

from skewbench.data.header import LOOK_AHEAD
from skewbench.errors import UserError

_SEPARATORS = [",", ";", "\t", "|"]
_CELLS_AT_ONCE = 500_000

# A free-text cell can pass the parsers' default of 128 KB.
csv.field_size_limit(2**31 - 1)
clevercsv.field_size_limit(2**31 - 1)


def sniff_separator(text: str, where: str) -> str:
    start = text[:1_000_000].replace("\0", "")  # the sniffer refuses a null character
    head = [line for line in start.splitlines()[:LOOK_AHEAD] if line.strip()]
    if head and (told := re.fullmatch(r'"?sep=(.)"?', head[0].strip())):
        return told[1]
    sample = "\n".join(head[: max(3, 30_000 // max(map(len, head), default=1))])
    # Decimal commas can split rows as evenly as the real separator does.
    steady = [s for s in _SEPARATORS[1:] if _on_most_lines(s, head)]
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=steady or _SEPARATORS) if head else None
    if dialect and dialect.delimiter:
        return str(dialect.delimiter)
    if not head:
        raise UserError(f"{where}: the file is empty. Check that the export finished.")
    return next((s for s in (*steady, ",") if s in sample), " ")


def _on_most_lines(separator: str, lines: list[str]) -> bool:
    counts = [len(row) for row in csv.reader(lines, delimiter=separator)]
    width, times = Counter(counts).most_common(1)[0]
    return width > 1 and times > len(counts) / 2 and (separator in lines[0] or width > 2)


def read_grid(
    text: str, separator: str, where: str, quote: str = '"', first_line: int = 1
) -> pd.DataFrame:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    numbered = (
        (reader.line_num + first_line - 1, row)
        for row in reader
        if any(map(str.strip, row)) and not row[0].startswith("```")
    )
    rows = list(islice(numbered, LOOK_AHEAD))
    if not rows:
        raise UserError(f"{where}: there are no data rows. Check that the export finished.")
    widths = Counter(len(row) for _, row in rows)
    width = max(widths, key=lambda count: (widths[count], count))
    # Titles above the table are short lines. Below its first line, a short line is damage.
    start = next(number for number, row in rows if len(row) == width)
    parts = []
    while rows:
        for number, row in rows:
            if len(row) != width:
                _fit_width(row, width, number < start, f"{where}, row {number}", separator)
        part = pd.DataFrame([row for _, row in rows], [n for n, _ in rows], dtype="str")
        parts.append(part)
        rows = list(islice(numbered, max(1, _CELLS_AT_ONCE // width)))
    grid = pd.concat(parts)
    for column in grid:
        grid[column] = grid[column].str.strip()
    return grid


def _fit_width(row: list[str], width: int, above: bool, where: str, separator: str) -> None:
    one_name_short = above and len(row) == width - 1 and width > 3
    is_note = len(row) == 1 and row[0].startswith("#")
    if one_name_short:
        raise UserError(
            f"{where}: {len(row)} names over rows of {width} cells. Name every column; "
            "a row name or a separator at the end of each row needs an empty name."
        )
    if any(map(str.strip, row[width:])) or (len(row) < width and not above and not is_note):
        raise UserError(
            f"{where}: {len(row)} cell(s) where the other rows have {width}. Mend or remove the "
            f"row: look for a stray quote or {separator!r}. If that is not the file's "
            "separator, set separator."
        )
    row[:] = [""] * width if is_note else (row + [""] * width)[:width]
