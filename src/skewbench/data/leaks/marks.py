"""Values that mark all of a rare class, or part of it. outcomes.py measures their columns."""

from dataclasses import dataclass

import numpy as np

from skewbench.arrays import Array
from skewbench.data.leaks.ranges import cut_off_tail, narrow_range
from skewbench.data.leaks.tally import ENOUGH_ROWS, ValueCounts, auc_alone, tally_sides
from skewbench.data.parsing.columns import Column
from skewbench.data.parsing.labels import Labels

_NEAR_PERFECT_AUC = 0.99  # honest columns seldom reach it alone
_SAMPLED_ROWS_A_CLASS = 5_000  # for a quick first pass
# A column that a class never has: the least share of others with a value, and the class's rate
# as a share of theirs.
_OFTEN_FILLED, _HARDLY_FILLED = 0.3, 0.02
_MOST_LEVELS = 4  # a number with more values is a scale, whose ends may honestly be pure
_NEARLY_ALL = 0.9  # of the class
_FEWEST_FLAGGED = 3  # rows, for a flag to count at all
# Bonferroni-adjusted p-values of holding hits alone: for a level, and for a flag among columns.
_LEVEL_SIGNIFICANCE, _FLAG_SIGNIFICANCE = 0.01, 0.05


@dataclass(frozen=True)
class Mark:
    evidence: str
    # A field that is filled in or set for the class alone is seldom honest. A telling value or
    # range of an ordinary measurement often is.
    is_flag: bool


def find_marks(columns: list[Column], labels: Labels) -> dict[str, Mark]:
    y, sides = labels.y, _rare_sides(labels.y, labels.names)
    # A sample of each class clears most columns. What it suspects is judged on all rows.
    rng = np.random.default_rng(0)
    shuffled = (rng.permutation(np.flatnonzero(y == c)) for c in range(len(labels.names)))
    sample = np.concatenate([rows[:_SAMPLED_ROWS_A_CLASS] for rows in shuffled])
    sampled_sides = {label: side[sample] for label, side in sides.items()}
    evidence: dict[str, Mark] = {}
    flags: dict[str, list[Column]] = {label: [] for label in sides}
    for column in columns:
        tallies = tally_sides(column.values[sample], sampled_sides)
        said = _mark(column, tallies)
        if len(sample) < len(y) and (said or any(map(_pure_flag, tallies))):
            tallies = tally_sides(column.values, sides)
            said = _mark(column, tallies)
        if said:
            evidence[column.name] = said
        for tally in filter(_pure_flag, tallies):
            flags[tally.label].append(column)
    for label, flagged in flags.items():
        together = _flags_together(flagged, sides[label], label, len(columns))
        evidence = {name: Mark(said, is_flag=True) for name, said in together.items()} | evidence
    return evidence


def _rare_sides(y: Array, names: list[str]) -> dict[str, Array]:
    """The rows of each class but the largest and, if they are a minority, of all of those."""
    largest = int(np.bincount(y).argmax())
    sides = {repr(name): y == code for code, name in enumerate(names) if code != largest}
    if len(sides) > 1 and (y == largest).mean() > 0.5:
        sides[f"classes other than {names[largest]!r}"] = y != largest
    return sides


def _mark(column: Column, tallies: list[ValueCounts]) -> Mark | None:
    if not len(tallies[0].values):
        return None
    for tally in tallies:
        if said := _filled_in(tally) or _other_than_usual(tally, column):
            return Mark(said, is_flag=True)
    said = _telling_values(column, tallies)
    return Mark(said, is_flag=False) if said else None


def _telling_values(column: Column, tallies: list[ValueCounts]) -> str:
    ordered = column.kind != "categorical"
    for tally in tallies:
        if said := _marked_values(tally, column):
            return said
    # Among many classes, one is often easy to tell apart; a leak tells them all.
    if all(auc_alone(tally, ordered) >= _NEAR_PERFECT_AUC for tally in tallies):
        score = min(auc_alone(tally, ordered) for tally in tallies)
        return f"alone predicts the label almost perfectly (ROC AUC {score:.3f})"
    if not ordered:
        return ""
    if len(tallies) == 1:
        return narrow_range(tallies[0], two_classes=True) or cut_off_tail(tallies[0])
    return next(filter(None, (narrow_range(tally, two_classes=False) for tally in tallies)), "")


def _filled_in(tally: ValueCounts) -> str:
    for mark, counts in (("has a value", tally.filled), ("is blank", tally.blank)):
        if tally.gives_away(*counts) or tally.nearly_separates(*counts):
            return tally.describe(mark, *counts)
    # The mirror image: a follow-up that only those without the outcome can have.
    inside, outside = tally.rates(*tally.filled)
    is_expected = outside >= _OFTEN_FILLED and outside * tally.class_rows >= ENOUGH_ROWS
    if is_expected and inside <= _HARDLY_FILLED * outside:
        return tally.describe("has a value", *tally.filled)
    return ""


def _other_than_usual(tally: ValueCounts, column: Column) -> str:
    if not tally.gives_away(*_unusual(tally)):
        return ""
    usual = _shown(column, tally.values[tally.others.argmax()])
    return tally.describe(f"is other than {usual}", *_unusual(tally))


def _marked_values(tally: ValueCounts, column: Column) -> str:
    hits, rows, ordered = tally.hits, tally.rows, column.kind != "categorical"
    for at in np.flatnonzero(hits >= tally.fewest_hits).tolist():
        is_scale = ordered and len(rows) > _MOST_LEVELS
        if is_scale and tally.is_common_beside(at, at + 1, ENOUGH_ROWS):
            continue
        holds_the_class = is_scale and hits[at] >= _NEARLY_ALL * tally.class_rows
        if tally.gives_away(hits[at], rows[at]) or (
            holds_the_class and tally.nearly_separates(hits[at], rows[at])
        ):
            return tally.describe(f"is {_shown(column, tally.values[at])}", hits[at], rows[at])
    if not ordered:
        # Several levels, such as reasons for a refund, may each hold a small part.
        pure = (hits == rows) & (tally.prevalence**hits * len(rows) < _LEVEL_SIGNIFICANCE)
        if tally.gives_away(count := int(hits[pure].sum()), count):
            return tally.describe(f"has one of {pure.sum():,} particular values", count, count)
    return ""


def _shown(column: Column, value: float) -> str:
    if column.reading and column.reading.kind == "categorical":
        return repr(column.reading.levels[int(value)][:40])
    return str(np.datetime64(int(value), "D")) if column.kind == "date" else f"{value:.10g}"


def _unusual(tally: ValueCounts) -> tuple[int, int]:
    """The hits and rows that are filled in, with another value than most other rows have."""
    usual = tally.others.argmax()
    return int(tally.hits.sum() - tally.hits[usual]), int(tally.rows.sum() - tally.rows[usual])


def _flag(tally: ValueCounts) -> tuple[int, int]:
    mostly_blank = tally.blank[1] > tally.all_rows / 2
    return tally.filled if mostly_blank else _unusual(tally)


def _pure_flag(tally: ValueCounts) -> bool:
    """Whether the column leaves its usual state in this class alone."""
    hits, rows = _flag(tally) if len(tally.values) else (0, 0)
    return hits == rows >= _FEWEST_FLAGGED


def _flags_together(flags: list[Column], side: Array, label: str, tried: int) -> dict[str, str]:
    """Flags too rare to judge one by one, such as a column for each cause of failure."""
    evidence, marked = {}, np.zeros(len(side), dtype=bool)
    for column in flags:
        (tally,) = tally_sides(column.values, {label: side})
        hits, rows = _flag(tally)
        if side.mean() ** hits * tried > _FLAG_SIGNIFICANCE:
            continue
        is_set = ~np.isnan(column.values)
        if is_set.sum() > rows:
            is_set &= column.values != tally.values[tally.others.argmax()]
        marked |= is_set
        evidence[column.name] = tally.describe("is set", hits, rows)
    count = int(marked.sum())
    return evidence if evidence and tally.gives_away(count, count) else {}
