"""The hash of a stored fit must cover all of our code that decides it."""

import ast
import sys
from pathlib import Path

import numpy as np
from helpers import claims, read_frame
from in_memory import fitter_and_cell

from skewbench import PACKAGE
from skewbench.workflow.freshness.code_hashes import plain_fit_files

KINDS = [
    ("none", "logistic_regression"),
    ("smote", "knn"),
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
    store = TracingStore()
    data = read_frame(tmp_path, frame, categories="target", missing_indicators=True, keep=["shop"])
    for technique, model in KINDS:
        fitter, cell = fitter_and_cell(data, technique, model)
        fitter.store = store
        facts = fitter.fit(cell).facts
        assert facts.status == "ok", (technique, facts.reason)
    ours = [code for code in store.code if Path(code.co_filename).is_relative_to(PACKAGE)]
    ran = {Path(code.co_filename) for code in ours}
    assert (
        PACKAGE / "data" / "splits" / "protocols.py" in ran
    )  # for the folds of the target encoding
    read = {file for code in ours for file in files_of_constants(code)}
    assert sorted(map(str, (ran | read) - plain_fit_files())) == []
