"""Reading back the fits of one dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skewbench.arrays import Array, load_arrays
from skewbench.files import read_facts
from skewbench.metrics.scorer import Predictions
from skewbench.stats.estimates import Runs

Key = tuple[str, str]  # technique and model


@dataclass(frozen=True)
class Fits:
    """One technique with one model. Predictions are read on demand, to bound the memory."""

    files: list[list[Path]]  # by repeat, then seed

    def facts(self) -> list[list[dict[str, Any]]]:
        return [[read_facts(path) for path in paths] for paths in self.files]

    def predictions(self) -> Runs:
        loaded = {path: _predictions(path) for path in {p for paths in self.files for p in paths}}
        return [[loaded[path] for path in paths] for paths in self.files]

    def first(self) -> tuple[Predictions | None, dict[str, Array]]:
        """The fit that figures show, with its sketch."""
        return _predictions(self.files[0][0]), load_arrays(self.files[0][0])[1]


def _predictions(path: Path) -> Predictions | None:
    facts, arrays = load_arrays(path)
    if facts["status"] != "ok":
        return None
    return Predictions(arrays["classes"], arrays.get("scores"), facts["are_probabilities"])


def read_fits(receipts: dict[str, Path]) -> dict[Key, Fits]:
    found: dict[Key, dict[int, list[Path]]] = {}
    for technique, receipt in receipts.items():
        for cell in read_facts(receipt):
            by_repeat = found.setdefault((technique, cell["model"]), {})
            by_repeat.setdefault(cell["repeat"], []).append(receipt.parent / cell["file"])
    return {key: Fits(list(found[key].values())) for key in sorted(found)}
