"""Marking the columns that are no features: empty, constant, or an identifier."""

from collections.abc import Container
from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.parsing import names
from skewbench.data.parsing.columns import FEATURE_KINDS, Column
from skewbench.data.parsing.shapes import is_long_code, is_whole
from skewbench.data.parsing.table import row_codes

_ENOUGH_TO_TELL = 20


def screen(columns: list[Column], training_rows: int, kept: Container[str] = ()) -> list[Column]:
    """Copied rows count once, as they copy their identifiers too."""
    basis = {c.name: c.values[:training_rows] for c in columns if c.kind in FEATURE_KINDS}
    if not basis:
        return columns
    originals = ~pd.Series(row_codes(list(basis.values()))).duplicated().to_numpy()
    return [
        _screened(c, basis[c.name][originals], c.name in kept) if c.name in basis else c
        for c in columns
    ]


def _screened(column: Column, values: Array, kept: bool) -> Column:
    present = values[~np.isnan(values)]
    distinct = len(pd.unique(present))
    if not distinct:
        return replace(column, kind="empty", note="")
    if distinct == 1 and len(present) == len(values):
        return replace(column, kind="constant", note="")
    if distinct == 1:
        return replace(column, kind="categorical", note="One value or a blank.")
    if kept or column.stated or column.kind == "date" or len(present) < _ENOUGH_TO_TELL:
        return column
    is_own = distinct > 0.95 * len(present)
    if is_own and (column.kind != "numeric" or _are_identifiers(column.name, present, distinct)):
        note = "Nearly every row has its own value. To use it, list it under keep."
        return replace(column, kind="identifier", note=note)
    return column


def _are_identifiers(name: str, numbers: Array, distinct: int) -> bool:
    """Amounts too can differ in every row, and in the millions they look like account numbers."""
    if not is_whole(numbers):
        return False
    counts_rows = np.ptp(numbers) < 1.5 * distinct
    if counts_rows or names.may_be_id(name):
        return True
    if names.is_quantity(name):
        return False
    shares_a_prefix = numbers.max() < 1.5 * numbers.min()
    return is_long_code(numbers, 7 if shares_a_prefix or names.is_numbered_thing(name) else 8)
