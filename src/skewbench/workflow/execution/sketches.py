"""results/NAME/sketches/: what figures need and predictions do not hold."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from skewbench.arrays import Array, load_arrays, save_arrays
from skewbench.study.catalogue.methods import Key

Sketches = Mapping[Key, Mapping[str, Array]]


def save_sketches(path: Path, sketches: Sketches) -> None:
    arrays = {
        f"{number}.{name}": array
        for number, sketch in enumerate(sketches.values())
        for name, array in sketch.items()
    }
    save_arrays(path, [[key, list(sketch)] for key, sketch in sketches.items()], arrays)


def load_sketches(parts: Iterable[Path]) -> dict[Key, dict[str, Array]]:
    found = {}
    for path in parts:
        listed, arrays = load_arrays(path)
        for number, ((technique, model), names) in enumerate(listed):
            found[technique, model] = {name: arrays[f"{number}.{name}"] for name in names}
    return dict(sorted(found.items()))
