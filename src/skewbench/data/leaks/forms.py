"""How a column of repeating values is written, as one sign of whether it is a key."""

import re
from enum import IntEnum

import numpy as np
import pandas as pd

from skewbench.data import shapes
from skewbench.data.columns import Column
from skewbench.data.leaks.clocks import TIME_NAME, are_births
from skewbench.data.roles import PERIOD

_BAND = re.compile(r"[<>]|^\W?\d{1,3}\s*(-|–|,|to)\s*\d{1,3}\W?$")
_NUMBERED_WORD = re.compile(r"\d\d?[\W_]+[^\W\d_]{2}")  # 1. Never married


class Form(IntEnum):
    """How a column's values are written, from least to most like a key."""

    MEASURED = -1  # 171.5, a date of birth
    QUANTITY = 0  # 37, 52
    WORD = 1  # nurse, Alice
    COUNTED = 2  # 1, 2, 3
    CODE = 3  # M07, 104
    OPAQUE = 4  # 4000811792695452, 9f86d081


def form_of(column: Column) -> Form | None:
    """None for numbers that tell the time."""
    reading = column.reading
    if reading and reading.kind == "categorical":
        return _text_form(reading.levels[:: 1 + len(reading.levels) // 200])
    values = np.sort(pd.unique(column.values[~np.isnan(column.values)]))
    if column.kind == "date":
        return Form.MEASURED if are_births(values) else None
    if shapes.is_calendar_number(values) or TIME_NAME.fullmatch(column.name):
        return None
    if not shapes.is_whole(values):
        return Form.MEASURED
    one_length = values[0] >= 1e6 and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}")
    if shapes.is_long_code(values, digits=6) or (one_length and (values % 10).any()):
        return Form.OPAQUE
    if np.ptp(values) < 1.25 * len(values):
        if values[0] in (0, 1):
            return Form.COUNTED
        if values[0] >= 100 and values[0] % 100 <= 1 and not 1900 <= values[0] <= 2001:
            return Form.CODE
    return Form.QUANTITY


def _text_form(texts: tuple[str, ...]) -> Form | None:
    digits = np.array([sum(map(str.isdigit, text)) for text in texts])
    if np.mean(digits > 0) < 0.9 or any(map(_BAND.search, texts)):
        return Form.WORD
    if all(map(_NUMBERED_WORD.match, texts)):
        return Form.WORD
    if all(map(PERIOD.fullmatch, texts)):
        return None
    if np.median(digits) >= 6:
        return Form.OPAQUE
    if all(text.isdecimal() and len(text) <= 2 for text in texts):
        return Form.COUNTED
    return Form.CODE
