"""Deciding what each column is."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data import cells as read
from skewbench.data.table import Table
from skewbench.errors import UserError
from skewbench.study.schema import Dataset

FEATURE_KINDS = ("numeric", "date", "categorical")
LEFT_OUT_KINDS = ("dropped", "empty", "constant", "identifier")
_PEOPLE = "patient|subject|customer|client|user|member|person|account|participant"


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    values: Array = field(default_factory=lambda: np.empty(0))
    note: str = ""
    stated: bool = False  # the study or the file gave the kind

    @property
    def distinct(self) -> int:
        return len(pd.unique(self.values[~np.isnan(self.values)]))


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def names_people(name: str) -> bool:
    return bool(re.fullmatch(f"({_PEOPLE})(id|no|nr|nbr|num|number|key)?", "".join(words(name))))


class ColumnReader:
    def __init__(self, table: Table, spec: Dataset) -> None:
        self.table, self.spec = table, spec
        self.categorical = {table.find(name, "categorical") for name in spec.categorical}
        self.numeric = {table.find(name, "numeric") for name in spec.numeric}
        marks = {mark for _, cells in table.cells.items() for mark in read.decimal_marks(cells)}
        self.decimal = spec.decimal or (marks.pop() if len(marks) == 1 else None)

    def cells(self, name: str) -> pd.Series:
        cells = read.plain_numbers(self.table.cells[name], self.decimal)
        return read.without_blanks(cells, self.spec.missing)

    def categories(self, name: str, note: str = "", stated: bool = False) -> Column:
        codes, _, merged = read.read_levels(self.cells(name))
        note += f" {merged} spelling(s) merged." * bool(merged)
        return Column(name, "categorical", codes, note.strip(), stated)

    def read_all(self, names: list[str]) -> list[Column]:
        return [self.read(name) for name in names]

    def read(self, name: str) -> Column:
        declared = name in self.table.declared and name not in self.numeric
        if name in self.categorical or declared:
            return self.categories(name, stated=True)
        cells, where = self.cells(name), f"{self.table.where}, column {name!r}"
        if (days := read.read_dates(cells, self.spec.day_first, where)) is not None:
            return Column(name, "date", days.to_numpy(), "Used as days since 1970.")
        stated = name in self.numeric
        if not stated and _is_code(name, cells):
            return self.categories(name, "A code, not a quantity.")
        numbers, strays = read.read_numbers(cells, self.decimal, where)
        if len(strays):
            is_scale = numbers.nunique() <= 10 and (numbers.dropna() % 1 == 0).all()
            is_scale = is_scale and strays.str.fullmatch(r"[<>≤≥]=? ?\d+|\d+ ?\+|[^\d]*more").all()
            if not stated and (is_scale or len(strays) >= numbers.count()):
                return self.categories(name)
            raise UserError(
                f"{where}, row {strays.index[0]}: {strays.iloc[0][:40]!r} is not a number, but "
                "other cells there are. Mend it, or list it under missing, or list the column "
                "under categorical or drop."
            )
        if (infinite := np.isinf(numbers) | (numbers.abs() > 1e38)).any():
            raise UserError(
                f"{where}, row {infinite.idxmax()}: the value is infinite, or too large for the "
                "models. Empty that cell, or list the column under drop."
            )
        return Column(name, "numeric", numbers.to_numpy(), stated=stated)


def _is_code(name: str, cells: pd.Series) -> bool:
    parts = words(name)
    if {"zip", "zipcode", "postcode", "postal"} & set(parts):
        return True
    if parts[-1:] == ["id"] or (len(parts) > 1 and names_people(name)):
        if cells.dtype.kind == "f":
            return not (cells % 1 > 0).any()
        return not cells.str.fullmatch(r"-?\d*[.,]\d*[1-9].*").any()
    return cells.dtype.kind != "f" and bool(cells.str.fullmatch(r"0\d{3,}").mean() > 0.05)
