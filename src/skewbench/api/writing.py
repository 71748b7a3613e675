"""Long tables to CSV or Parquet, a part at a time."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from skewbench.api.outputs import refuse_to_overwrite
from skewbench.errors import UserError
from skewbench.files import replacing
from skewbench.tables.table_format import FORMULA


def check_output(output: Path, *inputs: Path) -> None:
    """Before any long work."""
    if output.suffix.lower() not in (".csv", ".parquet"):
        raise UserError(f"--output: {output} must end in .csv or .parquet.")
    refuse_to_overwrite(output, inputs)


def write_parts(parts: Iterable[pd.DataFrame], output: Path) -> int:
    """The parts have the same columns. Returns the number of rows."""
    tables = (pa.Table.from_pandas(part, preserve_index=False) for part in parts)
    is_csv, rows = output.suffix.lower() == ".csv", 0
    if is_csv:
        tables = (_inert(table) for table in tables)
    if (first := next(tables, None)) is None:
        raise UserError("there are no predictions to write: every chosen fit failed.")
    schema = first.schema.remove_metadata()
    with (
        replacing(output) as file,
        (csv.CSVWriter if is_csv else parquet.ParquetWriter)(file, schema) as writer,
    ):
        for table in chain([first], tables):
            writer.write_table(table.cast(schema))
            rows += len(table)
    return rows


def _inert(table: pa.Table) -> pa.Table:
    def stopped(texts: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.replace_substring_regex(texts, FORMULA, r"'\1")

    def written(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if column.type == pa.bool_():  # Arrow's own `true` is not the user's label
            return pc.if_else(column, "True", "False")
        return stopped(column) if column.type in (pa.string(), pa.large_string()) else column

    columns = list(map(written, table.columns))
    return pa.table(columns, names=stopped(pa.array(table.column_names)).to_pylist())
