"""How a column was read, kept so that new data is read in the same way."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.parsing import numerals
from skewbench.data.parsing.cells import (
    BLANKS,
    BLANKS_AMONG_NUMBERS,
    Distinct,
    find_levels,
    is_verbatim,
    level_codes,
    text_or_floats,
    without_sentinels,
)
from skewbench.data.parsing.dates import date_parts, read_date
from skewbench.errors import UserError

_LARGEST = 1e38  # the models work in 32-bit floats


@dataclass(frozen=True)
class Reading:
    """All that decided a column's values. `Reading(**json.loads(json.dumps(asdict(r)))) == r`."""

    name: str
    kind: Literal["numeric", "date", "categorical"]
    levels: tuple[str, ...] = ()  # in the order of their codes
    missing: tuple[str, ...] = ()  # the study's own words and numbers for "missing"
    case_matters: bool = False
    verbatim: bool = False  # the file declared the levels, so `NA` can be one
    decimal: str | None = None
    thousands: bool = False  # the other mark groups thousands
    unit: str = ""
    seconds: bool = False  # the cells are times of day or durations
    day_first: bool | None = None
    first_year: int = 1940  # two-digit years stand for the hundred from this one
    date_format: str = ""  # as `strptime` takes it, where the file declared one
    # These only tell whether new rows are written as the study's were. No fit sees them.
    between: str = ""  # what stood between day and month in 01/02/2024
    currency: str = ""
    whole: bool = False
    size: float = 10.0  # roughly, of a usual number; the default is for models that lack it

    def __post_init__(self) -> None:
        object.__setattr__(self, "levels", tuple(self.levels))
        object.__setattr__(self, "missing", tuple(self.missing))

    def distinct(self, cells: pd.Series) -> Distinct:
        if self.kind != "categorical":
            return Distinct.of(cells, self.missing, BLANKS | BLANKS_AMONG_NUMBERS)
        declared = {level.lower() for level in self.levels if self.verbatim}
        return Distinct.of(cells, self.missing, BLANKS - declared)

    def values(self, texts: list[str]) -> Array:
        """Each text's value, from that text alone. NaN where it cannot be read."""
        if self.kind == "categorical":
            return np.array(level_codes(texts, self.levels, self.case_matters), dtype=float)
        return np.array([self._value(text) for text in texts], dtype=float)

    def is_far_below(self, numbers: Array, factor: float = 100) -> bool:
        """Whether these numbers are as a rule that many times smaller than the study's."""
        return 0 < usual_size(numbers) * factor < self.size

    def checked_rows(self, found: Distinct, values: Array, where: str, advice: str) -> Array:
        """Each row's value, given each distinct text's. An unreadable text is refused."""
        if (unread := np.isnan(values)).any():
            place = int(unread.argmax())
            fault = self._fault(found.texts[place], advice)
            raise UserError(f"{where}, {found.first(place)} {fault}")
        if self.kind != "numeric":
            return found.spread(values)
        for place, text in enumerate(found.texts if self.currency else ()):
            if numerals.currency_of(text) not in ("", self.currency):
                raise UserError(
                    f"{where}, {found.first(place)} is in another currency than the column's "
                    f"{self.currency}. Convert the amounts to one currency."
                )
        return self.checked_numbers(found.spread(values), found.rows, where)

    def checked_numbers(self, numbers: Array, rows: pd.Index, where: str) -> Array:
        numbers = without_sentinels(numbers, self.missing)
        if (infinite := np.abs(numbers) > _LARGEST).any():
            raise UserError(
                f"{where}, row {rows[infinite.argmax()]}: the value is infinite, or too large for "
                "the models. Empty that cell, or list the column under drop."
            )
        return numbers

    def _fault(self, text: str, advice: str) -> str:
        if self.kind == "numeric":
            if numerals.EITHER_MARK.fullmatch(numerals.bare(text, self.unit)):
                return (
                    "has a mark that could be for decimals or for thousands. "
                    "Set decimal: ',' or decimal: '.', or write the number without thousands."
                )
            if self.unit and numerals.unit_of(text):
                return f"has another unit than the column's {self.unit!r}. Convert it to that unit."
            return f"is not a number, but the column holds numbers. {advice}"
        parts = date_parts(text)
        if parts and parts.between and self.day_first is None:
            return "could be day first or month first. Write dates as 2024-01-31."
        if parts and parts.between:
            return f"is no date with the {'day' if self.day_first else 'month'} first. {advice}"
        return f"is not a date, but the column holds dates. {advice}"

    def _value(self, text: str) -> float:
        if self.kind == "date":
            return read_date(text, self.day_first, self.first_year, self.date_format)
        if self.seconds and ":" in text:
            return numerals.read_seconds(text)
        return numerals.read_number(numerals.bare(text, self.unit), self.decimal, self.thousands)


def usual_size(numbers: Array) -> float:
    """The median size to one digit, leaving out zeros."""
    sizes = np.abs(numbers[np.abs(numbers) > 0])
    return float(f"{np.median(sizes[:: len(sizes) // 10_000 + 1]):.0e}") if len(sizes) else 0.0


def read_again(cells: pd.Series, reading: Reading, where: str) -> Array:
    """A table's or a DataFrame's column as floats: numbers, days since 1970, or level codes.

    Missing cells are NaN, and a level never seen is `len(reading.levels)`. Each value follows from
    its own cell and the reading alone.
    """
    where = f"{where}, column {reading.name!r}"
    if reading.kind == "numeric" and pd.api.types.infer_dtype(cells) == "boolean":
        cells = cells.astype("boolean").astype(float)
    cells = text_or_floats(cells)
    if reading.kind == "numeric":
        if cells.dtype.kind == "f":
            return reading.checked_numbers(cells.to_numpy(), cells.index, where)
        if (plain := numerals.plain_numbers(cells, reading.decimal or ".")) is not None:
            return reading.checked_numbers(plain, cells.index, where)
    found = reading.distinct(cells)
    return reading.checked_rows(found, reading.values(found.texts), where, "Mend or empty it.")


def read_levels(cells: pd.Series, reading: Reading) -> tuple[Array, Reading, int]:
    """The codes, the reading with its levels filled in, and how many spellings were merged."""
    verbatim = is_verbatim(cells)
    found = Distinct.of(cells, reading.missing, {""} if verbatim else BLANKS)
    levels, case_matters, merged = find_levels(found, verbatim)
    reading = replace(reading, levels=tuple(levels), case_matters=case_matters, verbatim=verbatim)
    return found.spread(reading.values(found.texts)), reading, merged
