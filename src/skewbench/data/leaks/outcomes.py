"""Columns that are known only with the outcome, and so raise the score under any split."""

from dataclasses import replace
from itertools import islice

import numpy as np

from skewbench.arrays import Array
from skewbench.data.leaks.findings import Finding
from skewbench.data.leaks.follow_up import cut_short, records_the_end
from skewbench.data.leaks.marks import Mark, find_marks
from skewbench.data.leaks.quick_model import Gap, QuickModel, strongest
from skewbench.data.parsing import names
from skewbench.data.parsing.columns import Column
from skewbench.data.parsing.labels import Labels
from skewbench.data.parsing.table import row_codes

# The share of ranking errors that a column must remove (Gap.errors_hidden). It is higher where an
# honest predictor can have the same form, as then only the size of the gain tells them apart.
_LEAST_HIDDEN_BY_FLAGS, _LEAST_HIDDEN_BY_VALUES = 0.04, 0.22
_LEAST_HIDDEN_BY_NAME, _LEAST_HIDDEN_BY_SHAPE = 0.08, 0.3  # of a follow-up time
_MOST_FOLLOW_UPS = 5  # as each takes several fits
_MOST_STATUSES = 20  # values of a column that may be a status, with other columns derived from it


def find_outcomes(
    suspects: list[Column],
    marks: dict[str, Mark],
    honest: list[Column],
    labels: Labels,
    groups: Array | None,
) -> list[Finding]:
    """Each is measured beside the `honest` columns alone, as one leak can stand in for another."""
    marked = [column for column in suspects if column.name in marks]
    if groups is not None:
        marked = [column for column in marked if _marks_many_groups(column, labels, groups)]
    flags = {c.name: marks[c.name].evidence for c in marked if marks[c.name].is_flag}
    values = {c.name: marks[c.name].evidence for c in marked if c.name not in flags}
    for status in (column for column in marked if 2 < column.distinct <= _MOST_STATUSES):
        for part in (c for c in suspects if c.name not in marks and _is_part(c, status)):
            evidence = flags if status.name in flags else values
            evidence[part.name] = f"repeats a part of {status.name!r}"
    rest = [c for c in suspects if c.name not in flags and c.name not in values]
    sets = [(flags, _LEAST_HIDDEN_BY_FLAGS), (values, _LEAST_HIDDEN_BY_VALUES)]
    sets = [each for each in [*sets, *_follow_ups(rest, labels)] if each[0]]
    if not sets:
        return []

    model = QuickModel(labels.y, groups)
    found: dict[str, str] = {}
    others = [c for c in honest if not any(c.name in evidence for evidence, _ in sets)]
    folds = model.folds(model.groups)
    safe = model.score(others, folds)
    for evidence, least in sets:
        added = strongest([column for column in suspects if column.name in evidence], labels.y)
        gap = Gap(model.score([*others, *added], folds), safe)
        if gap.errors_hidden >= least or gap.leaves_no_error:
            more = len(evidence) - 1
            measured = gap.describe(f"with it and {more:,} more" if more else "with it", "without")
            found |= {name: f"{said}. {measured}" for name, said in evidence.items()}
    return [Finding(c.name, "outcome", "drop", found[c.name]) for c in suspects if c.name in found]


def _follow_ups(suspects: list[Column], labels: Labels) -> list[tuple[dict[str, str], float]]:
    """Each follow-up time with the flags that tell how it ended, and what they must hide."""
    times = ((column, cut_short(column, labels)) for column in suspects)
    found = []
    for time, evidence in islice((pair for pair in times if pair[1]), _MOST_FOLLOW_UPS):
        ends = {c.name: said for c in suspects if (said := records_the_end(c, time, labels.y))}
        least = _LEAST_HIDDEN_BY_NAME if names.is_follow_up(time.name) else _LEAST_HIDDEN_BY_SHAPE
        found.append(({time.name: evidence} | ends, least))
    return found


def _marks_many_groups(column: Column, labels: Labels, groups: Array) -> bool:
    """The height of one often sick person marks many rows, but is one piece of evidence."""
    once = np.unique(row_codes([groups, labels.y]), return_index=True)[1]
    column, labels = replace(column, values=column.values[once]), replace(labels, y=labels.y[once])
    return bool(find_marks([column], labels))


def _is_part(column: Column, status: Column) -> bool:
    """Whether the column is a function of the status, as its dummy variables are."""
    return bool(row_codes([status.values, column.values]).max() == row_codes([status.values]).max())
