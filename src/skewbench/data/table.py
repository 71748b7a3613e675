"""A table as it was found: named columns of cells, not yet interpreted."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.cells import text_or_floats
from skewbench.errors import UserError, suggest


def name_key(name: object) -> str:
    """`Is Fraud` and `is_fraud` name the same column."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", str(name)).strip().casefold())


@dataclass
class Table:
    cells: pd.DataFrame  # text or numbers; the index is the row as the user's editor counts it
    where: str
    declared: set[str] = field(default_factory=set)  # categorical by the file's own word
    notes: list[str] = field(default_factory=list)
    named: bool = True
    date_formats: dict[str, str] = field(default_factory=dict)  # declared by the file
    decimal_marks: set[str] = field(default_factory=set)  # seen in text that is numbers by now
    file_starts: list[int] = field(default_factory=lambda: [0])  # a test file's rows come second

    def __post_init__(self) -> None:
        self._rows_as_read = self.cells.index

    @property
    def positions(self) -> Array:
        """Each row's 0-based place among its file's data rows, also after rows are left out."""
        places = self._rows_as_read.get_indexer(self.cells.index)
        starts = np.array(self.file_starts)
        return places - starts[np.searchsorted(starts, places, side="right") - 1]

    def find(self, column: int | str, key: str) -> str:
        names = list(self.cells.columns)
        if isinstance(column, int) and -len(names) <= column < len(names):
            return str(names[column])
        if str(column) in names:
            return str(column)
        matches = [name for name in names if name_key(name) == name_key(column)]
        if len(matches) == 1:
            return str(matches[0])
        if isinstance(column, int):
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
        cells[name] = text_or_floats(column)
    table = pd.DataFrame(cells)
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
