"""Running every check on the columns that the study has not decided.

A column's form only makes it a candidate. A quick model then measures what it does to the score.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.leaks.clocks import Clock
from skewbench.data.leaks.drift import clock_candidates, find_drift
from skewbench.data.leaks.entities import find_entities, key_candidates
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
    columns = [column for column in columns if column.kind in _INSPECTED_KINDS]
    originals = _originals(columns, labels.y)
    columns = [replace(column, values=column.values[originals]) for column in columns]
    y = labels.y[originals]
    kept = {table.find(name, "keep") for name in spec.keep}
    suspects = [c for c in columns if c.kind not in ("group", "time") and c.name not in kept]
    features = [column for column in columns if column.kind in FEATURE_KINDS]
    groups = next((group_codes(c.values) for c in columns if c.kind == "group"), None)

    # A column that gives the label away would hide every other leak, so those are set aside first.
    marks = find_marks([c for c in features if c.name not in kept], y, labels.names)
    timed = {c.name for c in features if c.name not in kept and cut_short(c, y, labels.names)}
    honest = strongest([c for c in features if c.name not in marks and c.name not in timed], y)

    findings: list[Finding] = []
    if spec.group is not False:
        candidates = [
            each
            for each in key_candidates(suspects, y)
            if each.form >= _least_form(each.column.name in marks, each.column.name in timed)
        ]
        findings = find_entities(candidates, honest, y, groups)
        chosen = {finding.column for finding in findings if finding.key == "group"}
        groups = next((group_codes(c.values) for c in columns if c.name in chosen), groups)
    keys = {finding.column for finding in findings}
    honest, suspects = ([c for c in each if c.name not in keys] for each in (honest, suspects))

    if spec.time is None and not spec.test_path and spec.split.by is None:
        # A burst of the rare class looks like a leak in the column that tells the time.
        clocks = [
            (column, clock)
            for column, clock in clock_candidates(suspects, columns, y)
            if clock == Clock.CALENDAR
            or (
                column.name not in timed
                and (column.name not in marks or shapes.is_sorted(column.values))
            )
        ]
        findings += find_drift(clocks, honest, y, groups)
    settled = {finding.column for finding in findings}
    undecided = [c for c in suspects if c.kind in FEATURE_KINDS and c.name not in settled]
    honest = [column for column in honest if column.name not in settled]
    return findings + find_outcomes(undecided, marks, honest, y, labels.names, groups)


def _least_form(is_marked: bool, is_cut_short: bool) -> Form:
    """How much a column must look like a key, if it also looks like an outcome."""
    if is_cut_short:  # numbers do where all the cases come first
        return Form.SERIAL if is_marked else Form.KEY
    return Form.NUMBER if is_marked else Form.CATEGORY  # a few such codes are a status


def _originals(columns: list[Column], y: Array) -> Array | slice:
    """The rows but for copies, which agree in everything and so would pass for evidence."""
    values = [*(column.values for column in columns if column.kind != "identifier"), y]
    copies = find_copies(values, keep_together=True)
    if not copies.kept_together:
        return slice(None)
    return np.asarray(~pd.Series(copies.units).duplicated())
