"""Fitting whole methods in this process, one fit after another, with nothing kept on disk."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from skewbench.data.prepared import Prepared
from skewbench.fitting.fitter import Cell, MemoryStore
from skewbench.fitting.records import Fits
from skewbench.fitting.thinned import CurveFitter, at_step
from skewbench.study.catalogue.methods import Key
from skewbench.study.schema import Study

Progress = Callable[[Sequence[Cell], str], Iterable[Cell]]


def fit_methods(
    study: Study,
    folder: Path,
    data: Prepared,
    methods: Collection[Key],
    step: float | None = None,
    progress: Progress | None = None,
) -> dict[Key, Fits]:
    """On every fold and seed. With a `step` of the learning curve, on its thinned rows."""
    fitter = CurveFitter(study, folder, data, MemoryStore())
    fits: dict[Key, Fits] = {key: [[] for _ in data.folds] for key in sorted(methods)}
    entries, folds = [study.method(*key) for key in fits], range(len(data.folds))
    cells = [Cell(*each, fold, seed) for each in entries for fold in folds for seed in study.seeds]
    # Neighbours share the drawing of thinned rows, which is by seed, and a technique's sampling.
    cells.sort(key=lambda c: (c.fold, c.seed if step else 0, c.technique.name, c.seed))
    for cell in progress(cells, data.name) if progress else cells:
        fits[cell.key][cell.fold].append(fitter.fit(at_step(cell, step)))
    return fits
