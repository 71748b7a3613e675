"""Marking the columns that are no features: empty, constant, or an identifier."""

from collections.abc import Container
from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.columns import FEATURE_KINDS, Column, words
from skewbench.data.shapes import is_long_code, is_whole
from skewbench.data.table import row_codes

_ID_WORDS = {"id", "uuid", "guid", "key", "no", "nr", "num", "number", "index", "unnamed", "ref"}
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
        note = "One value or a blank."
        return replace(column, kind="categorical", note=note)
    if kept or column.stated or column.kind == "date" or len(present) < _ENOUGH_TO_TELL:
        return column
    is_identifier = distinct > 0.95 * len(present)
    if column.kind == "numeric":
        named = bool(_ID_WORDS & {*words(column.name)[-1:]})
        counts_rows = np.ptp(present) < 1.5 * distinct
        is_identifier = is_identifier and is_whole(present)
        is_identifier = is_identifier and (counts_rows or named or is_long_code(present, digits=7))
    if is_identifier:
        note = "Nearly every row has its own value. To use it, list it under keep."
        return replace(column, kind="identifier", note=note)
    return column
