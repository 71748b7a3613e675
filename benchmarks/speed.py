"""Time loop.py and `skewbench run STUDY tables` on one grid, in turn, and compare their scores."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import loop
import numpy as np
import pandas as pd
from measuring import measure, run_study

from skewbench.data.prepare import prepare
from skewbench.study.schema import Dataset


def one_round(folder: Path, cores: int, seeds: int) -> None:
    for name in loop.DATASETS:
        data = prepare(Dataset(name=name), folder)
        np.savez(folder / f"{name}.npz", X=data.X, y=data.y)
    theirs = measure(folder, loop.__file__, str(cores), str(seeds), OMP_NUM_THREADS="1")
    study = {
        "name": "speed",
        "seeds": seeds,
        "split": {"keep_copies_together": False},  # the loop's plain split
        "datasets": loop.DATASETS,
        "models": list(loop.MODELS),
        "techniques": list(loop.SAMPLERS),
    }
    ours = run_study(folder, study, "tables", "--cores", str(cores))
    expected, found = (
        pd.read_csv(folder / name, index_col=loop.KEYS)
        for name in ("loop.csv", "reports/speed/tables/runs.csv")
    )
    gap = np.abs(found.loc[expected.index, expected.columns] - expected).to_numpy().max()
    print(f"loop:      {theirs}\nskewbench: {ours}")
    print(f"{ours.wall / theirs.wall:.2f} times the loop's wall time")
    print(f"{len(expected)} fits; the scores differ by {gap:.0e} at most", flush=True)
    if not gap < 1e-7:  # the tables hold eight digits
        sys.exit("The scores do not agree.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as empty:
            one_round(Path(empty), options.cores, options.seeds)
