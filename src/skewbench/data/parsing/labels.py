"""From the target column to classes 0..k-1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from skewbench import limits
from skewbench.arrays import Array
from skewbench.data.parsing.cells import level_key
from skewbench.data.parsing.numerals import looks_numeric
from skewbench.data.parsing.readings import Reading, read_levels
from skewbench.errors import UserError, suggest
from skewbench.study.entries import Dataset

_SAME_ANSWER = ({"true", "yes", "1"}, {"false", "no", "0"})


@dataclass(frozen=True)
class Labels:
    y: Array
    names: list[str]
    minority: int
    notes: list[str]


def read_labels(cells: pd.Series, spec: Dataset, where: str) -> Labels:
    codes, reading, merged = read_levels(cells, Reading(str(cells.name), "categorical"))
    y, names = codes.astype(np.int64), list(reading.levels)
    where = f"{where}: target {cells.name!r}"
    notes = [f"{merged} other spelling(s) of the labels were merged."] if merged else []
    numeric = all(map(looks_numeric, names))
    fractional = numeric and any("." in name or "," in name for name in names)
    if len(names) < 2:
        found = f"only the class {names[0]!r}" if names else "no labels"
        raise UserError(f"{where} has {found}. Name a column with two classes or more.")
    if spec.minority is None and (len(names) > limits.CLASSES or (fractional and len(names) > 10)):
        kind = "looks continuous" if numeric else "is past the limit"
        raise UserError(
            f"{where} {kind}: it has {len(names):,} values, and at most {limits.CLASSES} classes "
            "are taken. Name a column of classes, bin this one, or set minority to one value."
        )
    counts = np.bincount(y)
    if spec.minority is None:
        # Of two equally rare labels the later is taken: 1 before 0, yes before no.
        return Labels(y, names, len(names) - 1 - int(counts[::-1].argmin()), notes)
    if (minority := find_label(spec.minority, names)) is None:
        hint = suggest(spec.minority, names)
        raise UserError(f"{where}: minority: there is no label {spec.minority!r}. {hint}")
    if len(names) == 2:
        return Labels(y, names, minority, notes)
    name = names[minority]
    notes.append(f"{name!r} is set against the {len(names) - 1} other classes together.")
    return Labels((y == minority).astype(np.int64), [f"not {name}", name], 1, notes)


def find_label(wanted: object, names: list[str], or_synonym: bool = True) -> int | None:
    """A synonym is true or 1 for yes, as YAML turns one into another."""
    if str(wanted) in names:
        return names.index(str(wanted))
    keys, key = [level_key(name) for name in names], level_key(wanted)
    synonyms = (word for same in _SAME_ANSWER if or_synonym and key in same for word in same)
    return next((keys.index(each) for each in (key, *sorted(synonyms)) if each in keys), None)
