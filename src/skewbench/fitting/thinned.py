"""Fits to the thinned training rows of a learning curve."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from skewbench.data.prepared import Prepared
from skewbench.data.splits.thinning import FEWEST_ROWS, Thinning
from skewbench.fitting.fitter import Cell, Fitter, Store
from skewbench.fitting.records import Fit, FitFacts, Note
from skewbench.study.schema import Study


def at_step(cell: Cell, step: float | None) -> Cell:
    """A step of None is all training rows."""
    return replace(cell, step=step)


def step_of(cell: Cell) -> float | None:
    return cell.step


class CurveFitter(Fitter):
    """It also takes thinned cells. Those of one fold, step and seed share the most in a row."""

    def __init__(self, study: Study, folder: Path, data: Prepared, store: Store) -> None:
        super().__init__(study, folder, data, store)
        self._thinning = Thinning(data, study.learning_curve.form if study.learning_curve else "")
        self._refusal = cache(self._thinning.refusal)
        self._latest: dict[tuple[int, float, int], Fitter] = {}

    def fit(self, cell: Cell) -> Fit:
        if cell.step is None:
            return super().fit(cell)
        if reason := self._refusal(cell.step):
            return Fit(FitFacts("not_applicable", (Note("not_applicable", reason),)))
        fitter = self._fitter_of(cell)
        kept = self.data.y[fitter.data.folds[cell.fold].train]
        if np.bincount(kept, minlength=self.data.layout.classes).min() < FEWEST_ROWS:
            return Fit.failed(f"The groups drawn hold fewer than {FEWEST_ROWS} rows of a class.")
        return fitter.fit(cell)

    def inner_fits(self, cell: Cell) -> list[Callable[[], Fit]]:
        if cell.step is None:
            return super().inner_fits(cell)
        return [] if self._refusal(cell.step) else self._fitter_of(cell).inner_fits(cell)

    def _fitter_of(self, cell: Cell) -> Fitter:
        assert cell.step is not None
        key = cell.fold, cell.step, cell.seed
        if key not in self._latest:
            folds = list(self.data.folds)
            folds[cell.fold] = self._thinning.thinned(folds[cell.fold], cell.step, cell.seed)
            data = replace(self.data, folds=folds, is_thinned=True)
            self._latest = {key: Fitter(self.study, self.folder, data, self.store)}
        return self._latest[key]
