import shutil
from importlib import metadata

import pytest
from helpers import LEFTOVERS, ROOT, build, one, skewbench, stored_fits, table
from in_memory import compared

from skewbench.errors import UserError

PLUGINS = """
import os, time
import numpy as np
from joblib import Parallel, delayed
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

def half(rows): return rows[: len(rows) // 2]

class InParallel:
    def __init__(self, backend=None): self.backend = backend
    def fit_resample(self, X, y):
        return Parallel(2, backend=self.backend)(delayed(half)(rows) for rows in (X, y))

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


def test_an_objective_of_ones_own_installed_classes_and_joblib(folder):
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
            {"use": "mine.py:InParallel", "sweep": {"backend": [None, "loky", "multiprocessing"]}},
            "sklearn.ensemble:ExtraTreesClassifier",
        ],
    )
    runs = table(report, "runs")
    mine, ours = (one(runs, technique=t, model="xgboost") for t in ("weighted", "weighted_loss"))
    assert mine.log_loss == pytest.approx(ours.log_loss, abs=1e-4)
    assert one(runs, technique="AllKNN", model="GaussianNB").train_majority < 262
    assert one(runs, technique="ExtraTreesClassifier").model == "own"
    halved = runs[runs.technique.str.startswith("InParallel")]
    assert list(halved.train_minority + halved.train_majority) == [140] * 6
    pins = (report / "requirements.txt").read_text().splitlines()
    assert f"scikit-learn=={metadata.version('scikit-learn')}" in pins
    assert not [pin for pin in pins if pin.startswith(("skewbench", "pytest"))]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"techniques": ["mine.py:Samplr"]}, "Did you mean 'Sampler'"),
        ({"techniques": ["no_such_package:X"]}, "cannot be imported"),
        ({"techniques": ["mine.py:neither"]}, "is not a sampler"),
        ({"techniques": [{"name": "smote", "params": {"k": 3}}]}, "no parameter 'k'"),
        ({"models": [sampler("draws")]}, "not a classifier"),
        ({"models": [{"name": "xgboost", "params": {"class_weight": "balanced"}}]}, "no parameter"),
        ({"datasets": ["mine.py:neither"]}, "must return X and y"),
    ],
)
def test_a_plugin_that_cannot_be_built_is_named(folder, keys, said):
    with pytest.raises(UserError, match=said):
        compared(folder, **keys)


def test_a_plugin_that_lacks_its_params_stops_the_run_before_any_fit(folder):
    with pytest.raises(UserError, match=r"techniques\[Sampler\].*cannot be built"):
        build(folder, datasets=["blobs"], techniques=["mine.py:Sampler"])
    assert not stored_fits(folder)


def test_a_plugins_packages_are_pinned_with_what_they_need(folder):
    (folder / "more.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Model(GaussianNB):\n"
        "    def fit(self, X, y):\n"
        "        import markdown_it\n"
        "        return super().fit(X, y)\n"
    )
    report = build(folder, seeds=1, datasets=["blobs"], models=["more.py:Model"], detail="overview")
    pins = (report / "requirements.txt").read_text().splitlines()
    for name in ("markdown-it-py", "mdurl"):
        assert f"{name}=={metadata.version(name)}" in pins


def test_the_example_project(tmp_path):
    project = shutil.copytree(ROOT / "examples" / "claims", tmp_path / "claims", ignore=LEFTOVERS)
    assert skewbench(project, "run", "study.yaml").endswith("Report: reports/claims/index.html\n")
    report = project / "reports" / "claims"
    assert set(table(report, "runs").status) == {"ok"}
    against = table(report, "comparisons").query("baseline == 'smote'")
    assert "jitter[spread=0.5]" in set(against.technique)
