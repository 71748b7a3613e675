"""Running studies through the real command. For numbers alone, in_memory.py is quicker."""

import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skewbench.data.prepare import prepare
from skewbench.errors import UserError
from skewbench.study.load import check_study
from skewbench.workflow.study_file import load_study

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "skewbench"]
LEFTOVERS = shutil.ignore_patterns("results", "reports", "logs", ".snakemake")


def skewbench(folder, *words, env=None, status=0, command=COMMAND, **options):
    done = subprocess.run(
        [*command, *map(str, words)],
        cwd=folder,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
        **options,
    )
    assert status is None or done.returncode == status, done.stdout
    return done.stdout


def write_study(folder, **study):
    folder.mkdir(parents=True, exist_ok=True)
    defaults = {"name": "s", "seeds": 2, "models": ["logistic_regression"], "techniques": []}
    path = folder / "study.yaml"
    path.write_text(json.dumps(defaults | study, ensure_ascii=False), encoding="utf-8")
    return path


def run_study(file, folder, goal="tables"):
    """Returns the report's folder. A message that stops the run is raised as a UserError."""
    said = skewbench(folder, "run", file, goal, "--cores", "2", status=None)
    if said.splitlines()[-1].startswith(("Report: ", "Tables: ")):
        return folder / "reports" / load_study(file).name
    assert "skewbench: " in said, said + "".join(
        log.read_text() for log in folder.glob("logs/**/*.log")
    )
    raise UserError(said[said.index("skewbench: ") :])


def build(folder, goal="tables", **study):
    return run_study(write_study(folder, **study), folder, goal)


def stored_fits(folder):
    fits = folder.glob("results/.fits/*/*.npz")
    return {(path.name, path.stat().st_mtime_ns) for path in fits}


def new_fits(folder, *words, **options):
    """Runs study.yaml, and counts the plain fits that this took."""
    before = stored_fits(folder)
    skewbench(folder, "run", "study.yaml", *words, **options)
    return len(stored_fits(folder) - before)


def from_nothing(folder, goal="tables"):
    fresh = shutil.copytree(folder, folder.with_name("fresh"), ignore=LEFTOVERS)
    skewbench(fresh, "run", "study.yaml", goal)
    return contents(fresh / "reports" / "s")


def edit(path, old, new):
    """With an older time, and often the same size: the hardest edit to notice."""
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    os.utime(path, (1e9, 1e9))


def table(report, name):
    return pd.read_csv(
        report / "tables" / f"{name}.csv", dtype={"label": str, "minority_label": str}
    )


def one(frame, **where):
    for column, value in where.items():
        frame = frame[frame[column] == value]
    (row,) = frame.itertuples()
    return row


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def claims(rows=300, seed=0, labels=("fraud", "genuine")):
    rng = np.random.default_rng(seed)
    rare = np.arange(rows) % 6 == 0
    return pd.DataFrame(
        {
            "amount": (rng.normal(50, 10, rows) + 12 * rare).round(2),
            "age": (rng.normal(40, 9, rows) - 6 * rare).round(1),
            "region": rng.choice(["north", "south", "zürich"], rows),
            "label": np.where(rare, *labels),
        }
    )


def read(path, **keys):
    entry = {"name": "d", "path": path.name, "target": "label"} | keys
    return prepare(check_study({"name": "s", "datasets": [entry]}, "s").datasets[0], path.parent)


def read_frame(folder, frame, **keys):
    frame.to_csv(folder / "d.csv", index=False)
    return read(folder / "d.csv", **keys)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        stop = pytest.fail if os.environ.get("SKEWBENCH_REQUIRE_TOOLS") else pytest.skip
        stop(f"{names[0]} is not installed")
    return found


def is_locked(library):
    """Whether this is the release that `make` installs, and that made the committed reports."""
    pin = f"{library}=={import_module(library).__version__}"
    return pin in (ROOT / "requirements.lock").read_text().split()
