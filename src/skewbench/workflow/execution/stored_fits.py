"""results/NAME/predictions/: every fit's facts and per-row predictions, for `numpy.load`."""

import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from skewbench.arrays import add_arrays
from skewbench.files import replacing
from skewbench.fitting.fitter import Cell
from skewbench.fitting.records import Fit, FitFacts, Fits
from skewbench.json_records import from_json, to_json
from skewbench.study.catalogue.methods import Key
from skewbench.workflow.freshness.store import arrays_of, fit_from


def save_predictions(path: Path, fits: Iterable[tuple[Cell, Fit]]) -> None:
    """One fit is in memory at a time. facts.json lists them, and names each one's arrays."""
    listed: list[dict[str, Any]] = []
    with replacing(path) as file, zipfile.ZipFile(file, "w") as bundle:
        for cell, fit in fits:
            arrays = arrays_of(fit)
            names = {kind: f"{len(listed)}.{kind}" for kind in arrays}
            add_arrays(bundle, {names[kind]: array for kind, array in arrays.items()})
            where = {"method": cell.key, "fold": cell.fold, "seed": cell.seed}
            if cell.step is not None:
                where["step"] = cell.step
            listed.append(where | {"facts": to_json(fit.facts), "arrays": names})
        bundle.writestr("facts.json", json.dumps(listed))


class StoredFits(Mapping[Key, Fits]):
    """A dataset's fits, from all of its parts. A method's are read each time they are asked for."""

    def __init__(self, parts: Iterable[Path], step: float | None = None) -> None:
        """With a `step`, those of the learning curve in the place of those on all rows."""
        found: dict[Key, list[tuple[Path, dict[str, Any]]]] = {}
        self._bundles: dict[tuple[int, Path], Any] = {}
        for path in parts:
            for fit in json.loads(self._bundle(path)["facts.json"]):
                if fit.get("step") == step:
                    found.setdefault((fit["method"][0], fit["method"][1]), []).append((path, fit))
        self._listed = {
            key: sorted(found[key], key=lambda each: (each[1]["fold"], each[1]["seed"]))
            for key in sorted(found)
        }

    def __getitem__(self, key: Key) -> Fits:
        by_fold: dict[int, list[Fit]] = {}
        for path, fit in self._listed[key]:
            arrays = {kind: self._bundle(path)[name] for kind, name in fit["arrays"].items()}
            facts = from_json(FitFacts, fit["facts"])
            by_fold.setdefault(fit["fold"], []).append(fit_from(facts, arrays))
        return list(by_fold.values())

    def __contains__(self, key: object) -> bool:
        return key in self._listed

    def __iter__(self) -> Iterator[Key]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)

    def _bundle(self, path: Path) -> Any:
        """A forked process opens its own, as it would share its parent's place in the file."""
        if (os.getpid(), path) not in self._bundles:
            if not zipfile.is_zipfile(path):
                raise zipfile.BadZipFile(path)
            self._bundles[os.getpid(), path] = np.load(path)
        return self._bundles[os.getpid(), path]
