import shutil

import pytest
from helpers import ROOT, build, claims, one, skewbench, table

from skewbench.errors import UserError

PLUGINS = """
import os, time
import numpy as np
from scipy.special import expit

class Sampler:
    def __init__(self, does): self.does = does
    def fit_resample(self, X, y):
        if self.does == "raises": raise ValueError("no good")
        if self.does == "hangs": time.sleep(600)
        if self.does == "dies": os.kill(os.getpid(), 9)
        if self.does == "exits": raise SystemExit(0)
        if self.does == "nonsense": return "X"
        if self.does == "short": return X[1:], y
        if self.does == "gaps": return X * np.nan, y
        if self.does == "labels": return X, y + 5
        if self.does == "draws":
            kept = np.random.random(len(y)) < 0.7
            return X[kept], y[kept]
        kept = X.copy(), y.copy()
        X[:], y[:] = 0, 0
        return kept

class Vandal:
    def fit(self, X, y): X[:], y[:] = 0, 0
    def predict(self, X):
        X[:] = 0
        return np.zeros(len(X))

class Babbler(Vandal):
    def predict(self, X): return np.full(len(X), 0.5)

def weighted(y, margin, weight=1):
    p, w = expit(margin), np.where(y == 1, weight, 1)
    return w * (p - y), w * p * (1 - p)

def data(rows):
    y = np.arange(rows) % 5 == 0
    return np.random.normal(y[:, None], 1, (rows, 3)), np.where(y, "rare", "usual")

def from_file(stem):
    import pandas as pd
    frame = pd.read_csv(stem + ".csv")
    return frame, frame.pop("label")

def neither(): return 3
"""
FAILING = {
    "raises": "ValueError: no good",
    "hangs": "time limit",
    "dies": "SIGKILL",
    "exits": "SystemExit",
    "nonsense": "must return X and y",
    "short": "shape",
    "gaps": "missing or infinite",
    "labels": "labels",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGINS)
    return tmp_path


def sampler(does):
    return {"name": does, "use": "mine.py:Sampler", "params": {"does": does}}


def test_a_misbehaving_plugin_is_a_failed_row(folder):
    techniques = [*map(sampler, FAILING), "mine.py:Babbler"]
    runs = table(
        build(folder, seeds=1, time_limit=4, datasets=["blobs"], techniques=techniques), "runs"
    )
    for name, said in (FAILING | {"Babbler": "one class"}).items():
        run = one(runs, technique=name)
        assert (run.status, said in run.reason) == ("failed", True), run
    assert one(runs, technique="none").tp == 2


def test_plugins_are_seeded_and_cannot_alter_what_others_see(folder):
    study = {
        "datasets": [{"use": "mine.py:data", "params": {"rows": 300}}],
        "models": [{"name": "a", "use": "mine.py:Vandal"}, "logistic_regression"],
        "techniques": [sampler("overwrites"), sampler("draws")],
    }
    runs = table(build(folder, **study), "runs")
    linear = runs.query("model == 'logistic_regression'")
    assert linear.query("technique != 'draws'").brier.nunique() == 1
    assert linear.query("technique == 'draws'").brier.nunique() == 2
    assert (linear.roc_auc > 0.75).all()
    shutil.rmtree(folder / "results")
    assert table(build(folder, **study), "runs").equals(runs)


def test_an_objective_of_ones_own_and_installed_classes(folder):
    report = build(
        folder,
        seeds=1,
        datasets=["blobs"],
        models=[
            {"name": "xgboost", "params": {"n_estimators": 10}},
            "sklearn.naive_bayes:GaussianNB",
        ],
        techniques=[
            {"use": "mine.py:weighted", "params": {"weight": 5}},
            {"name": "weighted_loss", "params": {"minority_weight": 5}},
            "imblearn.under_sampling:AllKNN",
            "sklearn.ensemble:ExtraTreesClassifier",
        ],
    )
    runs = table(report, "runs")
    mine, ours = (one(runs, technique=t, model="xgboost") for t in ("weighted", "weighted_loss"))
    assert mine.log_loss == pytest.approx(ours.log_loss, abs=1e-4)
    assert one(runs, technique="AllKNN", model="GaussianNB").train_majority < 262
    assert one(runs, technique="ExtraTreesClassifier").model == "own"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"techniques": ["mine.py:Samplr"]}, "Did you mean 'Sampler'"),
        ({"techniques": ["gone.py:X"]}, "no file"),
        ({"techniques": ["no_such_package:X"]}, "cannot be imported"),
        ({"techniques": ["mine.py:Sampler"]}, "cannot be built"),
        ({"techniques": ["mine.py:neither"]}, "is not a sampler"),
        ({"techniques": [{"name": "smote", "params": {"k": 3}}]}, "no parameter 'k'"),
        ({"models": [sampler("draws")]}, "not a classifier"),
        ({"models": [{"name": "xgboost", "params": {"class_weight": "balanced"}}]}, "no parameter"),
        ({"datasets": ["mine.py:neither"]}, "must return X and y"),
        ({"datasets": [{"use": "mine.py:from_file", "params": {"stem": "d"}}]}, "depends"),
    ],
)
def test_plugins_are_checked_before_any_fit(folder, keys, said):
    claims().to_csv(folder / "d.csv", index=False)
    with pytest.raises(UserError, match=said):
        build(folder, **{"datasets": ["blobs"]} | keys)
    assert not (folder / "results" / "s" / "fits").exists()


def test_the_example_project(tmp_path):
    leftovers = shutil.ignore_patterns("results", "reports", "logs", ".snakemake")
    project = shutil.copytree(ROOT / "examples" / "claims", tmp_path / "claims", ignore=leftovers)
    assert skewbench(project, "run", "study.yaml").endswith("Report: reports/claims/index.html\n")
    report = project / "reports" / "claims"
    assert set(table(report, "runs").status) == {"ok"}
    against = table(report, "comparisons").query("baseline == 'smote'")
    assert "jitter[spread=0.5]" in set(against.technique)
