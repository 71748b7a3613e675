"""The zip files that hold a report's parts until they are published together."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from skewbench.arrays import Array, load_arrays, save_arrays
from skewbench.data.card import Card
from skewbench.files import Files, read_bundle
from skewbench.json_records import from_json
from skewbench.study.catalogue.methods import Key


def read_tables_bundle(path: Path) -> tuple[dict[str, bytes], dict[str, Card]]:
    files = read_bundle(path)
    return files, from_json(dict[str, Card], json.loads(files.pop("facts.json")))


def files_in(bundles: Iterable[Files]) -> dict[str, bytes]:
    """Without facts.json, in which a bundle describes its datasets or figures."""
    return {name: each[name] for each in bundles for name in each if name != "facts.json"}


def save_sketches(path: Path, sketches: Mapping[Key, Mapping[str, Array]]) -> None:
    """What figures need and predictions do not hold."""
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
