"""`skewbench predict`: an exported model on a new data file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.cells import is_verbatim
from skewbench.data.formats import read_file
from skewbench.data.frames import read_rows
from skewbench.data.prepared import Layout
from skewbench.data.table import FileToScore, Table
from skewbench.errors import UserError, suggest
from skewbench.study.load import check_study
from skewbench.use.model_file import Description, open_model
from skewbench.use.predictions import scored_columns
from skewbench.use.writing import check_output, write_parts

_KEYS = ("sheet", "header", "separator", "encoding", "decimal", "day_first", "missing")
_PLAIN_NUMBER = r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?"  # not 007, nor a card's 16 digits


def predict_file(
    model: Path, file: Path, output: Path, keys: dict[str, Any], trust: bool
) -> list[str]:
    """Returns what to tell the user. `keys` are dataset keys, such as `sheet`."""
    check_output(output, model, file)
    estimator, about = open_model(model, trust)
    spec = _entry(file, about, keys)
    table, layout = _read(file, about, spec), _as_told(about.layout, spec)
    rows = read_rows(table.cells, layout, table.where, estimator.flags_)
    predictions = estimator.predictions_of_rows(rows)
    added, notes = scored_columns(predictions, layout, estimator.labels_), list(table.notes)
    notes += _surprises(rows, layout, estimator.flags_)
    renamed = {name: f"{name} (input)" for name in added if name in table.cells}
    notes += [f"The file's own column {old!r} is kept as {new!r}." for old, new in renamed.items()]
    given = _as_written(table, typed=output.suffix.lower() == ".parquet")
    write_parts([given.rename(columns=renamed).assign(**added)], output)
    flagged = int((predictions.classes == layout.minority).sum())
    return [
        *notes,
        f"Wrote {output}: {flagged:,} of {len(rows):,} rows ({flagged / len(rows):.1%}) have the "
        f"decision {layout.labels[layout.minority]!r}.",
    ]


def _surprises(rows: Array, layout: Layout, flags: list[int]) -> Iterator[str]:
    for position, (reading, values) in enumerate(zip(layout.readings, rows.T, strict=True)):
        present, known = values[~np.isnan(values)], 2 if position in flags else len(reading.levels)
        if not len(present):
            yield f"The column {reading.name!r} is empty in every row."
        elif known and (new := int((~np.isin(present, range(known))).sum())):
            yield f"Rows with a level of {reading.name!r} that the model never met: {new:,}."


def _entry(file: Path, about: Description, keys: dict[str, Any]) -> FileToScore:
    if unused := sorted(keys.keys() - set(_KEYS)):
        raise UserError(f"--set: {unused[0]} says nothing about a new file. {suggest('', _KEYS)}")
    origin, first = about.origin, about.layout.readings[0].name
    # A new file need not have the labels, so a feature's name marks the header and the sheet.
    entry = {"name": "new", "path": str(file), "target": first, "encoding": origin.encoding} | keys
    spec = check_study({"name": "new", "datasets": [entry]}, "--set").datasets[0]
    return FileToScore.model_construct(**dict(spec))


def _read(file: Path, about: Description, spec: FileToScore) -> Table:
    if not file.is_file():
        raise UserError(f"{file}: there is no such file.")
    origin, first = about.origin, about.layout.readings[0].name
    table = read_file(file, str(file), spec)
    if not table.named:
        unlabelled = [name for name in origin.file_columns if name != origin.target]
        for names in (origin.file_columns, unlabelled):
            if len(names) == table.cells.shape[1] and first.startswith("column_"):
                table.cells = table.cells.set_axis(names, axis=1)
                break
    return table


def _as_told(layout: Layout, spec: FileToScore) -> Layout:
    """What the user says about this file's numbers, dates and gaps overrules the study's."""
    told: dict[str, Any] = {"decimal": spec.decimal, "thousands": True} if spec.decimal else {}
    if spec.day_first is not None:
        told["day_first"] = spec.day_first
    readings = [
        replace(each, missing=(*each.missing, *spec.missing), **told) for each in layout.readings
    ]
    return replace(layout, readings=readings)


def _as_written(table: Table, typed: bool) -> pd.DataFrame:
    """The file's own cells. For Parquet, a column of text that is plainly numbers is numbers."""
    written = table.cells if table.written is None else table.written
    columns = {}
    for (name, cells), (_, column) in zip(table.cells.items(), written.items(), strict=True):
        is_text = column.dtype == "str"
        if typed and is_text and column.str.fullmatch(_PLAIN_NUMBER).all():
            column = pd.to_numeric(column.mask(column == ""), dtype_backend="numpy_nullable")
        elif not (typed or is_text or column.dtype.kind in "iuf"):
            # Arrow writes no lists to CSV, and formulas are stopped in plain text only.
            column = cells.astype("str") if is_verbatim(cells) else cells
        columns[name] = column.array
    return pd.DataFrame(columns)
