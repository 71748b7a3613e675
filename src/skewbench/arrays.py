"""Arrays in bundles that `numpy.load` opens too."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skewbench.files import replacing

Array = NDArray[Any]


def save_arrays(path: Path, facts: Any, arrays: Mapping[str, Array]) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w") as bundle:
        bundle.writestr("facts.json", json.dumps(facts))
        add_arrays(bundle, arrays)


def add_arrays(bundle: zipfile.ZipFile, arrays: Mapping[str, Array]) -> None:
    for name, array in arrays.items():
        with bundle.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.save(member, array, allow_pickle=False)


def load_arrays(path: Path) -> tuple[Any, dict[str, Array]]:
    with np.load(path) as bundle:
        arrays = {name: bundle[name] for name in bundle.files if name != "facts.json"}
        return json.loads(bundle["facts.json"]), arrays
