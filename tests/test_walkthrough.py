"""The numbers here come from plain scikit-learn, imbalanced-learn and XGBoost scripts."""

import numpy as np
import pytest
from helpers import ROOT, one, run_study, table

from skewbench.data.generated import generate
from skewbench.fitting.building import build
from skewbench.study.schema import Technique

LINEAR = "logistic_regression"
ON_BLOBS = {
    ("always_majority", "own"): (18, 262, 0, 7, 0, 113, 0.5),
    ("none", LINEAR): (18, 262, 2, 5, 0, 113, 0.955752),
    ("random_under", LINEAR): (18, 18, 7, 0, 46, 67, 0.946903),
    ("random_over", LINEAR): (262, 262, 7, 0, 31, 82, 0.954488),
    ("smote", LINEAR): (262, 262, 7, 0, 35, 78, 0.954488),
    ("class_weight", LINEAR): (18, 262, 7, 0, 35, 78, 0.954488),
    ("weight[minority_weight=5]", "liblinear"): (18, 262, 5, 2, 8, 105, 0.954488),
    ("weight[minority_weight=10]", "liblinear"): (18, 262, 7, 0, 23, 90, 0.954488),
    ("weight[minority_weight=50]", "liblinear"): (18, 262, 7, 0, 71, 42, 0.953224),
    ("balanced_random_forest", "own"): (18, 262, 4, 3, 22, 91, 0.832491),
}


def test_the_workflow_computes_and_shows_the_walkthrough(tmp_path):
    report = run_study(ROOT / "config" / "walkthrough.yaml", tmp_path, "all")
    runs = table(report, "runs").query("dataset == 'blobs'")
    for (technique, model), expected in ON_BLOBS.items():
        r = one(runs, technique=technique, model=model)
        found = r.train_minority, r.train_majority, r.tp, r.fn, r.fp, r.tn, r.roc_auc
        assert found == pytest.approx(expected, abs=1e-6), technique
    losses = [one(runs, technique=f"loss[minority_weight={w}]") for w in (1, 5, 10, 50)]
    assert [(run.tp, run.fp) for run in losses] == [(0, 0), (1, 4), (4, 12), (6, 57)]

    page = (report / "report.md").read_text(encoding="utf-8")
    for said in (
        "95.8%, with 2 of 7 minority rows found",
        "scores 94.2%",
        "4 of all 25 minority points lie on the minority side",
        "random_over leaves 9 to 21 copies of each minority point, 14.6 on average",
        "most of the effect is a moved threshold",
        "worth 14 points of recall",
    ):
        assert said in page
    for figure in (
        "blobs-samples-1",
        "blobs-samples-smote_k_1",
        "blobs-smote_step",
        "blobs-smote_trail",
        "blobs-boundaries-logistic_regression-1",
        "blobs-dial-liblinear-weight",
        "blobs-dial-small_xgboost-loss",
        "blobs3-boundaries-logistic_regression-1",
        "blobs3-confusion-logistic_regression-none",
    ):
        assert f"figures/{figure}.svg" in page
        assert (report / "figures" / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
    assert "(projection)" in page
    assert not list(report.glob("figures/classification20-boundaries*"))


@pytest.mark.parametrize(
    ("use", "minority", "majority"),
    [
        ("near_miss", [100], [100]),
        ("random_over", [900], [900]),
        ("smote", [900], [900]),
        ("smote_tomek", [900], [900]),
        ("smote_enn", [900], range(894, 898)),
    ],
)
def test_samplers_on_the_whole_of_classification20(use, minority, majority):
    X, y = generate("classification20", {})
    assert np.bincount(y).tolist() == [100, 900]
    counts = np.bincount(build(Technique(name=use), ROOT, 42).fit_resample(X, y)[1])
    assert counts[0] in minority
    assert counts[1] in majority
