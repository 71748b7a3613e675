"""Time a joblib loop and `skewbench run STUDY tables` on one grid, and compare their scores."""

import argparse
import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import loop
import numpy as np
import pandas as pd
import tuned_loop
from measuring import Cost, measure, run_study

from skewbench.data.prepare import prepare
from skewbench.study.entries import Dataset


def users_own(name: str, kind: Any, params: dict[str, int]) -> dict[str, Any]:
    """The same class as a plug-in, which is never assumed to ignore its seed."""
    return {"name": name, "use": f"{kind.__module__}:{kind.__name__}", "params": params}


GRIDS: dict[str, tuple[ModuleType, dict[str, Any]]] = {
    "plain": (loop, {"seeds": 10, "techniques": list(loop.SAMPLERS)}),
    "own": (
        loop,
        {
            "seeds": 10,
            "models": [users_own(name, *model) for name, model in loop.MODELS.items()],
            "techniques": [users_own(n, kind, {}) for n, kind in loop.SAMPLERS.items() if kind],
        },
    ),
    "tuned": (
        tuned_loop,
        {
            "seeds": 1,
            "split": {"folds": 5, "keep_copies_together": False},
            "techniques": [{"name": name} | keys for name, keys in tuned_loop.TECHNIQUES.items()],
        },
    ),
}


@cache  # two grids are set against one loop
def timed_loop(script: ModuleType, seeds: int, cores: int) -> tuple[Cost, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as empty:
        folder = Path(empty)
        for name in script.DATASETS:
            data = prepare(Dataset(name=name), folder)
            np.savez(folder / f"{name}.npz", X=data.X, y=data.y)
        cost = measure(folder, str(script.__file__), str(cores), str(seeds), OMP_NUM_THREADS="1")
        return cost, pd.read_csv(folder / "loop.csv", index_col=script.KEYS).dropna()


def one_round(folder: Path, grid: str, cores: int) -> None:
    script, keys = GRIDS[grid]
    theirs, expected = timed_loop(script, keys["seeds"], cores)
    study = {
        "name": "speed",
        "split": {"keep_copies_together": False},  # the loop's plain split
        "datasets": script.DATASETS,
        "models": list(loop.MODELS),
    }
    ours = run_study(folder, study | keys, "tables", "--cores", str(cores))
    found = pd.read_csv(folder / "reports/speed/tables/runs.csv", index_col=script.KEYS)
    gap = np.abs(found.loc[expected.index, expected.columns] - expected).to_numpy().max()
    print(f"{grid}\nloop:      {theirs}\nskewbench: {ours}")
    print(f"{ours.wall / theirs.wall:.2f} times the loop's wall time")
    print(f"{len(expected)} fits; the scores differ by {gap:.0e} at most", flush=True)
    if not gap < 1e-7:  # the tables hold eight digits
        sys.exit("The scores do not agree.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grids", nargs="+", choices=GRIDS, default=list(GRIDS))
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    options = parser.parse_args()
    for grid in options.grids:
        with tempfile.TemporaryDirectory() as empty:
            one_round(Path(empty), grid, options.cores)
