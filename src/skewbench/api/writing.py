"""Writing `--output`, which may replace an earlier output of the same command, and little else."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from skewbench.errors import UserError
from skewbench.files import checksum, replacing
from skewbench.tables.table_format import FORMULA


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Not even with --force."""
    if not output.exists():
        return
    if not output.is_file():
        raise UserError(f"{output} is a folder or a device. Give a file's name to write to.")
    if any(path.exists() and output.samefile(path) for path in inputs):
        raise UserError(f"{output} is one of the files to read. Choose another name to write to.")


def require_earlier_output(output: Path, command: str, is_earlier: Callable[[], bool]) -> None:
    if output.exists() and output.stat().st_size and not is_earlier():
        raise UserError(
            f"{output} exists, and is not as `skewbench {command}` left it. Choose another name, "
            "or replace it with --force (in Python, force=True)."
        )


@contextmanager
def own_table(output: Path, command: str, force: bool) -> Iterator[None]:
    """Around the work that writes a table.

    Its columns cannot tell an output from one that the user has since labelled or corrected, so
    its checksum is kept in a hidden file beside it.
    """
    receipt = output.with_name(f".{output.name}.skewbench")

    def as_it_is() -> bytes:
        return f"{command} {checksum(output)}\n".encode()

    if not force:
        require_earlier_output(
            output, command, lambda: receipt.is_file() and receipt.read_bytes() == as_it_is()
        )
    yield
    with replacing(receipt) as file:
        file.write(as_it_is())


def check_output(output: Path, *inputs: Path) -> None:
    """Before any long work."""
    if output.suffix.lower() not in (".csv", ".parquet"):
        raise UserError(f"--output: {output} must end in .csv or .parquet.")
    refuse_to_overwrite(output, inputs)


def write_parts(parts: Iterable[pd.DataFrame], output: Path) -> int:
    """To CSV or Parquet. The parts have the same columns. Returns the number of rows."""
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
