"""A test file may write its numbers and dates otherwise than the training file does."""

from contextlib import suppress

import pandas as pd

from skewbench.data.parsing import numerals
from skewbench.data.parsing.columns import ColumnReader
from skewbench.data.parsing.conventions import Conventions
from skewbench.data.parsing.readings import Reading
from skewbench.data.parsing.table import Table
from skewbench.errors import UserError
from skewbench.study.entries import Dataset

_DAY_AND_MONTH = r"^(\d{1,2})([./-])(\d{1,2})(?=\2)"


def in_one_style(training: Table, cells: pd.DataFrame, spec: Dataset) -> list[pd.DataFrame]:
    """The training file's cells and the test file's, rewritten where joining them could mislead."""
    reader, columns = ColumnReader(training, spec), []
    dropped = {training.find(name, "drop") for name in spec.drop}
    for name in (name for name in cells if cells[name].dtype == "str" and name not in dropped):
        with suppress(UserError):  # told when both files are read together
            if (reading := reader.read(name).reading) and reading.kind != "categorical":
                columns.append((cells[name], reading))
    conventions = Conventions(columns, (), spec.decimal, spec.day_first)
    first, second = training.cells.copy(), cells.copy()
    for texts, studied in columns:
        name = studied.name
        if studied.kind == "date" and studied.day_first is None:
            continue  # the training file has no order of its own to clash with
        own = conventions.settle(texts, studied, str(spec.test_path))
        if own.day_first != studied.day_first:
            second[name] = texts.str.replace(
                _DAY_AND_MONTH, lambda d: d[3] + d[2] + d[1], regex=True
            )
        elif own.decimal != studied.decimal or numerals.proven_marks(texts) - {studied.decimal}:
            first[name], second[name] = _plain(first[name], studied), _plain(texts, own)
    return [first, second]


def _plain(cells: pd.Series, reading: Reading) -> pd.Series:
    """1.234 with no mark for thousands, or with a fourth decimal, has only one meaning."""
    if cells.dtype != "str":
        return cells
    decimal = reading.decimal or "."
    rewritten = cells.str.replace(
        r"([.,])(\d{3})",
        lambda found: f"{found[0]}0" if found[1] == decimal else found[2],
        regex=True,
    )
    return cells.mask(numerals.has_either_mark(cells), rewritten)
