"""All fits of one technique on one dataset. Each is stored as it ends, and is never done twice."""

import sys
import time
import traceback
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from skewbench.arrays import Array, save_arrays
from skewbench.data.prepared import Prepared
from skewbench.files import fingerprint, read_facts
from skewbench.fitting.isolation import Lost, run_isolated
from skewbench.fitting.outcomes import NotApplicable, reason_for
from skewbench.fitting.pipeline import Pipeline, Training
from skewbench.fitting.sharing import same_for_every_seed
from skewbench.fitting.sketch import sketch
from skewbench.study.keys import FitKeys
from skewbench.study.methods import OWN_MODEL
from skewbench.study.schema import Model, Study, Technique

Outcome = tuple[dict[str, Any], dict[str, Array]]


@dataclass(frozen=True)
class Cell:
    model: Model | None
    repeat: int
    seed: int
    drawn: bool  # the figures show this fit


class FitJob:
    def __init__(self, study: Study, folder: Path, data: Prepared, technique: Technique) -> None:
        self.study, self.folder, self.data, self.technique = study, folder, data, technique
        self.training: dict[int, Training] = {}

    def run(self, keys: FitKeys, store: Path, own_model: bool) -> list[dict[str, Any]]:
        """Do the fits that `store` lacks, and list the file of every fit."""
        card = self.data.card
        listed: list[dict[str, Any]] = []
        cells: dict[Path, Cell] = {}
        models = [None] if own_model else self.study.models_for(self.technique)
        for repeat, split in enumerate(card["checksums"]["splits"]):
            for seed in self.study.seeds:
                for model in models:
                    key = fingerprint(
                        (card["checksums"]["content"], card["labels"], split),
                        keys.of(self.technique, model),
                        None if same_for_every_seed(self.technique, model) else seed,
                    )
                    path = store / f"{key}.npz"
                    drawn = repeat == 0 and seed == self.study.seeds[0]
                    cells.setdefault(path, Cell(model, repeat, seed, drawn))
                    name = model.name if model else OWN_MODEL
                    listed.append(
                        {"model": name, "repeat": repeat, "seed": seed, "file": path.name}
                    )
        wanted = {path: cell for path, cell in cells.items() if not self._is_stored(path, cell)}
        outcomes = run_isolated(self._fit, list(wanted.values()), self.study.time_limit)
        for path, outcome in zip(wanted, outcomes, strict=True):
            if isinstance(outcome, Lost):
                lost = {"status": "failed", "reason": outcome.reason}
                outcome = lost | {"lost_with_limit": self.study.time_limit}, {}
            save_arrays(path, outcome[0] | {"drawn": wanted[path].drawn}, outcome[1])
        print(f"{len(wanted)} fits computed, {len(cells) - len(wanted)} reused")
        return [cell | {"bytes": (store / cell["file"]).stat().st_size} for cell in listed]

    def _is_stored(self, path: Path, cell: Cell) -> bool:
        try:
            with zipfile.ZipFile(path) as bundle:
                if bundle.testzip():
                    return False
            facts = read_facts(path)
        except (FileNotFoundError, zipfile.BadZipFile):
            return False
        same_limit = facts.get("lost_with_limit") in (None, self.study.time_limit)
        return same_limit and facts["drawn"] >= cell.drawn

    def _training(self, repeat: int) -> Training:
        if repeat not in self.training:
            data = self.data
            whole = Training(
                data.X, data.y, data.units, data.time, data.layout, data.card["labels"]
            )
            self.training = {repeat: whole.subset(data.splits[repeat][0])}
        return self.training[repeat]

    def _fit(self, cell: Cell) -> Outcome:
        started = time.process_time()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            try:
                facts, arrays = self._fit_and_predict(cell)
            except NotApplicable as error:
                return {"status": "not_applicable", "reason": str(error)}, {}
            except (Exception, SystemExit) as error:
                traceback.print_exc()
                return {"status": "failed", "reason": reason_for(error)}, {}
        for warning in caught:
            print(f"{warning.category.__name__}: {warning.message}", file=sys.stderr)
        if any(warning.category is ConvergenceWarning for warning in caught):
            facts["reason"] = f"{facts['reason']} It did not converge: raise max_iter.".strip()
        return facts | {"cpu_seconds": time.process_time() - started}, arrays

    def _fit_and_predict(self, cell: Cell) -> Outcome:
        training = self._training(cell.repeat)
        pipeline = Pipeline(self.study, self.folder, self.technique, cell.model, cell.seed)
        fitted = pipeline.fit(training)
        test = self.data.splits[cell.repeat][1]
        predictions = fitted.predict(self.data.X[test])
        arrays = {"classes": predictions.classes}
        if predictions.scores is not None:
            arrays["scores"] = predictions.scores
            if self.technique.use != "always_majority" and not np.ptp(predictions.scores, 0).any():
                fitted.notes.append("The model gave every test row the same score.")
        if cell.drawn:
            with_points = self.technique.use == "none" or fitted.sample is not training.encoded
            arrays |= sketch(fitted, training, self.data.X, with_points)
        facts = {
            "status": "ok",
            "reason": " ".join(fitted.notes),
            "class_rows": np.bincount(fitted.sample.y).tolist(),
            "chosen": fitted.chosen,
            "are_probabilities": predictions.are_probabilities,
        }
        return facts, arrays
