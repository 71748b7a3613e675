"""Time `skewbench predict` on a million rows against pandas and the bare estimator."""

import argparse
import tempfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from measuring import measure
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import skewbench

SCRIPT = """
import joblib, pandas as pd
rows = pd.read_csv("new.csv")
score = joblib.load("plain.joblib").predict_proba(rows)[:, 1]
rows.assign(score=score, decision=(score > 0.5) * 1).to_csv("theirs.csv", index=False)
"""
NUMBERS, WORDS = [f"n{n}" for n in range(16)], [f"w{n}" for n in range(4)]


def made_up(rows: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, len(NUMBERS))).round(4), columns=NUMBERS)
    frame[WORDS] = rng.choice(["north", "south", "east", "west", "other"], (rows, len(WORDS)))
    frame["n1"] = frame.n1.mask(rng.random(rows) < 0.05)
    return frame, (rng.logistic(size=rows) < frame.n0 - 3) * 1


def main(folder: Path, rows: int) -> None:
    X, y = made_up(20_000, 0)
    results = skewbench.compare(X, y, seeds=1, models="xgboost", techniques=[], progress=False)
    results.export(folder / "ours.model")
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer(
        (numbers, NUMBERS), (OneHotEncoder(sparse_output=False), WORDS)
    )
    joblib.dump(make_pipeline(columns, XGBClassifier()).fit(X, y), folder / "plain.joblib")
    made_up(rows, 1)[0].to_csv(folder / "new.csv", index=False)
    theirs = measure(folder, "-c", SCRIPT)
    ours = measure(
        folder, "-m", "skewbench", "predict", "ours.model", "new.csv", "--output=ours.csv"
    )
    print(f"script:  {theirs}\npredict: {ours}\n{ours.wall / theirs.wall:.2f} times its wall time")
    expected, found = (
        pd.read_csv(folder / f"{n}.csv", usecols=["score"]) for n in ("theirs", "ours")
    )
    if not np.allclose(found, expected, atol=1e-6):
        raise SystemExit("The scores do not agree.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as empty:
        main(Path(empty), parser.parse_args().rows)
