"""The hash of a stored fit covers all of our code that decides it, and no other method's."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import claims, edit, read_frame
from in_memory import fitter_and_cell

from skewbench import PACKAGE
from skewbench.fitting.building import modules_of
from skewbench.workflow.freshness.code_hashes import SHARED, plain_fit_files

KINDS = [
    ("none", "logistic_regression"),
    ("smote", "knn"),
    ("smote_enn", "naive_bayes"),
    ("borderline_smote", {"name": "hist_gradient_boosting", "params": {"max_iter": 2}}),
    ({"name": "rus_boost", "params": {"n_estimators": 2}}, "knn"),
    ("class_weight", {"name": "lightgbm", "params": {"n_estimators": 2}, "raw": True}),
    ("none", {"name": "catboost", "params": {"iterations": 2}, "raw": True}),
    ("adasyn", "decision_tree"),
    ("kmeans_smote", "decision_tree"),
    ("tuned_threshold", "decision_tree"),
    ("class_weight", {"name": "random_forest", "params": {"n_estimators": 2}}),
    ("focal_loss", {"name": "xgboost", "params": {"n_estimators": 2}}),
    ("random_over", {"name": "xgboost", "params": {"n_estimators": 2}, "raw": True}),
    ({"name": "self_paced_ensemble", "params": {"n_estimators": 2}}, "knn"),
]


class TracingStore:
    """It stores nothing, and notes the code that runs while a plain fit is computed."""

    def __init__(self):
        self.code = set()

    def fetch(self, key, recipe, compute):
        before = sys.gettrace()
        sys.settrace(lambda frame, *event: self.code.add(frame.f_code))
        try:
            return compute()
        finally:
            sys.settrace(before)


def files_of_constants(code):
    """Reading a constant runs nothing in its file."""
    for node in ast.walk(ast.parse(Path(code.co_filename).read_bytes())):
        is_ours = isinstance(node, ast.ImportFrom) and node.module.startswith("skewbench.")
        if is_ours and any(n.name.isupper() and n.name in code.co_names for n in node.names):
            yield Path(sys.modules[node.module].__file__)


def test_the_hash_covers_what_fits_run_and_the_constants_that_they_read(tmp_path):
    frame = claims(400).assign(shop=[f"shop {n % 67}" for n in range(400)])
    frame.loc[::9, "amount"] = np.nan
    data = read_frame(tmp_path, frame, categories="target", missing_indicators=True, keep=["shop"])
    files, all_ran = plain_fit_files(), set()
    for technique, model in KINDS:
        fitter, cell = fitter_and_cell(data, technique, model)
        fitter.store = store = TracingStore()
        facts = fitter.fit(cell).facts
        assert facts.status == "ok", (technique, facts.reason)
        ours = [code for code in store.code if Path(code.co_filename).is_relative_to(PACKAGE)]
        ran = {Path(code.co_filename) for code in ours}
        read = {file for code in ours for file in files_of_constants(code)}
        own = [
            name for entry in (cell.technique, cell.model) if entry for name in modules_of(entry)
        ]
        covered = files[SHARED].union(*(files.get(name, ()) for name in own))
        # What the catalogue says of a method is in the hash as values, which the tests below check.
        assert (ran | read) - covered <= {PACKAGE / CATALOGUE}, technique
        all_ran |= ran
    assert PACKAGE / "data/splits/protocols.py" in all_ran  # for the folds of the target encoding
    assert set(PACKAGE.glob("fitting/libraries/[!_]*.py")) <= all_ran


CATALOGUE = "study/catalogue/methods.py"
# It fits with a copy of the source, and prints the methods that the store did not have.
FIT = """
import sys
from pathlib import Path
from skewbench.data.prepare import prepare
from skewbench.fitting.fitter import Cell, Fitter
from skewbench.fitting.training import brings_its_model
from skewbench.study.schema import Study
from skewbench.workflow.freshness.store import DiskStore
from skewbench.workflow.planning.plan import Plan

study, here = Study.model_validate_json(sys.argv[1]), Path.cwd()
plan = Plan(study, here, here)
fitter = Fitter(study, here, prepare(study.datasets[0], here), DiskStore(plan))
stored = lambda: {(file, file.stat().st_mtime_ns) for file in plan.store.rglob("*.npz")}
models = lambda t: [None] if brings_its_model(t, here) else study.models_for(t, "blobs")
for cell in (Cell(t, model, 0, 0) for t in study.techniques for model in models(t)):
    before = stored()
    assert fitter.fit(cell).facts.status == "ok"
    if before != stored():
        print(*cell.key)
"""
PLUG_IN = {"name": "mine", "use": "imblearn.over_sampling:RandomOverSampler", "models": "knn"}
STUDY = {
    "name": "s",
    "seeds": 1,
    "datasets": "blobs",
    "models": ["knn", {"name": "xgboost", "params": {"n_estimators": 2}}],
    "techniques": [{"name": "kmeans_smote", "models": "knn"}, "rus_boost", PLUG_IN],
}
ALL = {"none knn", "none xgboost", "kmeans_smote knn", "rus_boost own", "mine knn"}
NEW_SAMPLER = """
class Twice:
    def fit_resample(self, X, y):
        return X.repeat(1 + y, axis=0), y.repeat(1 + y)
"""


def refitted(folder, study=STUDY):
    command, env = [sys.executable, "-c", FIT, json.dumps(study)], {"PYTHONPATH": "src"}
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines())


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    shutil.copytree(PACKAGE, folder / "src/skewbench")
    assert refitted(folder) == ALL
    return folder


@pytest.fixture
def source(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path, dirs_exist_ok=True) / "src/skewbench"


def test_adding_and_rewording_methods_refits_nothing_else(source, tmp_path):
    (source / "fitting/samplers/twice.py").write_text(NEW_SAMPLER)
    entry = '"twice": Method("twice", "skewbench.fitting.samplers.twice:Twice", "Copies."),'
    edit(source / CATALOGUE, "\nTECHNIQUES = {", "\nTECHNIQUES = {" + entry)
    edit(source / CATALOGUE, "Five nearest neighbours.", "The five nearest rows vote.")
    edit(source / CATALOGUE, '"k-means SMOTE"', '"clustered SMOTE"')
    edit(source / CATALOGUE, "cost=0.5", "cost=5")
    study = STUDY | {"techniques": [*STUDY["techniques"], "twice"]}
    assert refitted(tmp_path, study) == {"twice knn", "twice xgboost"}


def test_a_methods_own_defaults_code_and_quirks_refit_it_and_the_plugins(source, tmp_path):
    edit(source / CATALOGUE, '"learning_rate": 0.1', '"learning_rate": 0.2')
    edit(source / "fitting/samplers/cluster_smote.py", "gives up", "stops")
    edit(source / "fitting/libraries/xgboost.py", "every core", "all cores")
    assert refitted(tmp_path) == ALL - {"none knn"}


def test_shared_code_refits_everything(source, tmp_path):
    edit(source / "fitting/encoding.py", "_MISSING = -1.0", "_MISSING = -2.0")
    assert refitted(tmp_path) == ALL
