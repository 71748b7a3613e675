"""Boundaries and resampled rows, from a method's first fold and seed."""

from collections.abc import Callable, Mapping
from pathlib import Path

from skewbench.data.prepared import Prepared
from skewbench.fitting.fitter import Cell
from skewbench.fitting.inspection.sketch import Sketch, Sketcher
from skewbench.fitting.records import Fits
from skewbench.study.catalogue.methods import Key
from skewbench.study.schema import Study


def sketching(
    study: Study, folder: Path, data: Prepared, fits: Mapping[Key, Fits]
) -> Callable[[Key], Sketch]:
    """A function of one method, so that the caller can do without one that fails."""
    sketcher, seed = Sketcher(data, folder), study.seeds[0]
    return lambda key: sketcher.sketch(Cell(*study.method(*key), 0, seed), fits[key][0][0])
