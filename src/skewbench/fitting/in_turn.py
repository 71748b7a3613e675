"""Fitting whole methods in this process, one fit after another, with nothing kept on disk."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import product
from pathlib import Path

from skewbench.data.prepared import Prepared
from skewbench.fitting.fitter import Cell, Fitter, MemoryStore
from skewbench.fitting.records import Fits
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
    fitter = Fitter(study, folder, data, MemoryStore())
    fits: dict[Key, Fits] = {key: [[] for _ in data.folds] for key in sorted(methods)}
    every = product([study.method(*key) for key in fits], range(len(data.folds)), study.seeds)
    cells = [Cell(*entries, fold, seed, step) for entries, fold, seed in every]
    # Neighbours share the drawing of thinned rows, which is by seed, and a technique's sampling.
    cells.sort(key=lambda c: (c.fold, c.seed if step else 0, c.technique.name, c.seed))
    for cell in progress(cells, data.name) if progress else cells:
        fits[cell.key][cell.fold].append(fitter.fit(cell))
    return fits
