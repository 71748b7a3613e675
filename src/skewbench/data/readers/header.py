"""Finding the column names among a file's first rows: under titles, or not there at all."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from skewbench.data.parsing.cells import is_blank
from skewbench.data.parsing.numerals import looks_numeric
from skewbench.data.parsing.table import FileToScore, as_position, check_width, name_key
from skewbench.errors import UserError
from skewbench.study.entries import Dataset

LOOK_AHEAD = 200
Row = tuple[int, list[str]]  # its number as an editor counts it, and its cells
RowsByNumber = dict[int, list[str]]


@dataclass(frozen=True)
class Header:
    names: list[str]  # one for each cell of a row; all empty if the file has no names
    first_row: int  # no data stand above it
    notes: list[str]
    has_row_names: bool = False
    as_written: bool = False  # the rows are those of a FileToScore


def has_target(row: list[str], spec: Dataset) -> bool:
    """Digits do not count, as any data row might hold them."""
    if not isinstance(spec.target, str) or as_position(spec.target) is not None:
        return False
    return name_key(spec.target) in map(name_key, row)


def usual_width(rows: RowsByNumber) -> int:
    widths = Counter(map(len, rows.values()))
    # Titles and footers are lone cells, and in a short file they can outnumber the rows.
    if len(widths) > 1 and widths[1] <= 10:
        del widths[1]
    return max(widths, key=lambda width: (widths[width], width))


def find_header(rows: RowsByNumber, where: str, spec: Dataset) -> Header:
    if len(rows) < 2 and spec.header is not False:
        raise no_rows(where)
    width = usual_width(rows)
    check_width(width, where, spec)
    rows, has_row_names = _with_every_name(rows, width, where, spec)
    padded = {number: (row + [""] * width)[:width] for number, row in rows.items()}
    line, named = _first_line(padded, spec, where)
    if not named:  # a sparse row of numbers is data, and must not pass for a title
        line = next(n for n, row in rows.items() if n == line or _is_numbers(row, width))
    if any(rows[line][width:]):
        raise UserError(f"{where}, row {line}: {len(rows[line])} cells over rows of {width}.")
    notes = []
    if above := sum(number < line for number in rows):
        notes.append(f"{above} row(s) above the table were skipped.")
    as_written = isinstance(spec, FileToScore)
    if not named:
        return Header([""] * width, line, notes, as_written=as_written)
    if isinstance(spec.target, str) and rows[line].count(spec.target) > 1:
        raise UserError(f"{where}: two columns are named {spec.target!r}. Give a position.")
    first_row, below = line + 1, [number for number in rows if number > line]
    if len(below) > 2 and _is_second_header(padded[below[0]], [padded[n] for n in below[1:]]):
        notes.append(f"Row {below[0]} was skipped as a second header.")
        first_row = below[0] + 1
    return Header(padded[line], first_row, notes, has_row_names, as_written)


def _is_numbers(row: list[str], width: int) -> bool:
    return len(row) == width and all(looks_numeric(cell) for cell in row if cell)


def no_rows(where: str) -> UserError:
    return UserError(f"{where}: there are no data rows. Check that the export finished.")


def _with_every_name(
    rows: RowsByNumber, width: int, where: str, spec: Dataset
) -> tuple[RowsByNumber, bool]:
    """R writes no name over its row names, and some exports end only data rows in a separator."""
    numbers = list(rows)
    start = next(place for place, number in enumerate(numbers) if len(rows[number]) == width)
    line, full = numbers[start - 1], [row for row in rows.values() if len(row) == width]
    names = rows[line]
    is_one_short = start and len(names) == width - 1 > 1 and not names[0].startswith(("sep=", "#"))
    if not is_one_short or spec.header is False:
        return rows, False
    if has_target(full[0], spec) or (len(full) > 1 and _has_words_over_numbers(full[0], full[1:])):
        return rows, False
    if not any(row[-1] for row in full):
        return rows | {line: [*names, ""]}, False
    first = [row[0] for row in full]
    are_row_names = (
        len(set(first)) == len(first)
        and not any(re.fullmatch(r"-?\d*[.,]\d{2,}", cell) for cell in first)
        and not re.search(r"(^|_)(id|no|name|index)$", name_key(names[0]))
        and not any(map(looks_numeric, names))
    )
    if not are_row_names:
        raise UserError(
            f"{where}, row {line}: {len(names)} cells over rows of {width}. Name every column."
        )
    return rows | {line: ["row_name", *names]}, True


def _first_line(rows: RowsByNumber, spec: Dataset, where: str) -> tuple[int, bool]:
    """The line at which the table starts, and whether that line holds names."""
    if spec.header is not None and not isinstance(spec.header, bool):
        if spec.header + 1 not in rows:
            raise UserError(f"{where}: header: row {spec.header} (from 0) holds no column names.")
        return spec.header + 1, True
    counts = {number: len(row) - row.count("") for number, row in rows.items()}
    times = Counter(counts.values())
    usual = max(times, key=lambda count: (times[count], count))
    full = [number for number, count in counts.items() if count > usual / 2]
    if spec.header is False:
        return full[0], False
    # Names stand near the top, and looking further would be slow in a wide file.
    with_target = next((number for number in full[:30] if has_target(rows[number], spec)), None)
    if with_target is not None:
        return with_target, True
    first, *rest = (rows[number] for number in full)
    is_no_position = abs(as_position(spec.target) or 0) > len(first) and str(spec.target) in first
    named = _has_words_over_numbers(first, rest) and not _is_data_with_a_slip(first, rest)
    return full[0], bool(spec.header or is_no_position or named or _all_new(first, rest))


def _over_numbers(row: list[str], below: list[list[str]], numeric: bool) -> Iterator[str]:
    """The row's numbers, or its words, that stand over a column of numbers."""
    for place, cell in enumerate(row):
        if not is_blank(cell) and looks_numeric(cell) == numeric:
            column = [other[place] for other in below if not is_blank(other[place])]
            if sum(map(looks_numeric, column)) > 0.8 * len(column):
                yield cell


def _has_words_over_numbers(row: list[str], below: list[list[str]]) -> bool:
    words = _over_numbers(row, below, numeric=False)
    return any(not re.fullmatch(r"[<>≤≥]=? ?[\d.,]+", word) for word in words)


def _is_data_with_a_slip(row: list[str], below: list[list[str]]) -> bool:
    """Whether the row has mostly numbers where the others do, and one of their few values."""
    words, numbers = (list(_over_numbers(row, below, numeric)) for numeric in (False, True))
    return len(numbers) >= len(words) and any(
        cell and cell in column and len(set(column)) <= len(column) // 4
        for cell, *column in zip(row, *below, strict=True)
    )


def _is_second_header(row: list[str], below: list[list[str]]) -> bool:
    if all(re.fullmatch(r"[-–—=: ]*", cell) for cell in row):  # a rule, or units that are none
        return True
    # One word could be a slip in a data row; a heading also fails to repeat any label.
    if any(_over_numbers(row, below, numeric=True)):
        return False
    return _has_words_over_numbers(row, below) and _all_new(row, below)


def _all_new(row: list[str], below: list[list[str]]) -> bool:
    """Whether `row` shares no value with the columns that keep repeating a few."""
    if row == [str(position) for position in range(len(row))]:
        return True
    if any(map(looks_numeric, row)):
        return False
    repeating = [
        cell not in column or not cell
        for cell, *column in zip(row, *below, strict=True)
        if len(set(column)) <= max(2, len(column) // 4)
    ]
    return bool(repeating) and all(repeating)
