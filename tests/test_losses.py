import numpy as np
import pytest
from helpers import one
from in_memory import compared
from scipy.special import softmax
from sklearn.datasets import make_classification
from xgboost import XGBClassifier

from skewbench.fitting.losses import FocalLoss, WeightedLoss
from skewbench.fitting.treatments import Setup


@pytest.mark.parametrize("gamma", [0, 0.5, 2, 5])
@pytest.mark.parametrize("classes", [2, 4])
def test_gradients_and_hessians_match_finite_differences(gamma, classes):
    rng = np.random.default_rng(0)
    y, weights = rng.integers(classes, size=200), rng.uniform(1, 9, classes)
    margins = rng.normal(0, 2, (200, classes))
    if classes == 2:
        margins[:, 0] = 0

    def loss(shift):
        p = softmax(margins + shift * np.eye(classes)[-1], axis=1)[np.arange(200), y]
        return -weights[y] * (1 - p) ** gamma * np.log(p)

    found = FocalLoss(weights, gamma).derivatives(y, margins if classes > 2 else margins[:, 1])
    gradient, hessian = (part.reshape(200, -1)[:, -1] for part in found)
    step = 1e-4
    assert gradient == pytest.approx((loss(step) - loss(-step)) / (2 * step), abs=1e-6)
    assert hessian == pytest.approx((loss(step) - 2 * loss(0) + loss(-step)) / step**2, abs=1e-4)


@pytest.mark.parametrize("minority", [0, 1])
def test_the_weighted_loss_is_xgboosts_own_weighting_whatever_the_label(minority):
    X, rare = make_classification(400, 5, weights=[0.9], random_state=0)
    y = rare if minority else 1 - rare
    ours = XGBClassifier(n_estimators=15, n_jobs=1)
    WeightedLoss(7).configure(Setup(ours, y, minority))
    ours.fit(X, y)
    start = 7 * rare.sum() / (7 * rare.sum() + (1 - rare).sum())
    theirs = XGBClassifier(n_estimators=15, n_jobs=1, scale_pos_weight=7, base_score=start)
    expected = theirs.fit(X, rare).predict_proba(X)[:, 1]
    assert ours.predict_proba(X)[:, minority] == pytest.approx(expected, abs=1e-5)


def test_balanced_weights_by_hand():
    y = np.repeat([0, 1], [18, 262])
    assert Setup(None, y, 0).class_weights(None) == pytest.approx([7.78, 0.53], abs=0.005)


def test_the_focal_loss_learns_a_rare_class_and_is_plain_xgboost_at_gamma_zero():
    runs = compared(
        datasets=["yeast_me2", "new_thyroid"],
        models=[{"name": "xgboost", "params": {"n_estimators": 20}}],
        techniques=[
            "focal_loss",
            {"name": "flat", "use": "focal_loss", "params": {"gamma": 0}},
        ],
    ).tables["runs"]
    for dataset in ("yeast_me2", "new_thyroid"):
        none, flat, focal = (
            one(runs, dataset=dataset, technique=t) for t in ("none", "flat", "focal_loss")
        )
        assert focal.roc_auc > 0.85
        assert flat.log_loss == pytest.approx(none.log_loss, abs=1e-5)
