"""Numbers and lists as the pages print them."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import median

from skewbench.stats.lookup import Lookup
from skewbench.study.metrics import METRICS


@cache
def decimals(results: Lookup, metric: str) -> int:
    """Three, or enough for two digits of a typical small loss."""
    if METRICS[metric].direction > 0 or metric.startswith("calibration"):
        return 3
    means = [row.mean for key in results.methods if (row := results.score(key, metric))]
    return max(3, 1 - math.floor(math.log10(max(median(means or [1]), 1e-6))))


def number(value: float, places: int = 3, signed: bool = False) -> str:
    if math.isnan(value):
        return ""
    return f"{value:{'+' if signed and value else ''}.{places}f}"


def span(low: float, high: float, places: int = 3) -> str:
    return "" if math.isnan(low) else f"{number(low, places)} to {number(high, places)}"


def count(value: float) -> str:
    """A mean of counts."""
    return f"{value:,.1f}".removesuffix(".0")


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value)


def plural(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    if most and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capital(text: str) -> str:
    return text[0].upper() + text[1:]
