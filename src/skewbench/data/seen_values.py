"""The values that a model met in each numeric column, and new ones that lie far from them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from skewbench.arrays import Array
from skewbench.data.prepared import Layout

_ENOUGH_VALUES = 20  # for a range, or for a median to compare with one
_ODD_SHARE = 0.02  # so many far rows are only a long tail, or slips of the finger


class FarValuesWarning(UserWarning):
    """A column's new values lie far outside those that the model was fitted to."""


@dataclass(frozen=True)
class Limits:
    """Rounded outwards to two digits, so that it gives no one's cell away."""

    low: float
    high: float

    @classmethod
    def of(cls, values: Array, tail: float) -> "Limits":
        low, high = (Decimal(str(end)) for end in np.quantile(values, [tail, 1 - tail]))
        return cls(
            float(Context(2, ROUND_FLOOR).plus(low)), float(Context(2, ROUND_CEILING).plus(high))
        )

    def is_far_from(self, values: Array, widths: float, factor: float) -> Array:
        """Outside by so many widths, or, where all values have one sign, `factor` times too small.

        A value within a fifth of an end is never far, so that years and timestamps can move on.
        """
        margin = widths * (self.high - self.low)
        far = values > self.high + max(margin, abs(self.high) / 5)
        far |= values < self.low - max(margin, abs(self.low) / 5)
        if self.low * self.high > 0:
            far |= np.abs(values) * factor < min(abs(self.low), abs(self.high))
        return far


@dataclass(frozen=True)
class SeenValues:
    """Of the values other than 0, which is the same in any units and can fill most of a column."""

    whole: Limits
    usual: Limits  # without the 1% at each end

    def surprise(self, values: Array) -> str | None:
        present, values = int((~np.isnan(values)).sum()), _not_zero(values)
        far = values[self.whole.is_far_from(values, widths=3, factor=10)]
        if len(far) > _ODD_SHARE * present:
            return (
                f"{len(far):,} of {present:,} values, such as {_shown(far[0])}, lie far outside "
                f"what the model met ({_shown(self.whole.low)} to {_shown(self.whole.high)})"
            )
        if len(values) >= _ENOUGH_VALUES:
            middle = np.median(values, keepdims=True)
            if self.usual.is_far_from(middle, widths=0.25, factor=2).item():
                return (
                    f"its typical value, {_shown(middle.item())}, lies far outside what the model "
                    f"usually met ({_shown(self.usual.low)} to {_shown(self.usual.high)})"
                )
        return None


def ranges_of(X: Array, train: Array, layout: Layout, time: str | None) -> dict[str, SeenValues]:
    """By column. Dates and the study's time have none, as they are meant to move on."""
    found = {}
    for position, reading in enumerate(layout.readings):
        if reading.kind == "numeric" and not layout.categorical[position] and reading.name != time:
            values = _not_zero(X[train, position])
            # A flag or a constant has levels, if anything, and no range.
            if len(values) >= _ENOUGH_VALUES and np.ptp(values):
                found[reading.name] = SeenValues(Limits.of(values, 0), Limits.of(values, 0.01))
    return found


def far_values(rows: Array, layout: Layout, ranges: Mapping[str, SeenValues]) -> Iterator[str]:
    for reading, values in zip(layout.readings, rows.T, strict=True):
        if reading.name in ranges and (surprise := ranges[reading.name].surprise(values)):
            yield f"Column {reading.name!r}: {surprise}. Check its units before using the scores."


def _not_zero(values: Array) -> Array:
    return values[np.abs(values) > 0]  # nor missing


def _shown(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
