"""Dates as people write them, to days since 1970. Nothing here depends on today's date."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.data.parsing.cells import Distinct
from skewbench.data.parsing.numerals import any_contains
from skewbench.errors import UserError

_EPOCH, _DAY = datetime(1970, 1, 1, tzinfo=UTC), timedelta(days=1)
_LATEST_SHORT_YEAR = 2039
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:letters]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for letters in (3, 4, 9)
}
_YEAR, _NAME = r"(?P<year>\d{4}|\d\d)", r"(?P<month>[a-z]{3,9})\.?"
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{form}")
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[a-z]{3})[-/.](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)(?P<between>[-/.])(?P<month>\d\d?)[-/.]{_YEAR}",
        rf"{_ORDINAL}[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[-/ ]{_ORDINAL},?[-/ ]{_YEAR}",
        rf"{_NAME}(?:[-/]|,? (?=\d{{4}})| ?'){_YEAR}",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d|[a-z]{3})",
        r"(?P<month>\d\d?)[-/](?P<year>(?:19|20)\d\d)",
    )
]
_WITH_CLOCK = re.compile(r"(.+?\d)(?:,? +|[T:])(\d\d?:\d\d.*|\d\d? ?[AaPp][Mm]|\d\d\.\d\d\.\d\d)")
_YEAR_LAST = re.compile(r"([A-Za-z ]+\d\d?) (\d\d:\d\d.*) (\d{4})")  # Wed Oct 10 20:19:24 UTC 2018
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "BST": 1}
_ISO = re.compile(r"\d{4}-\d\d-\d\d")


class DateParts(NamedTuple):
    year: str
    month: int
    day: int | None  # None where only the month is given
    between: str  # the separator of 01/02/2024, whose `day` and `month` may be the other way round


def _split(text: str) -> tuple[str, str]:
    if found := _YEAR_LAST.fullmatch(text):
        return f"{found[1]} {found[3]}", found[2]
    found = _WITH_CLOCK.fullmatch(text)
    return (found[1], found[2]) if found else (text, "")


@lru_cache(maxsize=2**16)
def _parts(day: str) -> DateParts | None:
    day = " ".join(day.lower().split())
    for form in _FORMS:
        if found := form.fullmatch(day):
            named = found.groupdict()
            month = int(named["month"]) if named["month"].isdigit() else _MONTHS.get(named["month"])
            if month is not None:
                number = int(named["day"]) if "day" in named else None
                return DateParts(named["year"], month, number, named.get("between", ""))
    return None


def may_hold_dates(cells: pd.Series) -> bool:
    return any_contains(cells, r"\d\.\d+\.\d|\d[-/][\dA-Za-z]|[A-Za-z]{3}\W*\d")


def may_hold_either_order(cells: pd.Series) -> bool:
    return any_contains(cells, r"^\D*\d\d?[-/.]\d\d?[-/.]\d")  # such as 01/02/2024


def date_parts(text: str) -> DateParts | None:
    return _parts(text[:10] if _ISO.match(text) else _split(text)[0])


@lru_cache(maxsize=2**17)
def _since_midnight(clock: str) -> timedelta:
    if (zone := clock.split()[-1]) in _ZONES:
        clock = f"{clock.removesuffix(zone)}{_ZONES[zone]:+03}:00"
    clock = re.sub(r"^(\d\d)\.(\d\d)\.", r"\1:\2:", clock)
    moment = pd.to_datetime(f"1970-01-01 {clock}", format="mixed", utc=True)
    return moment.to_pydatetime(False) - _EPOCH


def _days(moment: datetime) -> float:
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / _DAY


def full_year(year: int, first_year: int) -> int:
    return first_year + (year - first_year) % 100


def is_possible(parts: DateParts | None) -> bool:
    """Sort codes and version numbers have the look of dates, but not their range."""
    if parts is None:
        return False
    low, high = sorted((parts.month, 1 if parts.day is None else parts.day))
    return 1 <= low <= 12 and high <= 31


def declared_years(texts: list[str], declared: str) -> set[str]:
    years, digits = set(), "%y" if "%y" in declared else "%Y"
    for text in texts:
        with suppress(ValueError):
            years.add(datetime.strptime(text, declared).strftime(digits))
    return years


def read_date(text: str, day_first: bool | None, first_year: int, declared: str = "") -> float:
    """Days since 1970. NaN if the text is no date, or if its day and month cannot be told apart."""
    if declared:
        with suppress(ValueError):
            moment = datetime.strptime(text, declared)
            if "%y" in declared:
                moment = moment.replace(year=full_year(moment.year, first_year))
            return _days(moment)
    if _ISO.match(text):
        with suppress(ValueError):
            return _days(datetime.fromisoformat(text))
    date, clock = _split(text)
    if not (parts := _parts(date)):
        return np.nan
    year, month, day, between = parts
    if between and day is not None:
        if day_first is None and between != "." and day != month and max(day, month) <= 12:
            return np.nan
        if month > 12 if day_first is None else not day_first:
            month, day = day, month
    try:
        full = full_year(int(year), first_year) if len(year) == 2 else int(year)
        moment = datetime(full, month, 1 if day is None else day)
        return _days(moment + _since_midnight(clock) if clock else moment)
    except (ValueError, OverflowError):
        return np.nan


def proven_orders(parts: Iterable[DateParts | None]) -> set[bool]:
    """True if a date such as 25/01/2024 has the day first, and False if one has the month first."""
    return {
        part.month <= 12
        for part in parts
        if part and part.between and is_possible(part) and max(part.day or 0, part.month) > 12
    }


def find_day_order(
    found: Distinct, parts: list[DateParts | None], where: str, trust_dots: bool = True
) -> bool | None:
    """Whether the day comes first in 01/02/2024, or None if no date is written so."""
    open_parts = {place: part for place, part in enumerate(parts) if part and part.between}
    days = sum((part.day or 0) > 12 for part in open_parts.values())
    months = sum(part.month > 12 for part in open_parts.values())
    if days or months:
        return days >= months
    if trust_dots and {part.between for part in open_parts.values()} == {"."}:
        return True
    unclear = next((place for place, part in open_parts.items() if part.day != part.month), None)
    if unclear is None:
        return None
    raise UserError(
        f"{where}, {found.first(unclear)} could be day first or month first. "
        "Set day_first: true or day_first: false."
    )


def find_first_year(years: set[str], where: str) -> int:
    """The first of the hundred years that two digits stand for.

    The years in use are taken as one unbroken run that ends by 2039, and the hundred are centred
    on that run, so that new data may reach past either end.
    """
    short = sorted(int(year) for year in years if len(year) == 2)
    if not short:
        full = [int(year) for year in years if 1900 <= int(year) < 2100] or [2000]
        return max(max(full) - 99, (min(full) + max(full)) // 2 - 49)
    # Each year in use, with the number of unused years that follow it.
    gaps = {year: (later - year - 1) % 100 for year, later in pairwise([*short, short[0]])}
    last = min(short, key=lambda year: (_LATEST_SHORT_YEAR - year) % 100)
    widest, *others = sorted(gaps.values(), reverse=True)
    if gaps[last] < min(10, widest):
        last = max(gaps, key=gaps.__getitem__)
    if gaps[last] < 10 and (widest < 3 or widest < 2 * max(others, default=0)):
        raise UserError(
            f"{where}: its two-digit years span about a hundred, so their century is unclear. "
            "Write the years with four digits, or list the column under drop."
        )
    return _LATEST_SHORT_YEAR - (_LATEST_SHORT_YEAR - last) % 100 + (gaps[last] + 1) // 2 - 99
