"""Weka's ARFF, and KEEL's dialect of it.

SciPy's reader and liac-arff each refuse parts of the format, such as comments after a row, and
neither takes KEEL. Its quoting is close to a shell's, so `shlex` splits the lines.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from skewbench.data.parsing.cells import BLANKS, Distinct, level_codes
from skewbench.data.parsing.table import Table, check_width, distinct_names, name_key
from skewbench.data.readers.body import text_frame
from skewbench.data.readers.header import Row, no_rows
from skewbench.errors import UserError
from skewbench.study.entries import Dataset

_ATTRIBUTE = re.compile(r"""@attribute\s+('(?:\\.|[^'])*'|"(?:\\.|[^"])*"|[^\s{]+)\s*(.*)""", re.I)
_NEEDS_LEXER = re.compile(r"""['"%]""")
_WEIGHT = re.compile(r"[,\s}]\s*\{\s*[\d.eE+-]+\s*\}\s*(%.*)?$")
_JAVA_PART = re.compile(r"'([^']*)'|([A-Za-z])\2*")  # quoted text, or a run of one letter
_JAVA_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "EEE": "%a"}
_JAVA_LETTERS = {"y": "%Y", "M": "%m", "d": "%d", "H": "%H", "h": "%I", "m": "%M", "s": "%S"}
_JAVA_LETTERS |= {"S": "%f", "a": "%p", "Z": "%z", "X": "%z", "z": "%Z", "D": "%j", "E": "%a"}


@dataclass(frozen=True)
class Attribute:
    name: str
    levels: list[str] | None = None
    date_format: str | None = None


def is_arff(text: str) -> bool:
    return bool(re.search(r"^[ \t]*@attribute\s", text[:100_000], re.IGNORECASE | re.MULTILINE))


def read_arff(text: str, where: str, spec: Dataset) -> Table:
    numbered = enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    attributes, listed = _read_declarations(lines, where)
    check_width(len(attributes), where, spec)
    names = distinct_names([attribute.name for attribute in attributes])
    cells = text_frame(_rows(lines, attributes, where), len(names)).set_axis(names, axis=1)
    if cells.empty:
        raise no_rows(where)
    table = Table(cells, where, decimal_marks={"."})
    for name, attribute in zip(names, attributes, strict=True):
        if attribute.levels is not None:
            cells[name] = _as_declared(cells[name], attribute.levels, spec, where)
            table.declared.add(name)
        if attribute.date_format is not None:
            table.date_formats[name] = attribute.date_format
        if name_key(name) in listed.get("@output", ()):
            table.left_out[name] = "The file lists it under @outputs."
        elif "@input" in listed and name_key(name) not in listed["@input"]:
            table.left_out[name] = "The file does not list it under @inputs."
    return table


def _split(line: str, where: str, separators: str = ", \t") -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace, lexer.whitespace_split = separators, True
    lexer.commenters, lexer.escapedquotes = "%", "'\""
    try:
        return list(lexer)
    except ValueError:
        raise UserError(f"{where}: a quote is not closed. Mend the row.") from None


def _read_declarations(
    lines: Iterator[tuple[int, str]], where: str
) -> tuple[list[Attribute], dict[str, set[str]]]:
    """The attributes, and the names that KEEL lists under @inputs and @outputs."""
    attributes: list[Attribute] = []
    listed: dict[str, set[str]] = {}
    for number, line in lines:
        keyword, here = re.split(r"[\s%]", line)[0].lower(), f"{where}, row {number}"
        if keyword == "@data":
            return attributes, listed
        if keyword in ("@input", "@inputs", "@output", "@outputs"):
            listed[keyword.removesuffix("s")] = set(map(name_key, _split(line, here)[1:]))
        elif found := _ATTRIBUTE.match(line):
            name = _split(found[1], here)[0] if found[1][0] in "'\"" else found[1]
            attributes.append(_attribute(name, found[2], here))
    raise UserError(f"{where}: there is no @data line. Check that the file is complete.")


def _attribute(name: str, kind: str, where: str) -> Attribute:
    if kind.startswith("{"):
        inside = re.split(r"\}\s*(?:%.*)?$", kind[1:])[0]
        if _NEEDS_LEXER.search(inside) or "," not in inside:
            return Attribute(name, levels=_split(inside, where))
        return Attribute(name, levels=[level.strip() for level in inside.split(",")])
    word, *rest = _split(kind, where, " \t") or [""]
    if word.lower() == "relational":
        raise UserError(f"{where}: {name!r} is relational. Give a table with one value a cell.")
    if word.lower() == "date":
        return Attribute(name, date_format=_JAVA_PART.sub(_field, " ".join(rest)))
    return Attribute(name)


def _field(found: re.Match[str]) -> str:
    """A part of a Java date format, as `strptime` writes it."""
    if found[2] is None:
        return found[1]
    return _JAVA_FIELDS.get(found[0]) or _JAVA_LETTERS.get(found[2], found[0])


def _rows(
    lines: Iterator[tuple[int, str]], attributes: list[Attribute], where: str
) -> Iterator[Row]:
    # A sparse row leaves out zeros, and a nominal attribute's zero is its first level.
    zeros = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
    for number, line in lines:
        here = f"{where}, row {number}"
        if "{" in line and _WEIGHT.search(line):
            raise UserError(f"{here}: row weights, in braces, are not supported. Remove them.")
        if line.startswith("{"):
            row = _sparse_row(line, zeros, here)
        elif _NEEDS_LEXER.search(line):
            row = _split(line, here)
        elif line.count(",") == len(zeros) - 1:
            row = list(map(str.strip, line.split(",")))
        else:
            row = line.replace(",", " ").split()
        if len(row) != len(zeros):
            raise UserError(
                f"{here}: {len(row)} value(s) for {len(zeros)} attributes. Mend the row."
            )
        yield number, row


def _sparse_row(line: str, zeros: list[str], where: str) -> list[str]:
    tokens, row = _split(line, where, ", \t{}"), zeros.copy()
    places = tokens[::2]
    if len(tokens) % 2 or not all(place.isdecimal() and int(place) < len(row) for place in places):
        raise UserError(f"{where}: a sparse row must hold pairs of a position and a value.")
    for place, value in zip(places, tokens[1::2], strict=True):
        row[int(place)] = value
    return row


def _as_declared(cells: pd.Series, levels: list[str], spec: Dataset, where: str) -> pd.Series:
    """The cells in their declared spelling, as categories so that `NA` and case are kept."""
    levels = [level for level in dict.fromkeys(levels) if level not in ("", "?")]
    found = Distinct.of(cells, spec.missing, BLANKS - {level.lower() for level in levels})
    codes = level_codes(found.texts, levels, case_matters=False)
    if len(levels) in codes:
        raise UserError(
            f"{where}, column {cells.name!r}, {found.first(codes.index(len(levels)))} is not among "
            "the values that its @attribute line declares. Mend it, or list it under missing."
        )
    places = pd.Series(found.spread(codes), cells.index).fillna(len(levels)).astype(int)
    return pd.Series(pd.Categorical.from_codes(places, [*levels, ""]), cells.index)
