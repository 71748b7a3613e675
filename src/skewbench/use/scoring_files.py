"""`skewbench predict`: an exported model on a new data file."""

from pathlib import Path
from typing import Any

import pandas as pd

from skewbench.data.formats import read_file
from skewbench.data.frames import read_rows
from skewbench.data.table import Table
from skewbench.errors import UserError
from skewbench.study.load import check_study
from skewbench.use.model_file import Description, open_model
from skewbench.use.predictions import scored_columns
from skewbench.use.writing import check_output, write_parts


def predict_file(
    model: Path, file: Path, output: Path, keys: dict[str, Any], trust: bool
) -> list[str]:
    """Returns what to tell the user. `keys` are dataset keys, such as `sheet`."""
    check_output(output, model, file)
    estimator, about = open_model(model, trust)
    table, layout = _read(file, about, keys), about.layout
    rows = read_rows(table.cells, layout, table.where)
    predictions = estimator.predictions_of_rows(rows)
    added, notes = scored_columns(predictions, layout), list(table.notes)
    for position, reading in enumerate(layout.readings):
        if reading.levels and (new := int((rows[:, position] == len(reading.levels)).sum())):
            notes.append(
                f"Rows with a level of {reading.name!r} that the model never met: {new:,}."
            )
    renamed = {name: f"{name} (input)" for name in added if name in table.cells}
    notes += [f"The file's own column {old!r} is kept as {new!r}." for old, new in renamed.items()]
    scored: pd.DataFrame = table.cells.rename(columns=renamed).assign(**added)
    write_parts([scored], output)
    flagged = int((predictions.classes == layout.minority).sum())
    return [
        *notes,
        f"Wrote {output}: {flagged:,} of {len(rows):,} rows ({flagged / len(rows):.1%}) have the "
        f"decision {layout.labels[layout.minority]!r}.",
    ]


def _read(file: Path, about: Description, keys: dict[str, Any]) -> Table:
    if not file.is_file():
        raise UserError(f"{file}: there is no such file.")
    origin, first = about.origin, about.layout.readings[0].name
    # A new file need not have the labels, so a feature's name marks the header and the sheet.
    entry = {"name": "new", "path": str(file), "target": first, "encoding": origin.encoding} | keys
    spec = check_study({"name": "new", "datasets": [entry]}, "--set").datasets[0]
    table = read_file(file, str(file), spec)
    if not table.named:
        unlabelled = [name for name in origin.file_columns if name != origin.target]
        for names in (origin.file_columns, unlabelled):
            if len(names) == table.cells.shape[1] and first.startswith("column_"):
                table.cells = table.cells.set_axis(names, axis=1)
                break
    return table
