"""The CSV files: their columns, their order and their bytes."""

import io
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from skewbench.study.metrics import METRICS

_METHOD = "dataset technique model"
_COMPARISON = "difference low high verdict adjusted_low adjusted_high margin"
# For each table, the columns that identify a row, then the rest.
LAYOUT = {
    name: (keys.split(), rest.split())
    for name, (keys, rest) in {
        "datasets": (
            "dataset",
            "rows minority_label minority_rows numeric_features categorical_features train_rows "
            "test_rows test_minority_rows classes repeats missing_cells unlabelled_rows "
            "majority_accuracy split",
        ),
        "columns": ("dataset column", "kind distinct missing note"),
        "runs": (
            f"{_METHOD} repeat seed",
            f"status reason train_minority train_majority tp fp fn tn {' '.join(METRICS)} chosen",
        ),
        "summary": (f"{_METHOD} metric", "mean low high seed_sd seed_low seed_high runs_ok runs"),
        "comparisons": (f"{_METHOD} metric baseline", f"{_COMPARISON} baseline_model"),
        "beyond_threshold": (f"{_METHOD} metric baseline", f"{_COMPARISON} baseline_model"),
        "best": (f"{_METHOD} metric", f"standing {_COMPARISON}"),
        "gains": (
            f"{_METHOD} metric",
            "gain from_threshold from_ranking ranking_low ranking_high ranking_verdict",
        ),
        "classes": (f"{_METHOD} label metric", "mean low high"),
        "confusion": (f"{_METHOD} label predicted", "rows"),
        "ranks": (
            "technique model metric",
            "mean_rank wins ties losses p_value raw_p_value ranks_for ranks_against "
            "failed datasets among",
        ),
        "friedman": (
            "among metric",
            "methods datasets chi_square chi_square_p iman_davenport p_value critical_difference",
        ),
    }.items()
}
TEXT = {
    *("dataset", "technique", "model", "metric", "baseline", "baseline_model", "among", "status"),
    *("reason", "chosen", "verdict", "ranking_verdict", "standing", "label", "predicted"),
    *("minority_label", "column", "kind", "note", "split"),
}


def to_frame(name: str, rows: list[dict[str, Any]]) -> pd.DataFrame:
    keys, rest = LAYOUT[name]
    given = {column for row in rows for column in row}
    columns = [column for column in keys + rest if column not in METRICS or column in given]
    frame = pd.DataFrame(rows, columns=columns)
    frame = frame.astype({column: "str" if column in TEXT else float for column in columns})
    return frame.sort_values(keys, ignore_index=True)


def to_csv(frame: pd.DataFrame) -> bytes:
    cells = {
        column: values.fillna("").map(_inert) if column in TEXT else values.map(_number)
        for column, values in frame.items()
    }
    return pd.DataFrame(cells).to_csv(index=False, lineterminator="\n").encode()


def _number(value: float) -> str:
    if value != value:
        return ""
    return str(int(value)) if value.is_integer() else f"{value:.8g}"


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe stops it."""
    is_number = re.fullmatch(r"[+-]\d+(\.\d+)?", text)
    return f"'{text}" if text.startswith(tuple("=+-@\t\r'")) and not is_number else text


def from_csv(content: bytes) -> pd.DataFrame:
    kinds = defaultdict(lambda: "float", dict.fromkeys(TEXT, "str"))
    frame = pd.read_csv(
        io.BytesIO(content),
        dtype=kinds,
        keep_default_na=False,
        na_values=[""],
    )
    for column in TEXT.intersection(frame.columns):
        frame[column] = frame[column].fillna("").str.removeprefix("'")
    return frame


def read_tables(files: Mapping[str, bytes]) -> dict[str, pd.DataFrame]:
    """Every table, empty where its file is absent."""
    return {
        name: from_csv(files[path])
        if (path := f"tables/{name}.csv") in files
        else to_frame(name, [])
        for name in LAYOUT
    }
