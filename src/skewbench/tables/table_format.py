"""What a table is, and its bytes as CSV."""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeVar, get_args, get_type_hints

import numpy as np
import pandas as pd

from skewbench.study.catalogue.metrics import METRICS

Row = TypeVar("Row")
JsonRows = list[dict[str, Any]]  # as they pass from one job to the next

PARAMETER_PREFIX = "param_"  # of the columns that a `ByParameter` field becomes
# Text that a spreadsheet would run as a formula, unless an apostrophe is put first. A signed
# number or a lone dash is not such text. Both `re` and Arrow read this pattern.
FORMULA = r"(?s)^([=@\t\r].|[+-]\s*[eE]|[+-].*([A-DF-Za-df-z(|!]|\d *[-+*/^&]))"


@dataclass(eq=False)
class Table(Generic[Row]):
    """One file in tables/. Its columns are the fields of `row`: see table_rows.py."""

    name: str
    row: type[Row]
    _: KW_ONLY
    # Whether leaving out a technique, or a dataset, changes the rows of the others.
    needs_all_techniques: bool = False
    needs_all_datasets: bool = False
    written_when_empty: bool = False
    decimals: int | None = None  # that a compact report keeps of a long table

    def __post_init__(self) -> None:
        self.path = f"tables/{self.name}.csv"
        self._fields = get_type_hints(self.row, include_extras=True)
        self.keys = self._marked("key")  # the columns that identify a row
        self.verdicts = self._marked("verdict")
        self.adjusted = self._marked("adjusted")  # those that change when a technique is left out
        self.text = [column for column, kind in get_type_hints(self.row).items() if kind is str]
        # The field that is spread over several columns, if there is one.
        self._spread = "".join(self._marked("by metric") + self._marked("by parameter"))
        self._prefix = PARAMETER_PREFIX if self._marked("by parameter") else ""

    def is_text(self, column: str) -> bool:
        return column in self.text or column.startswith(PARAMETER_PREFIX)

    def frame(self, rows: Iterable[Mapping[str, Any]] = ()) -> pd.DataFrame:
        records = [dict(row) for row in rows]
        columns = list(self._fields)
        if field := self._spread:
            given: dict[str, Any] = {}
            for record in records:
                values = {self._prefix + k: v for k, v in record.pop(field, {}).items()}
                record |= values
                given |= values
            order = sorted(given) if self._prefix else {**METRICS, **given}
            at = columns.index(field)
            columns[at : at + 1] = [name for name in order if name in given]
        frame = self._typed(pd.DataFrame(records, columns=columns))
        return frame.sort_values(self.keys, ignore_index=True)

    def rows(self, frame: pd.DataFrame) -> list[Row]:
        """The typed rows of a frame that has every column."""
        cells = {name: _cells(column) for name, column in frame.items()}
        if self._spread:
            spread = {
                n.removeprefix(self._prefix): cells[n] for n in frame if n not in self._fields
            }
            cells[self._spread] = [_RowView(spread, n) for n in range(len(frame))]
        return list(map(self.row, *(cells[name] for name in self._fields)))

    def write(self, frame: pd.DataFrame) -> bytes:
        cells = {}
        for column, values in frame.items():
            # A long table has few distinct values, and each is turned into text once.
            codes, distinct = pd.factorize(values)  # a blank has the code -1
            texts = map(inert if self.is_text(column) else _number, distinct.tolist())
            cells[column] = np.array([*texts, ""], dtype=object)[codes]
        return pd.DataFrame(cells, dtype=object).to_csv(index=False, lineterminator="\n").encode()

    def round(self, frame: pd.DataFrame) -> pd.DataFrame:
        """As a compact report holds it. Writing and reading that gives the very same numbers."""
        if self.decimals is None:
            return frame
        frame = frame.copy()
        for column in frame.select_dtypes(float).columns.difference(self.keys):
            codes, distinct = pd.factorize(frame[column], use_na_sentinel=False)
            frame[column] = np.take([_rounded(v, self.decimals) for v in distinct.tolist()], codes)
        return frame

    def read(self, content: bytes) -> pd.DataFrame:
        """The columns that the file has. A numbered key that an earlier release lacked is 0."""
        others = "str" if self._prefix else "float"
        kinds = defaultdict(lambda: others, dict.fromkeys(self.text, "str"))
        frame = pd.read_csv(io.BytesIO(content), dtype=kinds, keep_default_na=False, na_values=[""])
        for position, key in enumerate(self.keys):
            if key not in frame and key not in self.text:
                frame.insert(min(position, frame.shape[1]), key, 0)
        frame = self._typed(frame)
        for column in filter(self.is_text, frame):
            frame[column] = frame[column].str.removeprefix("'")
        return frame

    def completed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With blank columns for those that an earlier release did not write."""
        missing = [column for column in self.frame() if column not in frame]
        return self._typed(frame.reindex(columns=[*frame, *missing]))

    def without(self, metrics: Collection[str], frame: pd.DataFrame) -> pd.DataFrame:
        """The frame without these metrics, whether they are rows or columns of it."""
        if "metric" in frame:
            frame = frame[~frame.metric.isin(metrics)]
        return frame.drop(columns=[name for name in metrics if name in frame])

    def _marked(self, mark: str) -> list[str]:
        return [column for column, kind in self._fields.items() if mark in get_args(kind)]

    def _typed(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.astype({column: "str" if self.is_text(column) else float for column in frame})
        return frame.fillna(dict.fromkeys(filter(self.is_text, frame), ""))


def _cells(column: pd.Series) -> list[Any]:
    """Equal cells are one object, to save memory: a large study has ten million cells."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    cells: list[Any] = distinct.to_numpy(dtype=object)[codes].tolist()
    return cells


@dataclass(frozen=True, slots=True, eq=False)
class _RowView(Mapping[str, Any]):
    """One row of some columns. A dict for each fit of a large study would fill the memory."""

    columns: Mapping[str, list[Any]]
    row: int

    def __getitem__(self, name: str) -> Any:
        return self.columns[name][self.row]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)


def _rounded(value: float, decimals: int) -> float:
    """A number below 0.01 keeps `decimals - 1` significant digits, so that none becomes zero."""
    if abs(value) < 0.01:
        return float(f"{value:.{decimals - 1}g}")
    return float(_number(round(value, decimals)))


def _number(value: float) -> str:
    return str(int(value)) if value.is_integer() else f"{value:.8g}"


def inert(text: str) -> str:
    """Reading takes a leading apostrophe off, so text that starts with one gets another."""
    return f"'{text}" if text.startswith("'") or re.match(FORMULA, text) else text
