"""Fits to the thinned training rows of a learning curve."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from skewbench.data.prepared import Prepared
from skewbench.data.splits.protocols import Fold, InnerFold
from skewbench.data.splits.thinning import FEWEST_ROWS, Thinning
from skewbench.fitting.fitter import Cell, Fitter, Store
from skewbench.fitting.notes import Note
from skewbench.fitting.records import Fit, FitFacts
from skewbench.study.schema import Study


@dataclass(frozen=True)
class ThinnedCell(Cell):
    step: float


def at_step(cell: Cell, step: float | None) -> Cell:
    """A step of None is all training rows."""
    return cell if step is None else ThinnedCell(**vars(cell), step=step)


def step_of(cell: Cell) -> float | None:
    return cell.step if isinstance(cell, ThinnedCell) else None


class _WithOneFoldThinned(Prepared):
    def inner_folds(self, fold: Fold, seed: int) -> list[InnerFold]:
        """Of the kept rows alone.

        Random outer folds would share out the few minority rows unevenly, so new ones are drawn.
        Sites are still left out in turn.
        """
        if self.protocol.is_random:
            return self.protocol.inner_folds(self.rows, fold, [], seed)
        return [InnerFold(f.train, f.held, f.held) for f in super().inner_folds(fold, seed)]


class CurveFitter(Fitter):
    """It also takes thinned cells. Those of one fold, step and seed share the most in a row."""

    def __init__(self, study: Study, folder: Path, data: Prepared, store: Store) -> None:
        super().__init__(study, folder, data, store)
        self._thinning = Thinning(data, study.learning_curve.form if study.learning_curve else "")
        self._latest: dict[tuple[int, float, int], Fitter] = {}

    def fit(self, cell: Cell) -> Fit:
        if not isinstance(cell, ThinnedCell):
            return super().fit(cell)
        if reason := self._thinning.refusal(cell.step):
            return Fit(FitFacts("not_applicable", (Note("not_applicable", reason),)))
        fitter = self._fitter_of(cell)
        kept = self.data.y[fitter.data.folds[cell.fold].train]
        if np.bincount(kept, minlength=self.data.layout.classes).min() < FEWEST_ROWS:
            return Fit.failed(f"The groups drawn hold fewer than {FEWEST_ROWS} rows of a class.")
        return fitter.fit(cell)

    def inner_fits(self, cell: Cell) -> list[Callable[[], Fit]]:
        if not isinstance(cell, ThinnedCell):
            return super().inner_fits(cell)
        return [] if self._thinning.refusal(cell.step) else self._fitter_of(cell).inner_fits(cell)

    def _fitter_of(self, cell: ThinnedCell) -> Fitter:
        key = cell.fold, cell.step, cell.seed
        if key not in self._latest:
            folds = list(self.data.folds)
            folds[cell.fold] = self._thinning.thinned(folds[cell.fold], cell.step, cell.seed)
            given = {field.name: getattr(self.data, field.name) for field in fields(Prepared)}
            given["folds"] = folds
            data = _WithOneFoldThinned(**given)
            self._latest = {key: Fitter(self.study, self.folder, data, self.store)}
        return self._latest[key]
