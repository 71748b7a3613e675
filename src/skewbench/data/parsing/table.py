"""A table as it was found: named columns of cells, not yet interpreted."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from skewbench import limits
from skewbench.arrays import Array
from skewbench.data.parsing.cells import text_or_floats
from skewbench.errors import UserError, suggest
from skewbench.study.entries import Dataset


def name_key(name: object) -> str:
    """`Is Fraud` and `is_fraud` name the same column."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", str(name)).strip().casefold())


def as_position(column: int | str | None) -> int | None:
    return int(str(column)) if re.fullmatch(r"-?[0-9]{1,18}", str(column)) else None


def check_width(columns: int, where: str, spec: Dataset) -> None:
    roles = 3  # the target, the group and the time are no features
    if columns > limits.ENCODED_COLUMNS + len(spec.drop) + roles:
        raise UserError(
            f"{where}: {columns:,} columns are past the limit of {limits.ENCODED_COLUMNS:,}."
        )


class FileToScore(Dataset):
    """A file whose rows are given back, so that every cell must stay as it was written."""

    study_encoding: str | None = None  # for text that does not show its own


@dataclass
class Table:
    # Text, floats, or categories that the file spells out. The index is the row as editors count.
    cells: pd.DataFrame
    where: str
    declared: set[str] = field(default_factory=set)  # categorical by the file's own word
    notes: list[str] = field(default_factory=list)
    named: bool = True
    left_out: dict[str, str] = field(default_factory=dict)  # no features by the file's word: why
    date_formats: dict[str, str] = field(default_factory=dict)  # declared by the file
    decimal_marks: set[str] = field(default_factory=set)  # seen in text that is numbers by now
    places: pd.Series = field(default_factory=pd.Series)  # `positions`, for every row that was read
    written: pd.DataFrame | None = None  # of a FileToScore, where `cells` would change a value

    def __post_init__(self) -> None:
        if self.places.empty:
            self.places = pd.Series(range(len(self.cells)), self.cells.index)

    @property
    def positions(self) -> Array:
        """Each row's 0-based place among its file's data rows, also after rows are left out."""
        return np.asarray(self.places.loc[self.cells.index])

    def find(self, column: int | str, key: str) -> str:
        """Digits in quotes are a name if a column has it, and otherwise a position."""
        if isinstance(column, str) and column in self.cells.columns:
            return column
        names, position = list(self.cells.columns), as_position(column)
        if position is not None and -len(names) <= position < len(names):
            return str(names[position])
        matches = [name for name in names if name_key(name) == name_key(column)]
        if len(matches) == 1:
            return str(matches[0])
        if position is not None:
            hint = f"Positions run from 0 to {len(names) - 1}."
        elif self.named:
            hint = suggest(column, names)
        else:
            hint = "No header was found: give a 0-based position, or set header."
        raise UserError(f"{self.where}: {key}: there is no column {column!r}. {hint}")


def distinct_names(names: Sequence[object]) -> list[str]:
    found: dict[str, None] = {}
    for position, given in enumerate(names):
        name = " ".join(unicodedata.normalize("NFC", str(given)).split()) or f"column_{position}"
        while name in found:
            name = f"{name} ({position})"
        found[name] = None
    return list(found)


def from_frame(frame: pd.DataFrame, where: str) -> Table:
    """A table from typed columns, as Parquet, OpenML and dataset functions give them."""
    names = distinct_names([f"x{n}" if isinstance(n, int) else n for n in frame.columns])
    cells, declared, notes = {}, set(), []
    for name, (_, column) in zip(names, frame.items(), strict=True):
        if isinstance(column.dtype, pd.CategoricalDtype):
            declared.add(name)
        if column.dtype.kind == "m":
            notes.append(f"The durations in {name!r} are used as seconds.")
        cells[name] = text_or_floats(column).array
    table = pd.DataFrame(cells, copy=False)
    table.index = pd.RangeIndex(1, len(frame) + 1)
    return Table(table, where, declared, notes)


def row_codes(columns: Sequence[Array]) -> Array:
    """One number a row, the same for rows that agree in every column."""
    codes = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        values, levels = pd.factorize(column, use_na_sentinel=False)
        codes, distinct = pd.factorize(codes * len(levels) + values)
        if len(distinct) == len(codes):
            break
    return codes
