"""A scored file's own cells, to be written beside their scores."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.parsing import numerals
from skewbench.data.parsing.cells import is_verbatim
from skewbench.data.parsing.table import Table

_PLAIN_NUMBER = r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?"  # not 007, nor a card's 16 digits


def given_cells(table: Table, quantities: Mapping[str, Array], typed: bool) -> pd.DataFrame:
    """`quantities` are the columns that the model read as numbers. Parquet is `typed`."""
    written = table.cells if table.written is None else table.written
    columns = {}
    for (name, cells), (_, column) in zip(table.cells.items(), written.items(), strict=True):
        is_text = column.dtype == "str"
        if typed and is_text and column.str.fullmatch(_PLAIN_NUMBER).all():
            numbers = pd.to_numeric(column.mask(column == ""), dtype_backend="numpy_nullable")
            if _says_the_same(numbers, column, cells, quantities.get(name)):
                column = numbers
        elif not (typed or is_text or column.dtype.kind in "iuf"):
            # Arrow writes no lists to CSV, and formulas are stopped in plain text only.
            column = cells.astype("str") if is_verbatim(cells) else cells
        columns[name] = column.array
    return pd.DataFrame(columns)


def _says_the_same(
    numbers: pd.Series, texts: pd.Series, cells: pd.Series, quantities: Array | None
) -> bool:
    """The code 250.10 is not the number 250.1, and 13.292 may be thirteen thousand."""
    if numbers.dtype.kind != "f":
        return True
    floats = numbers.to_numpy(float, na_value=np.nan)
    if quantities is not None:
        return bool((np.isnan(quantities) | np.isclose(floats, quantities, 1e-12, 0)).all())
    if np.nanmax(np.abs(floats), initial=0) >= 1e13:  # a float would not hold the cents
        return False
    if numerals.has_either_mark(cells).any() and numerals.proven_marks(cells) != {"."}:
        return False
    distinct = [text for text in texts.unique() if text]
    spelled = [np.format_float_positional(float(text), trim="0") for text in distinct]
    comes_back = all(a in (b, f"{b}.0") for a, b in zip(spelled, distinct, strict=True))
    return comes_back and len(set(spelled)) == len(distinct)
