"""Running every check on the columns that the study has not decided."""

from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.columns import FEATURE_KINDS, Column
from skewbench.data.labels import Labels
from skewbench.data.leaks.drift import find_drift
from skewbench.data.leaks.entities import find_entities
from skewbench.data.leaks.findings import Finding
from skewbench.data.leaks.follow_up import cut_short
from skewbench.data.leaks.outcomes import find_outcomes
from skewbench.data.roles import as_times
from skewbench.data.shapes import is_sorted
from skewbench.data.table import Table, row_codes
from skewbench.data.units import find_copies, group_codes
from skewbench.study.entries import Dataset

_INSPECTED_KINDS = (*FEATURE_KINDS, "identifier", "group", "time")


def find_leaks(table: Table, spec: Dataset, columns: list[Column], labels: Labels) -> list[Finding]:
    columns = [column for column in columns if column.kind in _INSPECTED_KINDS]
    originals = _originals(columns, labels.y)
    columns = [replace(column, values=column.values[originals]) for column in columns]
    y = labels.y[originals]
    kept = {table.find(name, "keep") for name in spec.keep}
    suspects = [c for c in columns if c.kind not in ("group", "time") and c.name not in kept]

    entities = []
    if spec.group is not False:
        entities = find_entities(suspects, columns, y)
    keys = {finding.column: finding.key for finding in entities}
    suspects = [column for column in suspects if column.name not in keys]

    features = [column for column in suspects if column.kind in FEATURE_KINDS]
    grouped = [c.values for c in columns if c.kind == "group" or keys.get(c.name) == "group"]
    groups = group_codes(grouped[0]) if grouped else None
    outcomes = find_outcomes(features, y, labels.names)
    if groups is not None:
        by_name = {column.name: column for column in features}
        outcomes = [f for f in outcomes if not _is_trait(by_name[f.column], y, labels, groups)]
    if spec.time is not None or spec.test_path or spec.split.by is not None:
        return [*entities, *outcomes]

    # A burst of the rare class looks like a leak in the column that orders the file.
    leaking = {finding.column for finding in outcomes}
    clocks = [
        replace(column, values=times)
        for column in suspects
        if (column.name not in leaking or is_sorted(column.values))
        and not cut_short(column, y, labels.names)
        and (times := as_times(column)) is not None
    ]
    honest = [c for c in columns if c.name not in leaking and c.name not in keys]
    drift = find_drift(clocks, honest, y, groups)
    timed = {finding.column for finding in drift}
    return [*entities, *drift, *(finding for finding in outcomes if finding.column not in timed)]


def _is_trait(column: Column, y: Array, labels: Labels, groups: Array) -> bool:
    """Whether a measurement marks a class only as the height of one often sick person does."""
    persons = groups.max() + 1
    if np.isnan(column.values).any() or not persons / 2 < column.distinct <= persons:
        return False
    if row_codes([groups, column.values]).max() + 1 > persons:
        return False
    once = np.unique(row_codes([groups, y]), return_index=True)[1]
    return not find_outcomes([replace(column, values=column.values[once])], y[once], labels.names)


def _originals(columns: list[Column], y: Array) -> Array | slice:
    """The rows but for copies, which agree in everything and so would pass for evidence."""
    values = [*(column.values for column in columns if column.kind != "identifier"), y]
    copies = find_copies(values, keep_together=True)
    if not copies.kept_together:
        return slice(None)
    return np.asarray(~pd.Series(copies.units).duplicated())
