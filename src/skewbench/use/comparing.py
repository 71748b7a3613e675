"""`skewbench.compare`: a study from Python."""

import contextlib
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import PydanticSerializationError
from tqdm.auto import tqdm

from skewbench.comparison import Comparison, run_comparison
from skewbench.data.frames import as_frame
from skewbench.data.leaks.findings import UndecidedColumnsError
from skewbench.data.prepare import prepare_table
from skewbench.data.prepared import Prepared
from skewbench.data.table import from_frame
from skewbench.errors import UserError
from skewbench.fitting.fitter import Cell
from skewbench.fitting.records import Fits, Key
from skewbench.stats.combining import table_files
from skewbench.study.load import check_study
from skewbench.study.schema import IN_MEMORY, Dataset, Study, Technique
from skewbench.use.results import Results

_DATASET_KEYS = Dataset.model_fields.keys() - Study.model_fields.keys()


class ComputedResults(Results):
    def __init__(self, comparison: Comparison, log: str) -> None:
        self._comparison, self.study, self.cards = comparison, comparison.study, comparison.cards
        self.study_folder = comparison.folder
        self.tables = {name: table.copy() for name, table in comparison.tables.items()}
        self.log = log  # the libraries' warnings, and the tracebacks of failed fits

    @cached_property
    def _files(self) -> dict[str, bytes]:
        return table_files(self.study, self._comparison.tables)

    @property
    def fingerprint(self) -> str:
        from skewbench.workflow.manifest import report_fingerprint

        return report_fingerprint(self._files)

    def _prepared(self, dataset: str) -> Prepared:
        return self._comparison.data[dataset]

    def _fitted(self, datasets: list[str]) -> Iterator[tuple[Prepared, Mapping[Key, Fits]]]:
        return ((self._comparison.data[name], self._comparison.fits[name]) for name in datasets)

    def write(self, folder: str | Path) -> Path:
        from skewbench.use.publishing import write_report  # this loads matplotlib

        write_report(self._comparison, self._files, Path(folder))
        return Path(folder) / "index.html"


def compare(data: Any = None, y: Any = None, *, progress: bool = True, **keys: Any) -> Results:
    """Run a study in this process, with the workflow's own code and numbers.

    Parameters
    ----------
    data : DataFrame, array of rows x columns, or the path of a data file
        Leave it out to name built-in sets with `datasets`.
    y : array of one label a row
        Or name a column of `data` with `target`.
    progress : bool
        Show a progress bar.
    **keys
        Any key of a study, such as `split`, `seeds` or `costs`, or of its dataset, such as
        `target`, `group` or `drop`. `techniques` and `models` also take estimator objects, which
        are copied and seeded for each fit. `group` and `time` also take one value a row.

    Examples
    --------
    >>> results = skewbench.compare(
    ...     claims, target="is_fraud", techniques=["smote", MySampler()], split={"folds": 5}
    ... )
    >>> results.recommendation
    >>> results.estimator().predict(new_claims)
    """
    entry = {key: keys.pop(key) for key in _DATASET_KEYS & keys.keys()}
    keys = {"name": "comparison"} | keys
    for section in keys.keys() & {"techniques", "models"}:
        keys[section] = _distinctly_named(keys[section])
    if (data is None) != ("datasets" in keys) or (data is None and entry):
        raise UserError("give either data, with its keys, or datasets.")
    frame = None
    if isinstance(data, str | Path):
        keys["datasets"] = [entry | {"path": str(data)}]
    elif data is not None:
        frame = _with_columns(as_frame(data), y, entry)
        keys["datasets"] = [entry | {"name": keys["name"], "path": IN_MEMORY}]
    study = _checked(keys)
    given = {} if frame is None else {study.datasets[0].name: _prepare(frame, study)}
    with (
        contextlib.closing(_Bar(progress)) as bar,
        contextlib.redirect_stderr(io.StringIO()) as log,
    ):
        comparison = run_comparison(study, Path.cwd(), given, bar.over)
    return ComputedResults(comparison, log.getvalue())


def _checked(keys: dict[str, Any]) -> Study:
    """Checking passes the study through JSON, so the objects are put back afterwards."""
    try:
        study = check_study(keys, "compare")
    except PydanticSerializationError:
        raise UserError(
            "params, sweep and tune take numbers, text, lists and mappings. For anything else, "
            "give the estimator as an object."
        ) from None
    given = Study.model_validate(keys)
    for section in ("techniques", "models"):
        entries = zip(getattr(study, section), getattr(given, section), strict=True)
        whole = [entry.model_copy(update={"instance": same.instance}) for entry, same in entries]
        study = study.model_copy(update={section: whole})
    return study


def _with_columns(frame: pd.DataFrame, y: Any, entry: dict[str, Any]) -> pd.DataFrame:
    """Labels, groups and times that are given a row become columns, and `entry` names them."""
    if (y is None) == ("target" not in entry):
        raise UserError("give the labels either as y, or as the column target.")
    given = {"target": y, "group": entry.get("group"), "time": entry.get("time")}
    for key, values in given.items():
        if np.ndim(values):
            column = _one_a_row(values, frame, key)
            name = getattr(values, "name", None)
            if not (name in frame and frame[name].equals(column)):
                name = name if isinstance(name, str) else "y" if key == "target" else key
                while name in frame:
                    name += "_"
            frame, entry[key] = frame.assign(**{str(name): column.array}), name
    return frame


def _one_a_row(values: Any, frame: pd.DataFrame, key: str) -> pd.Series:
    """By position, as in scikit-learn; but not where the indexes show that to be a mistake."""
    if np.size(values) != len(frame):
        raise UserError(f"{key}: {np.size(values):,} values for {len(frame):,} rows.")
    if not isinstance(values, pd.Series):
        return pd.Series(np.ravel(values), frame.index)
    indexes = frame.index, values.index
    was_reset = any(index.equals(pd.RangeIndex(len(frame))) for index in indexes)
    if not was_reset and not indexes[0].equals(indexes[1]):
        raise UserError(f"{key}: its index is not that of the rows. Align the two, or reset both.")
    return values.set_axis(frame.index)


def _prepare(frame: pd.DataFrame, study: Study) -> Prepared:
    (spec,), table = study.datasets, from_frame(frame, "data")
    assert spec.target is not None
    try:
        target = table.find(spec.target, "target")
        return prepare_table(table, target, len(frame), spec, study.cost_columns)
    except UndecidedColumnsError as stop:
        safe = stop.safe_keys
        if "drop" in safe:
            safe["drop"] = [*spec.drop, *safe["drop"]]
        arguments = ", ".join(f"{key}={value!r}" for key, value in safe.items())
        raise UserError(f"{stop}\nThe safe choice is compare(..., {arguments}).") from None


def _distinctly_named(given: Any) -> list[Any]:
    """Two objects of one class are told apart by their parameters, or else by a number."""
    entries = list(given) if isinstance(given, list | tuple) else [given]
    objects = {n: each for n, each in enumerate(entries) if not isinstance(each, str | dict)}
    names = {n: Technique.expand(each)["name"] for n, each in objects.items()}
    shown = {n: " ".join(repr(each).split()) for n, each in objects.items()}
    for n, each in objects.items():
        if Counter(names.values())[names[n]] > 1:
            is_telling = Counter(shown.values())[shown[n]] == 1 and " at 0x" not in shown[n]
            name = shown[n] if is_telling and len(shown[n]) <= 80 else f"{names[n]} {n + 1}"
            entries[n] = {"name": name, "use": each}
    return entries


class _Bar:
    """Made before the libraries' output is diverted, so that it alone is seen."""

    def __init__(self, shown: bool) -> None:
        self._bar = tqdm(unit="fit", disable=not shown, leave=False)

    def over(self, cells: Sequence[Cell], dataset: str) -> Iterable[Cell]:
        self._bar.reset(len(cells))
        self._bar.set_description(dataset)
        for cell in cells:
            yield cell
            self._bar.update()

    def close(self) -> None:
        self._bar.close()
