"""Marking the columns that are no features: empty, constant, or an identifier."""

from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.columns import Column, words
from skewbench.data.table import row_codes

_ID_WORDS = {"id", "uuid", "guid", "key", "no", "nr", "num", "number", "index", "unnamed", "ref"}
_ENOUGH_TO_TELL = 20


def screen(columns: list[Column], training_rows: int) -> list[Column]:
    """Copied rows count once, as they copy their identifiers too."""
    basis = [column.values[:training_rows] for column in columns]
    originals = ~pd.Series(row_codes(basis)).duplicated().to_numpy()
    return [
        _screened(column, values[originals]) for column, values in zip(columns, basis, strict=True)
    ]


def _screened(column: Column, values: Array) -> Column:
    present = values[~np.isnan(values)]
    distinct = len(pd.unique(present))
    if not distinct:
        return replace(column, kind="empty", note="")
    if distinct == 1 and len(present) == len(values):
        return replace(column, kind="constant", note="")
    if distinct == 1:
        note = "One value or a blank."
        return replace(column, kind="categorical", note=note)
    if column.stated or column.kind == "date" or len(present) < _ENOUGH_TO_TELL:
        return column
    is_identifier = distinct > 0.95 * len(present)
    if column.kind == "numeric":
        steps = np.diff(present)
        named = bool(_ID_WORDS & {*words(column.name)[-1:]})
        counts_rows = np.ptp(present) < 1.5 * distinct or (named and (steps > 0).all())
        is_identifier &= bool((present % 1 == 0).all() and (counts_rows or named))
    if is_identifier:
        note = f"Nearly every row has its own value. To use it, list it under {column.kind}."
        return replace(column, kind="identifier", note=note)
    return column
