"""Scores within each level of a column."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from skewbench.data.prepared import Slice
from skewbench.stats.one_dataset.design import Design
from skewbench.stats.one_dataset.estimates import Runs, evaluate
from skewbench.study.catalogue.methods import Key
from skewbench.tables.one_dataset.dataset_tables import SliceRow
from skewbench.tables.one_dataset.method_rows import interval_of

MISSING_LEVEL = "(missing)"
_LEVELS_AT_ONCE = 8  # each holds its weights, and each batch reads the predictions again


def slice_rows(
    column: Slice,
    methods: Sequence[Key],
    runs_of: Callable[[Key], Runs],
    design: Design,
    metrics: list[str],
    level: float,
) -> Iterator[SliceRow]:
    names = [*column.levels, MISSING_LEVEL]
    codes = np.nan_to_num(column.codes, nan=len(column.levels)).astype(int)
    present = np.unique(codes[design.tested])
    for start in range(0, len(present), _LEVELS_AT_ONCE):
        parts = {
            code: design.within(codes == code) for code in present[start : start + _LEVELS_AT_ONCE]
        }
        for key in methods:
            runs = runs_of(key)
            for code, part in parts.items():
                inside = [
                    [run and run.take(chosen) for run in by_seed]
                    for by_seed, rows in zip(runs, design.tests, strict=True)
                    if (chosen := codes[rows] == code).any()
                ]
                found, y = evaluate(inside, part, metrics), design.y[part.tested]
                for name in metrics:
                    yield {
                        "technique": key[0],
                        "model": key[1],
                        "level": names[code],
                        "metric": name,
                        **interval_of(found, name, part, level),
                        "rows": len(y),
                        "minority_rows": int((y == design.scoring.minority).sum()),
                    }
