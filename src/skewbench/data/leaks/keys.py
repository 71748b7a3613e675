"""Columns whose form lets them stand for a person, card or machine. entities.py measures them."""

import re
from enum import IntEnum
from functools import cached_property

import numpy as np

from skewbench.data.leaks.clocks import are_births, is_calendar
from skewbench.data.parsing import names, shapes
from skewbench.data.parsing.columns import Column

_BAND = re.compile(r"[<>]|^\W?\d{1,3}\s*(-|–|,|to)\s*\d{1,3}\W?$")  # 18-25
_NUMBERED_WORD = re.compile(r"\d\d?[\W_]+[^\W\d_]{2}")  # 1. Never married
_HASH = re.compile(r"(?=(.*\d){6})[\w-]+")  # 9f86d0813a
_NO_KEYS = (names.is_time, names.is_follow_up, names.is_quantity, names.is_birth)
_FEWEST, _SEVERAL, _MANY = 4, 8, 25  # distinct values: the more, the less like a category
_FEW_ROWS = 30  # of one value, on average; a category has more
_FEWEST_REPEATS, _LEAST_REPEATS = 10, 0.2  # rows whose value has come before: count and share
_NEARLY_ALL = 0.9  # allows for some incomplete units in a panel, or some codes without a digit
_MOST_UNEVEN = 0.2  # Kuiper's distance of a key's rows from an even spread over its values
_SERIAL_DIGITS = 7  # numbers this long are seldom quantities
_AGES_START_BELOW, _AGES_END_BELOW = 100, 120
_MOST_RANGE_A_VALUE = 1.25  # a numbering skips few numbers
_USUAL_VALUE_RATIO = 10  # against the median count: a value such as 0 for none, which keys lack


class Form(IntEnum):
    """From least to most like a key."""

    CATEGORY = 0  # M07 or 1, 2, 3, with many rows each
    NUMBER = 1  # 37, 52, with few rows each; it may be a quantity
    LABEL = 2  # Alice, M07 or 1, 2, 3, with few rows each or with its rows together
    SERIAL = 3  # 4000811792695452; or the file runs 1, 1, 1, 2, 2, 3
    KEY = 4  # patient_id; or the file runs R001, R001, R002, or is a panel


class _Repeats:
    """How a column's values repeat."""

    def __init__(self, column: Column) -> None:
        self.present = column.values[~np.isnan(column.values)]
        self.values, self.sizes = np.unique(self.present, return_counts=True)
        levels = column.reading.levels if column.reading else ()
        self.texts = levels[:: 1 + len(levels) // 200]  # a sample is enough
        # The effective number of values (inverse Simpson index): near 1 if one fills the column.
        self.count = self.sizes.sum() ** 2 / max(self.sizes @ self.sizes, 1)

    @property
    def are_frequent(self) -> bool:
        return len(self.values) <= (1 - _LEAST_REPEATS) * len(self.present)

    @property
    def have_few_rows(self) -> bool:
        return self.count >= _MANY and len(self.present) <= _FEW_ROWS * len(self.values)

    @cached_property
    def in_blocks(self) -> bool:
        return self.count >= _MANY and shapes.is_in_blocks(self.present)

    @property
    def is_a_panel(self) -> bool:
        """Whether each unit has one block of the same length, such as a row for each year."""
        if self.count < _SEVERAL or np.bincount(self.sizes).max() < _NEARLY_ALL * len(self.sizes):
            return False
        is_named_or_numbered = bool(self.texts) or shapes.is_sorted(self.present)
        return is_named_or_numbered and shapes.is_in_blocks(self.present)

    @property
    def pile_up(self) -> bool:
        """A quantity has most rows in one part of its range. A key has about as many everywhere."""
        evenly = np.arange(1, len(self.sizes) + 1) / len(self.sizes)
        return bool(np.ptp(np.cumsum(self.sizes) / self.sizes.sum() - evenly) > _MOST_UNEVEN)


def form_of(column: Column) -> Form | None:
    """None for a quantity, a time, a named category, or values that hardly repeat."""
    if not shapes.is_whole(column.values) and column.kind != "date":
        return None
    found, name = _Repeats(column), column.name
    if found.count < _FEWEST or len(found.present) - len(found.values) < _FEWEST_REPEATS:
        return None
    if column.kind == "date":
        return Form.NUMBER if are_births(column) and found.are_frequent else None
    if names.is_person(name) and (found.texts or names.is_numbering(name) or not found.pile_up):
        is_sure = found.count >= (_SEVERAL if names.is_numbering(name) else _MANY)
        if found.is_a_panel or (is_sure and found.are_frequent):
            return Form.KEY
        return Form.SERIAL if is_sure else Form.LABEL if found.count >= _SEVERAL else Form.CATEGORY
    if not found.are_frequent or is_calendar(column) or any(says(name) for says in _NO_KEYS):
        return None
    if found.is_a_panel:
        return Form.KEY
    if names.is_category(name):
        return None
    return _form_of_text(found) if found.texts else _form_of_numbers(found, name)


def _form_of_text(found: _Repeats) -> Form | None:
    is_label = found.have_few_rows or found.in_blocks
    if not _are_codes(found.texts):
        return Form.LABEL if is_label else None
    if found.have_few_rows and found.in_blocks:
        return Form.KEY
    if found.count >= _SEVERAL and all(map(_HASH.fullmatch, found.texts)):
        return Form.SERIAL
    return Form.LABEL if is_label else Form.CATEGORY


def _form_of_numbers(found: _Repeats, name: str) -> Form | None:
    values = found.values
    if found.count < _SEVERAL or found.pile_up:
        return None
    first, last = values[0], values[-1]
    is_long = first >= 10 ** (_SERIAL_DIGITS - 1)
    has_one_length = is_long and len(f"{first:.0f}") == len(f"{last:.0f}")
    if shapes.is_long_code(values, _SERIAL_DIGITS) or (has_one_length and (values % 10).any()):
        return Form.SERIAL
    starts_low = 1 < first < _AGES_START_BELOW  # a numbering starts at 0, 1 or a high number
    may_be_ages = starts_low and last < _AGES_END_BELOW
    if found.in_blocks and shapes.is_sorted(found.present) and not may_be_ages:
        return Form.KEY if found.have_few_rows and names.is_numbering(name) else Form.SERIAL
    is_label = found.have_few_rows or found.in_blocks
    if not starts_low and np.ptp(values) < _MOST_RANGE_A_VALUE * len(values):
        return Form.LABEL if is_label else Form.CATEGORY
    has_a_usual_value = found.sizes.max() > _USUAL_VALUE_RATIO * np.median(found.sizes)
    return Form.NUMBER if is_label and not has_a_usual_value else None


def _are_codes(texts: tuple[str, ...]) -> bool:
    is_a_scale = any(map(_BAND.search, texts)) or all(map(_NUMBERED_WORD.match, texts))
    if is_a_scale or all(len(text) == 1 for text in texts):
        return False
    return bool(np.mean([any(map(str.isdigit, text)) for text in texts]) >= _NEARLY_ALL)
