import numpy as np
import pytest
import simulation
from helpers import build, one, table
from scipy import stats

from skewbench.metrics.scorer import Predictions, Scoring
from skewbench.stats.comparing import Rules, compare
from skewbench.stats.estimates import Design, evaluate
from skewbench.stats.intervals import score_interval, seed_interval


def labels(minority, majority):
    return np.repeat([1, 0], [minority, majority])


def design(y, units=None, repeats=1):
    test = y, np.arange(len(y)) if units is None else units
    return Design([test] * repeats, Scoring(2, 1), round(len(y) / 0.3), True)


def finding(y, found):
    return Predictions((np.arange(len(y)) < found) * 1)


def recall_interval(runs, plan):
    return score_interval("recall", evaluate(runs, plan).metrics["recall"], plan, 0.95)


def test_a_small_simulation_covers():
    effort = simulation.Effort(
        training_sets=2, draws_each=40, population=32_000, seed_pool=6, repeated=0
    )
    made = simulation.tables(simulation.simulate(effort, [7, 30], ["linear"]))
    assert made["Coverage of scores"].mean().min() >= 0.92
    assert made["Coverage of differences"].mean().min() >= 0.9
    assert made["Studies with a false verdict"].mean().max() <= 0.07
    assert made["Coverage of the interval across seeds"].mean().max() < 0.3
    assert made["Power"].loc["recall", ("linear", 30)] > 0.8


@pytest.mark.parametrize(("found", "rows"), [(7, 7), (0, 7), (2, 7), (20, 30), (150, 200)])
def test_recall_has_jeffreys_interval_and_never_zero_width(found, rows):
    y = labels(rows, 10 * rows)
    low, high = stats.beta(found + 0.5, rows - found + 0.5).interval(0.95)
    expected = min(low, found / rows), max(high, found / rows)
    assert recall_interval([[finding(y, found)] * 3], design(y)) == pytest.approx(
        expected, abs=0.03
    )


def test_copies_in_a_group_add_no_certainty():
    y = labels(30, 300)
    alone = recall_interval([[finding(y, 20)]], design(y))
    many, units = np.repeat(y, 10), np.repeat(np.arange(len(y)), 10)
    runs = [[finding(many, 200)]]
    assert recall_interval(runs, design(many, units)) == pytest.approx(alone, abs=0.02)
    assert np.ptp(recall_interval(runs, design(many))) < 0.4 * np.ptp(alone)


def test_seeds_widen_the_interval_and_have_their_own():
    y, found = labels(1000, 2000), np.array([500, 700, 600])
    estimate = evaluate([[finding(y, n) for n in found]], design(y)).metrics["recall"]
    expected = stats.t.interval(0.95, 2, 0.6, stats.sem(found / 1000))
    assert seed_interval(estimate, 0.95) == pytest.approx((0.1, *expected))
    assert np.ptp(score_interval("recall", estimate, design(y), 0.95)) > 0.9 * np.ptp(expected)


def test_repeats_get_nadeau_and_bengios_width():
    y, found = labels(3000, 6000), np.array([1500, 1800, 2100, 1650, 1950])
    scale = np.sqrt((1 / 5 + 0.3 / 0.7) * (found / 3000).var(ddof=1))
    interval = recall_interval([[finding(y, n)] for n in found], design(y, repeats=5))
    assert interval == pytest.approx(stats.t.interval(0.95, 4, 0.6, scale), abs=0.005)


@pytest.mark.parametrize(
    ("rows", "ours", "theirs", "family", "verdict"),
    [
        (200, 160, 120, 10, "better"),
        (200, 120, 160, 10, "worse"),
        (7, 7, 7, 1, "unclear"),
        (2000, 1500, 1500, 10, "equivalent"),
        (200, 126, 120, 1, "better"),
        (200, 126, 120, 40, "unclear"),
    ],
)
def test_verdicts(rows, ours, theirs, family, verdict):
    y = labels(rows, 3 * rows)
    plan = design(y)
    method, baseline = (evaluate([[finding(y, n)]], plan) for n in (ours, theirs))
    result = compare(method, baseline, "recall", plan, Rules(), family)
    assert (result.verdict, result.difference) == (verdict, pytest.approx((ours - theirs) / rows))


def test_a_method_with_a_failed_seed_gets_no_verdict():
    y = labels(200, 600)
    plan = design(y)
    lucky, baseline = (
        evaluate([[finding(y, 200), None]], plan),
        evaluate([[finding(y, 50)] * 2], plan),
    )
    result = compare(lucky, baseline, "recall", plan, Rules(), 1)
    assert (result.verdict, np.isnan(result.difference)) == ("unclear", True)


def test_directions_baselines_repeats_and_independence_from_other_techniques(tmp_path):
    study = {"datasets": [{"name": "gaussians", "params": {"rows": 3000}}], "split": {"repeats": 3}}
    techniques = ["smote", "random_under", "always_majority"]
    report = build(tmp_path / "a", **study, techniques=techniques, baselines=["smote"])
    comparisons = table(report, "comparisons")
    for metric, verdict in (("recall", "better"), ("brier", "worse"), ("log_loss", "worse")):
        row = one(comparisons, technique="smote", baseline="none", metric=metric)
        assert (row.verdict, row.difference > 0) == (verdict, True)
    assert one(comparisons, technique="none", baseline="smote", metric="brier").verdict == "better"
    own = one(comparisons, technique="always_majority", baseline="none", metric="roc_auc")
    assert (own.verdict, own.baseline_model) == ("worse", "logistic_regression")
    assert (
        one(table(report, "best"), technique="always_majority", metric="average_precision").standing
        == "behind"
    )
    assert table(report, "runs").query("technique == 'none'").roc_auc.nunique() == 3
    summary = table(report, "summary").dropna(subset="mean")
    assert ((summary.low <= summary["mean"]) & (summary["mean"] <= summary.high)).all()
    assert (summary.low < summary.high).all()
    alone = table(build(tmp_path / "b", **study, techniques=["smote"]), "summary")
    assert alone.equals(summary.query("technique in ('none', 'smote')").reset_index(drop=True))


def test_stratified_repeats_do_not_make_the_class_shares_surer():
    """Always answering the majority scores its share, which is known from the whole dataset."""
    y = labels(60, 540)
    never = Predictions(np.zeros(len(y), dtype=int))
    binomial = 2 * 1.96 * np.sqrt(0.1 * 0.9 / 2000)
    for repeats in (1, 5):
        plan = design(y, repeats=repeats)
        found = evaluate([[never]] * repeats, plan).metrics["accuracy"]
        assert found.mean == 0.9
        low, high = score_interval("accuracy", found, plan, 0.95)
        assert high - low == pytest.approx(binomial, rel=0.1)


def test_agreeing_on_a_few_easy_minority_rows_does_not_make_rankings_equal():
    y, rng = labels(7, 100), np.random.default_rng(0)
    plan = design(y)

    def ranked(majority, highest=0.79):
        risk = np.concatenate([np.linspace(0.8, 0.9, 7), [highest], majority])
        return evaluate([[Predictions(y, np.column_stack([1 - risk, risk]))]], plan)

    first = rng.uniform(0, 0.5, 99)
    alike, unlike = (
        compare(ranked(other), ranked(first, 0.81), "roc_auc", plan, Rules(), 1)
        for other in (first + rng.normal(0, 0.002, 99), rng.uniform(0, 0.5, 99))
    )
    assert alike.difference == unlike.difference == pytest.approx(1 / 700)
    assert (alike.verdict, unlike.verdict) == ("equivalent", "unclear")
