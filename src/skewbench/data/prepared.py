"""A dataset as every later stage sees it."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from skewbench.arrays import Array, load_arrays, save_arrays
from skewbench.files import fingerprint

MOST_LEVELS = 50


@dataclass(frozen=True)
class Layout:
    """All that a fit needs to know besides the rows."""

    classes: int
    minority: int
    categorical: list[bool]
    # Columns whose use is settled on training rows: dropped if constant, categorical if 0/1.
    undecided: list[bool]
    scale: bool

    def roles(self, training: Array) -> tuple[Array, Array]:
        """The positions of the numeric and of the categorical columns."""
        blank = np.isnan(training)
        undecided = np.array(self.undecided)
        is_flag = undecided & (blank | (training == 0) | (training == 1)).all(axis=0)
        constant = undecided & ((training == training[0]).all(axis=0) | blank.all(axis=0))
        categorical = np.array(self.categorical) | is_flag
        return np.flatnonzero(~categorical & ~constant), np.flatnonzero(categorical & ~constant)


@dataclass(frozen=True)
class Prepared:
    layout: Layout
    card: dict[str, Any]
    X: Array  # numbers, or codes of levels; NaN where missing
    y: Array
    units: Array
    time: Array | None
    splits: list[tuple[Array, Array]]

    def save(self, path: Path) -> None:
        arrays = {"X": self.X, "y": self.y, "units": self.units}
        if self.time is not None:
            arrays["time"] = self.time
        content = fingerprint(asdict(self.layout), _checksum(*arrays.values()))
        for repeat, (train, test) in enumerate(self.splits):
            arrays |= {f"train{repeat}": train, f"test{repeat}": test}
        checksums = {
            "data": _checksum(self.X, self.y),
            "content": content,
            "splits": [_checksum(*rows) for rows in self.splits],
        }
        card = self.card | {"checksums": checksums}
        save_arrays(path, {"layout": asdict(self.layout), "card": card}, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        facts, arrays = load_arrays(path)
        repeats = range(len(facts["card"]["checksums"]["splits"]))
        return cls(
            Layout(**facts["layout"]),
            facts["card"],
            arrays["X"],
            arrays["y"],
            arrays["units"],
            arrays.get("time"),
            [(arrays[f"train{n}"], arrays[f"test{n}"]) for n in repeats],
        )


def _checksum(*arrays: Array) -> str:
    total = hashlib.sha256()
    for array in arrays:
        total.update(str(array.shape).encode())
        total.update(np.ascontiguousarray(array).data)
    return total.hexdigest()
