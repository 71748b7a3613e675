"""The CPU time of every command and function, on inputs of each shape and ten times larger."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import measure

USUAL = {"rows": 4000, "columns": 10, "levels": 20, "groups": 0, "classes": 2, "methods": 2}
# What makes each shape, at its usual size and at ten times that.
SHAPES: dict[str, list[dict[str, int]]] = {
    "long": [{"rows": 50_000}, {"rows": 500_000}],
    "wide": [{"rows": 1000, "columns": 500}, {"rows": 1000, "columns": 5000}],
    "levels": [{"rows": 20_000, "levels": 500}, {"rows": 20_000, "levels": 5000}],
    "groups": [{"rows": 5000, "groups": 1000}, {"rows": 50_000, "groups": 10_000}],
    "classes": [{"classes": 3}, {"classes": 30}],
    "methods": [{"methods": 10}, {"methods": 100}],
}
COMPARE = "import json, skewbench; skewbench.compare(**json.load(open('s.yaml')), progress=False)"
CALLS = {
    "init": "-m skewbench init d.csv --target y",
    "run": "-m skewbench run s.yaml",
    "verify": "-m skewbench verify reports/s",
    "predictions": "-m skewbench predictions reports/s --output p.parquet",
    "export": "-m skewbench export reports/s --output s.model",
    "predict": "-m skewbench predict s.model d.csv --output scored.csv",
}
SCRIPTS = {"compare": COMPARE, "load": "import skewbench; skewbench.load('reports/s')"}


def write_inputs(folder: Path, size: dict[str, int]) -> None:
    rng, rows = np.random.default_rng(3), size["rows"]
    frame = pd.DataFrame(rng.normal(size=(rows, size["columns"])).round(3)).add_prefix("x")
    is_rare = rng.logistic(size=rows) < frame.x0 - 1.5
    frame["y"] = is_rare * rng.integers(1, size["classes"], rows)
    frame["shop"] = [f"s{n}" for n in rng.integers(size["levels"], size=rows)]
    dataset = {"path": "d.csv", "target": "y", "keep": "shop"}
    if size["groups"]:
        frame["person"], dataset["group"] = rng.integers(size["groups"], size=rows), "person"
    frame.to_csv(folder / "d.csv", index=False)
    weights = {"minority_weight": list(range(2, size["methods"] + 1))}
    study = {"name": "s", "seeds": 1, "datasets": [dataset], "models": ["logistic_regression"]}
    study["techniques"] = [{"name": "class_weight", "sweep": weights}]
    (folder / "s.yaml").write_text(json.dumps(study), encoding="utf-8")


def seconds(size: dict[str, int]) -> list[float]:
    commands = [*(line.split() for line in CALLS.values()), *(["-c", s] for s in SCRIPTS.values())]
    with tempfile.TemporaryDirectory() as empty:
        write_inputs(Path(empty), USUAL | size)
        return [measure(Path(empty), *command).cpu for command in commands]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    print("| Input |", " | ".join(f"`{name}`" for name in CALLS | SCRIPTS), "|")
    for shape in parser.parse_args().shapes:
        for size in SHAPES[shape]:
            name = ", ".join(f"{count:,} {what}" for what, count in size.items())
            print(f"| {name} |", " | ".join(f"{s:.0f}" for s in seconds(size)), "|", flush=True)
