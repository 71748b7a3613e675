"""Running every check on the columns that the study has not decided.

A column's form only makes it a candidate. A quick model then measures what it does to the score.
"""

from collections.abc import Container
from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.leaks.clocks import Clock
from skewbench.data.leaks.drift import clock_candidates, find_drift
from skewbench.data.leaks.entities import Candidate, find_entities, key_candidates
from skewbench.data.leaks.findings import Finding
from skewbench.data.leaks.follow_up import cut_short
from skewbench.data.leaks.keys import Form
from skewbench.data.leaks.marks import find_marks
from skewbench.data.leaks.outcomes import find_outcomes
from skewbench.data.leaks.quick_model import strongest
from skewbench.data.parsing import shapes
from skewbench.data.parsing.columns import FEATURE_KINDS, Column
from skewbench.data.parsing.labels import Labels
from skewbench.data.parsing.table import Table
from skewbench.data.splits.units import find_copies, group_codes
from skewbench.study.entries import Dataset

_INSPECTED_KINDS = (*FEATURE_KINDS, "identifier", "group", "time")


def find_leaks(table: Table, spec: Dataset, columns: list[Column], labels: Labels) -> list[Finding]:
    """Entities, then time, then outcomes. Each check leaves out what earlier ones have found."""
    columns, y = _without_copies([c for c in columns if c.kind in _INSPECTED_KINDS], labels.y)
    labels = replace(labels, y=y)
    kept = {table.find(name, "keep") for name in spec.keep}
    suspects = [c for c in columns if c.kind not in ("group", "time") and c.name not in kept]
    groups = next((group_codes(c.values) for c in columns if c.kind == "group"), None)

    # A column that gives the label away would hide every other leak, so those are set aside first.
    marks = find_marks(_features(suspects), labels)
    follow_ups = {c.name for c in _features(suspects) if cut_short(c, labels)}
    set_aside = marks.keys() | follow_ups
    honest = strongest([c for c in _features(columns) if c.name not in set_aside], y)

    findings: list[Finding] = []
    if spec.group is not False:
        keys = [c for c in key_candidates(suspects, y) if _may_be_a_key(c, marks, follow_ups)]
        findings = find_entities(keys, honest, y, groups)
        chosen = {finding.column for finding in findings if finding.key == "group"}
        groups = next((group_codes(c.values) for c in columns if c.name in chosen), groups)
    if spec.time is None and not spec.test_path and spec.split.by is None:
        clocks = clock_candidates(_unsettled(suspects, findings), columns, y)
        clocks = [pair for pair in clocks if _may_be_the_time(*pair, marks, follow_ups)]
        findings += find_drift(clocks, _unsettled(honest, findings), y, groups)
    suspects, honest = _unsettled(_features(suspects), findings), _unsettled(honest, findings)
    return findings + find_outcomes(suspects, marks, honest, labels, groups)


def _features(columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.kind in FEATURE_KINDS]


def _unsettled(columns: list[Column], findings: list[Finding]) -> list[Column]:
    settled = {finding.column for finding in findings}
    return [column for column in columns if column.name not in settled]


def _may_be_a_key(key: Candidate, marks: Container[str], follow_ups: Container[str]) -> bool:
    """A column that also looks like an outcome must look all the more like a key."""
    is_marked = key.column.name in marks
    if key.column.name in follow_ups:  # as an id does, in a file that lists the cases first
        return key.form >= (Form.SERIAL if is_marked else Form.KEY)
    return key.form > Form.CATEGORY or not is_marked  # a few codes that mark a class are a status


def _may_be_the_time(
    column: Column, clock: Clock, marks: Container[str], follow_ups: Container[str]
) -> bool:
    """A burst of the rare class makes the time look like an outcome, so a sure time stays in."""
    if clock == Clock.CALENDAR:
        return True
    name = column.name
    return name not in follow_ups and (name not in marks or shapes.is_sorted(column.values))


def _without_copies(columns: list[Column], y: Array) -> tuple[list[Column], Array]:
    """Duplicate rows agree in everything, and would pass for independent evidence."""
    values = [*(column.values for column in columns if column.kind != "identifier"), y]
    copies = find_copies(values, keep_together=True)
    if not copies.kept_together:
        return columns, y
    first = np.asarray(~pd.Series(copies.units).duplicated())
    return [replace(column, values=column.values[first]) for column in columns], y[first]
