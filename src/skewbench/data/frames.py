"""Rows and labels that a caller holds in memory, to numbers and back."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skewbench.arrays import Array
from skewbench.data.cells import are_answers, level_codes, text_or_floats, typed_texts
from skewbench.data.columns import FEATURE_KINDS, ColumnReader
from skewbench.data.dates import date_parts, find_day_order
from skewbench.data.extras import read_amounts
from skewbench.data.labels import read_labels
from skewbench.data.numerals import looks_numeric
from skewbench.data.prepare import layout_of
from skewbench.data.prepared import Layout
from skewbench.data.readings import Reading, read_again
from skewbench.data.roles import as_times
from skewbench.data.screening import screen
from skewbench.data.table import distinct_names, from_frame, name_key
from skewbench.errors import UserError
from skewbench.study.entries import Dataset

_DEFAULTS = Dataset(name="X", path="X", target=0)


def as_frame(X: Any) -> pd.DataFrame:
    """An array's columns are named x0, x1 and so on."""
    if not isinstance(X, pd.DataFrame):
        X = X.toarray() if sparse.issparse(X) else X
        X = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X).infer_objects()
    return X.set_axis(distinct_names([f"x{n}" if isinstance(n, int) else n for n in X]), axis=1)


def infer_layout(frame: pd.DataFrame, y: pd.Series) -> Layout:
    table = from_frame(frame, "X")
    columns = screen(ColumnReader(table, _DEFAULTS).read_all(list(table.cells)), len(frame))
    labels = read_labels(from_frame(y.to_frame("y"), "y").cells["y"], _DEFAULTS, "y")
    features = [column for column in columns if column.kind in FEATURE_KINDS]
    return layout_of(features, labels.names, labels.minority, _DEFAULTS, inspect=True)


def read_rows(
    frame: pd.DataFrame, layout: Layout, where: str = "X", flags: Collection[int] = ()
) -> Array:
    """The layout's columns, found by name, as the study read them. All faults are told at once.

    `flags` are the positions of the numeric columns that held only 0 and 1.
    """
    by_key = {name_key(name): name for name in frame.columns}
    names = [r.name if r.name in frame else by_key.get(name_key(r.name)) for r in layout.readings]
    if absent := [r.name for r, name in zip(layout.readings, names, strict=True) if name is None]:
        raise UserError(
            f"{where}: the model needs {'this column' if len(absent) == 1 else 'these columns'}: "
            f"{', '.join(map(repr, absent[:25]))}{', ...' if len(absent) > 25 else '.'}"
        )
    rows, faults = np.empty((len(frame), len(names)), order="F"), []
    for position, (name, reading) in enumerate(zip(names, layout.readings, strict=True)):
        try:
            rows[:, position] = _read_column(frame[name], reading, where, position in flags)
            _refuse_fractions(frame[name], rows[:, position], reading, where)
            _refuse_retyped(frame[name], rows[:, position], reading, where)
        except UserError as error:
            faults.append(str(error))
    if faults:
        raise UserError("\n".join(faults))
    return rows


def _read_column(cells: pd.Series, reading: Reading, where: str, is_flag: bool) -> Array:
    """Also in a spelling that the training rows did not have, where its meaning is certain."""
    try:
        return read_again(cells, reading, where)
    except UserError:
        found = reading.distinct(text_or_floats(cells))
        if is_flag and are_answers(found.texts):
            return found.spread(level_codes(found.texts, ["0", "1"], case_matters=False))
        if reading.kind != "date" or reading.day_first is not None:
            raise
    parts = [date_parts(text) for text in found.texts]
    day_first = find_day_order(found, parts, f"{where}, column {reading.name!r}")
    return read_again(cells, replace(reading, day_first=day_first), where)


def _refuse_fractions(cells: pd.Series, values: Array, reading: Reading, where: str) -> None:
    """A spreadsheet holds 25% as 0.25, where the text 25% was read as 25."""
    if reading.unit != "%" or (np.abs(values) > 1).any() or not (values % 1 > 0).any():
        return
    if not cells.astype("str").str.contains("%").any():
        raise UserError(
            f"{where}, column {reading.name!r}: the model learned from percentages, and these "
            "could be fractions. Write them with %, as in 25%."
        )


def _refuse_retyped(cells: pd.Series, codes: Array, reading: Reading, where: str) -> None:
    """New levels are normal. Only numbers in place of words, or the reverse, is another coding."""
    present = ~np.isnan(codes)
    if not reading.levels or not present.any() or (codes[present] < len(reading.levels)).any():
        return
    known, given = (
        {looks_numeric(str(text)) for text in texts}
        for texts in (reading.levels, cells[present].unique())
    )
    if known.isdisjoint(given):
        kind = "numbers" if True in given else "words"
        raise UserError(
            f"{where}, column {reading.name!r}: it holds {kind}, "
            f"and none of the levels that the model knows, such as {reading.levels[0]!r}. Code it "
            "as in the training data."
        )


def read_roles(
    frame: pd.DataFrame, group: str | None, time: str | None, costs: list[str]
) -> tuple[Array | None, Array | None, dict[str, Array]]:
    """The groups and the times, where the frame has those columns, and what costs name."""
    keys = {name_key(name) for name in (group, time, *costs) if name}
    table = from_frame(frame[[name for name in frame if name_key(name) in keys]], "X")
    reader = ColumnReader(table, _DEFAULTS)
    return (
        reader.categories(group).values if group and group in frame else None,
        as_times(reader.read(time)) if time and time in frame else None,
        {name: read_amounts(reader, name) for name in costs},
    )


def class_numbers(y: pd.Series, layout: Layout) -> Array:
    labels = layout.labels
    codes = read_again(y, Reading("y", "categorical", tuple(labels), verbatim=True), "y")
    if _is_against_the_rest(labels):
        codes[codes == 2] = 0
    if (unknown := ~(codes < len(labels))).any():
        raise UserError(f"y: {y.iloc[unknown.argmax()]!r} is none of the labels {labels}.")
    return codes.astype(np.int64)


def _is_against_the_rest(labels: list[str]) -> bool:
    return labels[0] == f"not {labels[1]}"


def typed_labels(layout: Layout, y: pd.Series | None = None) -> Array:
    """The labels as `y` has them, or else as pandas would read them from a file."""
    labels = layout.labels
    if y is not None and y.nunique() == len(labels) and not _is_against_the_rest(labels):
        own = pd.Series(y.groupby(class_numbers(y, layout)).first().tolist())
        is_plain = pd.api.types.infer_dtype(own) in ("string", "integer", "floating", "boolean")
        if is_plain and len(own) == len(labels):
            return own.to_numpy()
    return typed_texts(labels)
