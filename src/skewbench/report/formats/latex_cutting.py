"""Cutting a table into pieces that each fit a printed page.

Widths are rough counts of ems. LaTeX shrinks a piece that is still wider than its line, so they
decide only how small the print can get.
"""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from skewbench.report.tabulation import Cell, Heading, Sheet

_WIDTH = 56  # of an A4 page's text, in \footnotesize
_WIDTH_UNCUT = 68  # shrinking a little is better than cutting
_PADDING = 0.9
_LINES = 42  # with a caption, they fill a page
_LINES_OF_RULES = 2
_LETTERS, _MOST_LETTERS = 34, 50  # in a line of a cell; the most where the table has room
_LETTERS_IN_HEADING = 11
_BREAKS = re.compile(r"(\s+|(?<=\w[_-]))")  # names are full of underscores and hyphens


@dataclass(frozen=True, slots=True)
class Text:
    lines: Sequence[str]
    is_bold: bool = False


@dataclass(frozen=True)
class Piece:
    is_text: list[bool]  # for each column
    headings: list[Text]
    rows: list[list[Text]]
    rule_above: int | None  # the first of the rows that sum up the others

    @property
    def height(self) -> int:
        return sum(map(_height, [self.headings, *self.rows])) + _LINES_OF_RULES


def pieces_of(sheet: Sheet) -> list[Piece]:
    """Each piece repeats the headings, and the columns that name the rows."""
    rows, headings, widths = _wrapped_to(sheet, _MOST_LETTERS)
    if sum(widths) > _WIDTH:
        rows, headings, widths = _wrapped_to(sheet, _LETTERS)
    sums_from = len(rows) - len(list(takewhile(lambda line: line.is_marked, sheet.lines[::-1])))
    runs = _row_runs([_height(row) for row in rows], _LINES - _height(headings))
    return [
        Piece(
            [sheet.headings[n].is_text for n in columns],
            [headings[n] for n in columns],
            [[rows[position][n] for n in columns] for position in run],
            run.index(sums_from) if sums_from in run[1:] else None,
        )
        for columns in _column_groups(sheet.headings, widths)
        for run in runs
    ]


def pages_of(sheet: Sheet) -> list[list[Piece]]:
    """Short pieces share a page."""
    pages: list[list[Piece]] = []
    for piece in pieces_of(sheet):
        if pages and sum(each.height for each in (*pages[-1], piece)) <= _LINES:
            pages[-1].append(piece)
        else:
            pages.append([piece])
    return pages


def _wrapped_to(sheet: Sheet, letters: int) -> tuple[list[list[Text]], list[Text], list[float]]:
    """The rows, the headings, and each column's width."""
    rows = [[_text(cell, letters) for cell in line.cells] for line in sheet.lines]
    longest = [
        max((len(line) for row in rows for line in row[n].lines), default=0)
        for n in range(len(sheet.headings))
    ]
    headings = [_heading(*each) for each in zip(sheet.headings, longest, strict=True)]
    widths = [
        _PADDING + 0.5 * max(below, *map(len, heading.lines))
        for below, heading in zip(longest, headings, strict=True)
    ]
    return rows, headings, widths


def _text(cell: Cell, letters: int) -> Text:
    text = cell.text + "".join(f" ({added})" for added in (cell.interval, cell.remark) if added)
    is_short = len(text) <= letters or (cell.interval and not cell.remark)
    return Text([text] if is_short else _wrapped(text, letters), cell.is_bold)


def _heading(heading: Heading, letters_below: int) -> Text:
    longest_word = min(max(map(len, _BREAKS.split(heading.title)), default=0), _LETTERS // 2)
    least = min(_LETTERS_IN_HEADING, 2 * len(heading.title) // 3)
    width = max(letters_below, longest_word, least, 1)
    return Text(_wrapped(heading.title, width) or [""], heading.role == "focus")


def _wrapped(text: str, width: int) -> list[str]:
    wrapper = textwrap.TextWrapper(width)
    wrapper.wordsep_re = _BREAKS
    return wrapper.wrap(text)


def _height(row: Sequence[Text]) -> int:
    return max(len(text.lines) for text in row)


def _row_runs(heights: Sequence[int], room: int) -> list[list[int]]:
    """Of about equal height, so that no row is left alone on a page."""
    each = sum(heights) / max(math.ceil(sum(heights) / max(room, 1)), 1)
    runs: dict[int, list[int]] = {0: []}
    above = 0
    for position, height in enumerate(heights):
        runs.setdefault(int(above / each), []).append(position)
        above += height
    return list(runs.values())


def _column_groups(headings: Sequence[Heading], widths: Sequence[float]) -> list[list[int]]:
    if sum(widths) <= _WIDTH_UNCUT:
        return [list(range(len(widths)))]
    named = 1
    while named < len(widths) - 1 and headings[named].is_text:
        if sum(widths[: named + 1]) > _WIDTH / 2:
            break
        named += 1

    def filled(room: float) -> list[list[int]]:
        groups: list[list[int]] = [[]]
        for n in range(named, len(widths)):
            # A verdict stays beside its difference.
            has_verdict = n + 1 < len(widths) and headings[n + 1].role == "verdict"
            needed = sum(widths[k] for k in groups[-1]) + sum(widths[n : n + 1 + has_verdict])
            if groups[-1] and needed > room and headings[n].role != "verdict":
                groups.append([])
            groups[-1].append(n)
        return groups

    room = _WIDTH - sum(widths[:named])
    while room > 1 and len(filled(room - 1)) == len(filled(room)):
        room -= 1  # evens out the groups
    return [[*range(named), *group] for group in filled(room)]
