"""`skewbench predict`: an exported model on a new data file."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skewbench.api.models.model_file import Description, open_model
from skewbench.api.predictions import class_score_names, scored_columns
from skewbench.api.writing import check_output, write_parts
from skewbench.arrays import Array
from skewbench.data.frames import find_columns, read_rows
from skewbench.data.parsing import numerals
from skewbench.data.parsing.cells import is_verbatim
from skewbench.data.parsing.table import FileToScore, Table, name_key
from skewbench.data.prepared import Layout
from skewbench.data.readers.formats import read_file
from skewbench.errors import UserError, suggest
from skewbench.study.load import check_study

_KEYS = ("sheet", "header", "separator", "encoding", "decimal", "day_first", "missing")
_PLAIN_NUMBER = r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?"  # not 007, nor a card's 16 digits


def predict_file(
    model: Path, file: Path, output: Path, keys: dict[str, Any], trust: bool
) -> list[str]:
    """Returns what to tell the user. `keys` are dataset keys, such as `sheet`."""
    check_output(output, model, file)
    estimator, about = open_model(model, trust)
    spec = _entry(file, about, keys)
    table, layout = _read(file, about, spec), about.layout
    inputs = _without_earlier_scores(table.cells, about)
    rows = read_rows(inputs, layout, table.where, estimator.flags_, spec)
    predictions = estimator.predictions_of_rows(rows)
    added, notes = scored_columns(predictions, layout, estimator.labels_), list(table.notes)
    notes += _surprises(rows, layout, estimator.flags_)
    renamed = {name: _free_name(name, table.cells) for name in added if name in table.cells}
    notes += [f"The file's own column {old!r} is kept as {new!r}." for old, new in renamed.items()]
    read = zip(find_columns(inputs, layout, table.where), layout.readings, rows.T, strict=True)
    quantities = {name: values for name, reading, values in read if reading.kind == "numeric"}
    given = _given_cells(table, quantities, typed=output.suffix.lower() == ".parquet")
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
    entry = {"name": "new", "path": str(file), "target": first} | keys
    spec = check_study({"name": "new", "datasets": [entry]}, "--set").datasets[0]
    return FileToScore.model_construct(**dict(spec), study_encoding=origin.encoding)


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


def _free_name(name: str, cells: pd.DataFrame) -> str:
    names = (f"{name} (input{f' {n}' if n > 1 else ''})" for n in count(1))
    return next(each for each in names if each not in cells)


def _without_earlier_scores(cells: pd.DataFrame, about: Description) -> pd.DataFrame:
    """The columns as they were before any scoring, as the model may read one named `score`."""
    studied = set(map(name_key, about.origin.file_columns))
    for name in ("score", "decision", *class_score_names(about.layout.labels)):
        kept = f"{name} (input)"
        if name_key(name) in studied and name_key(kept) not in studied and kept in cells:
            cells = cells.assign(**{name: cells[kept]})
        earlier = [each for each in cells if each == name or each.startswith(f"{name} (input")]
        cells = cells.drop(columns=[each for each in earlier if name_key(each) not in studied])
    return cells


def _given_cells(table: Table, quantities: Mapping[str, Array], typed: bool) -> pd.DataFrame:
    """The file's own. The model read the `quantities` as numbers. Parquet is `typed`."""
    written = table.cells if table.written is None else table.written
    columns = {}
    for (name, cells), (_, column) in zip(table.cells.items(), written.items(), strict=True):
        is_text = column.dtype == "str"
        if typed and is_text and column.str.fullmatch(_PLAIN_NUMBER).all():
            numbers = pd.to_numeric(column.mask(column == ""), dtype_backend="numpy_nullable")
            if _says_the_same(numbers, column, cells, quantities.get(name)):
                column = numbers
        elif not (typed or is_text or column.dtype.kind in "iuf"):
            # Arrow writes no lists to CSV, and formulas are stopped in plain text only.
            column = cells.astype("str") if is_verbatim(cells) else cells
        columns[name] = column.array
    return pd.DataFrame(columns)


def _says_the_same(
    numbers: pd.Series, texts: pd.Series, cells: pd.Series, quantities: Array | None
) -> bool:
    """The code 250.10 is not the number 250.1, and 13.292 may be thirteen thousand."""
    if numbers.dtype.kind != "f":
        return True
    floats = numbers.to_numpy(float, na_value=np.nan)
    if quantities is not None:
        return bool((np.isnan(quantities) | np.isclose(floats, quantities, 1e-12, 0)).all())
    if np.nanmax(np.abs(floats), initial=0) >= 1e13:  # a float would not hold the cents
        return False
    if numerals.has_either_mark(cells).any() and numerals.proven_marks(cells) != {"."}:
        return False
    distinct = [text for text in texts.unique() if text]
    spelled = [np.format_float_positional(float(text), trim="0") for text in distinct]
    comes_back = all(a in (b, f"{b}.0") for a, b in zip(spelled, distinct, strict=True))
    return comes_back and len(set(spelled)) == len(distinct)
