"""Columns that mix numbers with text: measurements with units or slips, or else levels."""

import re
from collections import Counter

import numpy as np

from skewbench.arrays import Array
from skewbench.data.parsing import numerals
from skewbench.data.parsing.cells import Distinct, are_answers
from skewbench.data.parsing.dates import date_parts
from skewbench.data.parsing.readings import Reading
from skewbench.errors import UserError

_LETTERED_CODE = re.compile(r"(?!(USD|EUR|GBP|CHF|Rs?)\b|(USD|EUR|GBP|CHF|Rs?)\d)[A-Z].*\d.*")
_MEASUREMENT = re.compile(r"[\d.,]+( [^\W\d]\S{0,11}|[a-z]{2,3})")  # not a seat such as 12A
_END_OF_SCALE = re.compile(r"[<>≤≥]=? ?\d+|\d+ ?\+|\d*\D*more")


def shared_unit(texts: list[str]) -> str:
    texts = [text for text in texts if text != "0" and not numerals.LIMIT.fullmatch(text)]
    units = Counter(map(numerals.unit_of, texts))
    unit, count = units.most_common(1)[0] if units else ("", 0)
    if count < units.total() and (count <= 20 or count < 0.8 * units.total()):
        return ""
    # Beside 12%, a bare 0.12 may be in another unit.
    bare = [text for text in texts if numerals.looks_numeric(text) and not numerals.unit_of(text)]
    return "" if bare else unit


def refuse_mixed_units(found: Distinct, where: str) -> None:
    """Kilograms beside pounds are no levels, and only the user can convert them."""
    texts = [text for text in found.texts if text != "0"]
    if len(texts) <= 50 or not all(map(_MEASUREMENT.fullmatch, texts)):
        return
    units = [numerals.unit_of(text) for text in texts]
    if 1 < len(set(units)) <= 3:
        other = next(text for text, unit in zip(texts, units, strict=True) if unit != units[0])
        raise UserError(
            f"{where}, {found.first(found.texts.index(other))} has another unit than {texts[0]!r}. "
            "Write them all in one unit, or list the column under categorical or drop."
        )


def why_levels(found: Distinct, values: Array, at_limit: Array, reading: Reading) -> str | None:
    """A note if the column holds levels, or None if it holds numbers, perhaps with slips."""
    texts = found.texts
    # A number whose mark is in doubt is a number all the same.
    is_stray = np.isnan(values)
    for place in np.flatnonzero(is_stray):
        bare = numerals.bare(texts[place], reading.unit)
        is_stray[place] = not numerals.EITHER_MARK.fullmatch(bare)
    strays = [texts[place] for place in np.flatnonzero(is_stray)]
    exact = values[~is_stray & ~at_limit]
    if not strays and not at_limit.any():
        return None
    if not len(exact) or are_answers(texts):
        return ""
    is_short_scale = len(np.unique(exact)) <= 10 and not (exact[np.isfinite(exact)] % 1).any()
    if is_short_scale and all(map(_END_OF_SCALE.fullmatch, strays)):
        return "A scale with an open end."
    # A slip is rare. Grades K, 1, 2 and 3 are all common.
    if is_short_scale and found.counts[is_stray].min() >= max(10, 0.05 * found.counts.sum()):
        return f"A scale with words in it, such as {strays[0][:40]!r}."
    if is_short_scale and _numbers_are_placeholders(strays, exact, found.counts[is_stray].sum()):
        return f"Words, such as {strays[0][:40]!r}, so its few numbers are levels too."
    codes = [text for text in strays if _LETTERED_CODE.fullmatch(text)]
    is_lettered = len(codes) >= 0.9 * len(strays) and found.counts[is_stray].sum() > 1
    if is_lettered and not (exact < 0).any():
        return f"Codes, as some have letters, such as {codes[0][:40]!r}."
    # Many numbers beside a few words are measurements, however often the words stand.
    is_measured = len(exact) > 20 and len(strays) <= 3
    if found.share(is_stray) >= 0.5 and not is_measured:
        return f"Mostly text, such as {strays[0][:40]!r}, so its numbers are levels too."
    return None


def _numbers_are_placeholders(strays: list[str], exact: Array, stray_rows: int) -> bool:
    """Thirty brands and a 0 for "none" are no numbers with thirty slips, however common the 0."""
    are_measured = sum(text[0].isdigit() for text in strays) > 20  # as durations beside a 0 are
    if are_measured or np.isnan(exact).any() or any(map(date_parts, strays)):
        return False
    numbers = len(np.unique(exact))
    return numbers == 1 or (len(strays) >= numbers and stray_rows >= 10)
