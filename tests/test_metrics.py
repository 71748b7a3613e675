import numpy as np
import pytest
from helpers import claims, one
from imblearn.metrics import geometric_mean_score, specificity_score
from in_memory import compared
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skewbench.metrics.costs import RowCosts
from skewbench.metrics.scorer import Predictions, Scorer, Scoring
from skewbench.metrics.weights import Weights
from skewbench.study.catalogue.metrics import METRICS, metrics_for
from skewbench.study.schema import Costs


def reference(truth, called, risk, weight=None):
    """For truth and calls as booleans."""
    w = {"sample_weight": weight}
    precision, recall, _ = sk.precision_recall_curve(truth, risk, **w)
    false_rate, true_rate, _ = sk.roc_curve(truth, risk, drop_intermediate=False, **w)
    return {
        "accuracy": sk.accuracy_score(truth, called, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, called, **w),
        "precision": sk.precision_score(truth, called, zero_division=0, **w),
        "recall": sk.recall_score(truth, called, **w),
        # imbalanced-learn's does not weight the true negatives.
        "specificity": specificity_score(truth, called)
        if weight is None
        else sk.recall_score(~truth, ~called, **w),
        "f1": sk.f1_score(truth, called, **w),
        "g_mean": geometric_mean_score(truth, called, **w),
        "mcc": sk.matthews_corrcoef(truth, called, **w),
        "cost": np.average(20 * (truth & ~called) + (~truth & called), weights=weight),
        "saving": np.average(20 * (truth & called) - (~truth & called), weights=weight),
        "flagged": np.average(called, weights=weight),
        "recall_at_specificity": true_rate[false_rate <= 0.05].max(),
        "net_benefit": np.average((risk >= 0.1) * np.where(truth, 1, -1 / 9), weights=weight),
        "roc_auc": sk.roc_auc_score(truth, risk, **w),
        "average_precision": sk.average_precision_score(truth, risk, **w),
        "recall_at_precision": recall[precision >= 0.5].max(),
        "brier": sk.brier_score_loss(truth, risk, **w),
        "log_loss": sk.log_loss(truth, risk, **w),
        "mean_predicted": np.average(risk, weights=weight),
    }


@pytest.mark.parametrize("labels", [(0, 1), (1, 0), (-1, 1), ("fraud", "ok"), ("yes", "no")])
def test_every_metric_matches_a_plain_script(tmp_path, labels):
    data = claims(400, labels=labels).drop(columns="region")
    data.to_csv(tmp_path / "d.csv", index=False)
    report = compared(
        tmp_path,
        datasets=[{"path": "d.csv", "target": "label"}],
        costs={"false_negative": 20, "false_positive": 1},
    ).tables
    train, test = train_test_split(data, test_size=0.3, random_state=42, stratify=data.label)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(
        train.iloc[:, :2], train.label
    )
    risk = model.predict_proba(test.iloc[:, :2])[:, list(model.classes_).index(labels[0])]
    truth, odds = (test.label == labels[0]).to_numpy(), logit(risk)
    slope = LogisticRegression(C=np.inf, tol=1e-12).fit(odds[:, None], truth)
    expected = reference(truth, model.predict(test.iloc[:, :2]) == labels[0], risk) | {
        "recall_at_budget": truth[np.argsort(-risk)[:6]].sum() / truth.sum(),
        "calibration_slope": slope.coef_[0, 0],
        "calibration_intercept": brentq(lambda a: (expit(odds + a) - truth).sum(), -9, 9),
    }
    assert expected.keys() == {name for name in METRICS if "macro" not in name}
    run = one(report["runs"], seed=0)
    assert {name: getattr(run, name) for name in expected} == pytest.approx(expected, abs=1e-6)
    assert one(report["datasets"]).minority_label == str(labels[0])


@pytest.mark.parametrize("seed", range(20))
def test_weighted_metrics_with_ties_match_scikit_learn(seed):
    rng, minority = np.random.default_rng(seed), seed % 2
    truth = rng.permutation(60) < rng.integers(2, 25)
    risk = np.clip(rng.random(60) * 0.7 + 0.3 * truth, 0.1, 0.9).round(1)
    called, weight = risk > rng.random(), rng.exponential(size=60)
    y, classes = (np.where(flags, minority, 1 - minority) for flags in (truth, called))
    scores = np.column_stack([1 - risk, risk][:: 1 if minority else -1])
    costs = RowCosts.of(Costs(false_negative=20, false_positive=1), truth, {})
    totals = np.bincount(y, weight)[:, None]
    weights = Weights(np.arange(60), weight[:, None], totals, np.zeros((2, 4, 1)))
    expected = reference(truth, called, risk, weight)
    scorer = Scorer(y, Predictions(classes, scores, True), Scoring(2, minority, costs))
    found = scorer.weighted(list(expected), weights)[:, 0, 0]
    assert dict(zip(expected, found, strict=True)) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_multiclass_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(4, 200, p=[0.6, 0.2, 0.05, 0.15])
    scores = rng.dirichlet(np.ones(4), 200) * 0.8 + 0.2 * np.eye(4)[y]
    called = scores.argmax(axis=1)
    expected = {
        "macro_f1": sk.f1_score(y, called, average="macro"),
        "macro_precision": sk.precision_score(y, called, average="macro"),
        "macro_recall": sk.recall_score(y, called, average="macro"),
        "macro_roc_auc": sk.roc_auc_score(y, scores, multi_class="ovr"),
        "macro_average_precision": sk.average_precision_score(y, scores),
        "recall": sk.recall_score(y == 2, called == 2),
        ("f1", 3): sk.f1_score(y == 3, called == 3),
        "mcc": sk.matthews_corrcoef(y, called),
        "g_mean": geometric_mean_score(y, called),
        "log_loss": sk.log_loss(y, scores),
        "brier": sk.brier_score_loss(y, scores),
    }
    found = Scorer(y, Predictions(called, scores, True), Scoring(4, 2)).observed(expected)
    assert found == pytest.approx(list(expected.values()))


def observed(y, risk, names, **settings):
    y, risk = np.array(y), np.array(risk)
    predictions = Predictions((risk > 0.5) * 1, np.column_stack([1 - risk, risk]), True)
    scoring = Scoring(2, 1, settings=Scoring(2, 1).settings | settings)
    return Scorer(y, predictions, scoring).observed(names)


def test_net_benefit_and_a_tie_at_the_budget_by_hand():
    y, risk = [1, 1, 0, 0, 0, 1, 0, 0, 0, 0], [0.9, 0.4, 0.4, 0.4, 0.2, 0.1, 0.1, 0.1, 0, 0]
    # From 20%, two are found with three false alarms, each worth 20 / 80 of a found row.
    assert observed(y, risk, ["net_benefit"], risk_threshold=0.2) == [pytest.approx(0.125)]
    # Two alerts: the first row, and a third of the tie.
    assert observed(y, risk, ["recall_at_budget"], alert_budget=0.2) == [pytest.approx(4 / 9)]


@pytest.mark.parametrize(
    ("label", "own"), [(0, {"specificity"}), (1, {"recall", "precision", "f1"})]
)
def test_rows_of_one_class_have_only_the_metrics_that_mean_something(label, own):
    names = metrics_for(2, has_costs=False)
    values = observed([label] * 3, [0.2, 0.6, 0.7], names)
    always = {"accuracy", "flagged", "brier", "log_loss", "net_benefit", "mean_predicted"}
    assert {
        name for name, value in zip(names, values, strict=True) if value == value
    } == always | own
