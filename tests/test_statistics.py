import numpy as np
import pytest
import simulation
from helpers import one
from in_memory import compared
from scipy import stats
from scipy.special import expit

from skewbench.metrics.scorer import Predictions, Scoring
from skewbench.stats.one_dataset.design import Design
from skewbench.stats.one_dataset.differences import Rules, compare
from skewbench.stats.one_dataset.estimates import evaluate
from skewbench.stats.one_dataset.intervals import seed_interval
from skewbench.tables.one_dataset.scored_method import interval_of


def labels(minority, majority):
    return np.repeat([1, 0], [minority, majority])


def design(y, units=None, X=None, repeats=1):
    units = np.arange(len(y)) if units is None else units
    X = np.random.default_rng(0).normal(size=(len(y), 8)) if X is None else X
    return Design(X, y, units, [[np.arange(len(y))]] * repeats, Scoring(2, 1))


def finding(y, found):
    return Predictions((np.arange(len(y)) < found) * 1)


def scoring(risk):
    return Predictions((risk > 0.5) * 1, np.column_stack([1 - risk, risk]), True)


def interval(runs, plan, metric="recall"):
    found = interval_of(evaluate(runs, plan, [metric]), metric, plan, 0.95)
    return found["low"], found["high"]


def gap(ours, theirs, plan, metric, family=1):
    method, baseline = (evaluate([runs], plan, [metric]) for runs in (ours, theirs))
    return compare(method, baseline, metric, plan, Rules(), family)


def test_a_small_simulation_covers_and_can_fail():
    records = simulation.run_cell(simulation.CELLS[1], draws=12, seed=0)
    (cell,) = simulation.overview(simulation.tables(records)).itertuples()
    assert min(cell.scores, cell.differences) > 0.88
    careless = records.assign(hit=records.what == "false verdict", width=records.width * 2)
    assert len(simulation.broken_promises(simulation.tables(careless))) >= 6


@pytest.mark.parametrize(("found", "rows"), [(7, 7), (0, 7), (2, 7), (20, 30), (150, 200)])
def test_recall_lies_between_jeffreys_interval_and_the_exact_one(found, rows):
    y = labels(rows, 100 * rows)
    low, high = interval([[finding(y, found)] * 3], design(y))
    jeffreys = stats.beta(found + 0.5, rows - found + 0.5).interval(0.95)
    exact = stats.binomtest(found, rows).proportion_ci()
    assert exact.low - 0.005 <= low <= min(jeffreys[0] + 0.01, found / rows)
    assert exact.high + 0.005 >= high >= max(jeffreys[1] - 0.01, found / rows)


def test_many_rows_get_the_textbook_widths():
    """Here rows share buckets, and neighbouring scores are joined."""
    y, rng = labels(5000, 50_000), np.random.default_rng(0)
    risk, plan = expit(rng.normal(2 * y - 2)), design(y)
    places = stats.rankdata(risk) - np.append(*map(stats.rankdata, (risk[:5000], risk[5000:])))
    errors = {
        "roc_auc": np.hypot(stats.sem(places[:5000] / 50_000), stats.sem(places[5000:] / 5000)),
        "brier": stats.sem((risk - y) ** 2),
        "recall": stats.sem(risk[:5000] > 0.5),
        "precision": stats.sem(y[risk > 0.5]),
    }
    for metric, error in errors.items():
        width = np.ptp(interval([[scoring(risk)]], plan, metric))
        assert width == pytest.approx(2 * 1.96 * error, rel=0.1), metric


@pytest.mark.parametrize("found", [20, 30])
def test_copies_in_a_group_add_no_certainty(found):
    y = labels(30, 300)
    alone = interval([[finding(y, found)]], design(y))
    many, units = np.repeat(y, 10), np.repeat(np.arange(len(y)), 10)
    runs, X = [[finding(many, 10 * found)]], design(y).X[units]
    assert interval(runs, design(many, units, X)) == pytest.approx(alone, abs=0.02)
    assert np.ptp(interval(runs, design(many))) < 0.4 * np.ptp(alone)


@pytest.mark.parametrize("groups", [60, 600])
def test_groups_that_mean_nothing_cost_nothing(groups):
    y, rng = labels(60, 6000), np.random.default_rng(0)
    runs = [[scoring(expit(rng.normal(4.5 * y - 4)))]]
    plans = design(y, rng.integers(groups, size=len(y))), design(y)
    metrics = "precision", "recall", "specificity", "average_precision", "roc_auc", "brier"
    widths = np.array([[np.ptp(interval(runs, p, metric)) for p in plans] for metric in metrics])
    assert (widths[:, 0] / widths[:, 1]).max() < 1.25
    assert (widths[:, 0] / widths[:, 1]).mean() < 1.1


def test_seeds_widen_the_interval_and_have_their_own():
    y, found = labels(1000, 2000), np.array([500, 700, 600])
    runs = [[finding(y, n) for n in found]]
    estimate = evaluate(runs, design(y), ["recall"]).metrics["recall"]
    expected = stats.t.interval(0.95, 2, 0.6, stats.sem(found / 1000))
    assert seed_interval(estimate, 0.95) == pytest.approx((0.1, *expected))
    assert np.ptp(interval(runs, design(y))) > 0.9 * np.ptp(expected)


def test_testing_the_same_rows_again_adds_no_certainty():
    y = labels(50, 500)
    again = interval([[finding(y, 30)]] * 12, design(y, repeats=12))
    assert again == pytest.approx(interval([[finding(y, 30)]], design(y)))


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
    result = gap([finding(y, ours)], [finding(y, theirs)], design(y), "recall", family)
    assert (result.verdict, result.difference) == (verdict, pytest.approx((ours - theirs) / rows))
    assert result.gain_at_most == (result.adjusted_high if verdict == "worse" else result.high)


def test_a_method_with_a_failed_seed_gets_no_verdict():
    y = labels(200, 600)
    result = gap([finding(y, 200), None], [finding(y, 50)] * 2, design(y), "recall")
    assert (result.verdict, np.isnan(result.difference)) == ("unclear", True)


def test_a_stratified_test_set_is_as_sure_of_the_class_shares_as_the_whole_dataset():
    """Always answering the majority scores its share."""
    y = labels(200, 1800)
    test = np.flatnonzero(np.arange(2000) % 10 < 3)
    plan = Design(y[:, None], y, np.arange(2000), [[test]], Scoring(2, 1), stratified=True)
    width = np.ptp(interval([[Predictions(0 * test)]], plan, "accuracy"))
    assert width == pytest.approx(2 * 1.96 * np.sqrt(0.1 * 0.9 / 2000), rel=0.1)


@pytest.mark.parametrize("metric", ["average_precision", "roc_auc", "recall", "recall_at_budget"])
def test_two_perfect_methods_are_close_but_only_one_model_is_its_own_equal(metric):
    y, rng = labels(30, 1000), np.random.default_rng(0)
    first, second = ([scoring(0.6 * y + 0.4 * rng.random(len(y)))] for _ in range(2))
    # Tango's interval for no disagreement on 30 rows reaches 0.11.
    assert 0.01 < gap(first, second, design(y), metric).high < 0.11
    same = gap(first, first, design(y), metric)
    assert (same.low, same.high, same.verdict) == (0, 0, "equivalent")
    tree = [scoring(1.0 * y)]
    assert gap(tree, tree, design(y), metric).verdict == "unclear"


def test_agreeing_on_a_few_easy_minority_rows_does_not_make_rankings_equal():
    y, rng = labels(7, 100), np.random.default_rng(0)

    def ranked(majority, highest=0.79):
        return [scoring(np.concatenate([np.linspace(0.8, 0.9, 7), [highest], majority]))]

    first = rng.uniform(0, 0.5, 99)
    alike, unlike = (
        gap(ranked(other), ranked(first, 0.81), design(y), "roc_auc")
        for other in (first + rng.normal(0, 0.002, 99), rng.uniform(0, 0.5, 99))
    )
    assert alike.difference == unlike.difference == pytest.approx(1 / 700)
    assert (alike.high < 0.02, unlike.high > 0.1, unlike.verdict) == (True, True, "unclear")


@pytest.mark.parametrize("split", [{"repeats": 3}, {"folds": 3}])
def test_directions_baselines_and_independence_from_other_techniques(split):
    study = {
        "datasets": [{"name": "gaussians", "params": {"rows": 3000}}],
        "split": split,
        "seeds": 2,
    }
    techniques = ["smote", "random_under", "always_majority", "tuned_threshold"]
    report = compared(**study, techniques=techniques, baselines=["smote"]).tables
    comparisons = report["comparisons"]
    for metric, verdict in (("recall", "better"), ("brier", "worse"), ("log_loss", "worse")):
        row = one(comparisons, technique="smote", baseline="none", metric=metric)
        assert (row.verdict, row.difference > 0) == (verdict, True)
        assert row.gain_at_most == (row.high if metric == "recall" else -row.adjusted_low)
    own = one(comparisons, technique="always_majority", baseline="none", metric="roc_auc")
    assert (own.verdict, own.baseline_model) == ("worse", "logistic_regression")
    best = report["best"]
    assert one(best, technique="always_majority", metric="average_precision").standing == "behind"
    summary = report["summary"].dropna(subset="mean")
    assert ((summary.low <= summary["mean"]) & (summary["mean"] <= summary.high)).all()
    assert (summary.low < summary.high)[summary.technique != "always_majority"].all()
    alone = compared(**study, techniques=["smote"]).tables["summary"]
    assert alone.equals(summary.query("technique in ('none', 'smote')").reset_index(drop=True))

    # A pair has one interval and one verdict, whichever way round and in whichever table.
    best["baseline"] = best.metric.map(best[best.standing == "best"].set_index("metric").technique)
    seen = {}
    for rows in (comparisons, report["beyond_threshold"], best[best.verdict != ""]):
        for r in rows.itertuples():
            said = r.adjusted_low, r.adjusted_high, r.verdict
            if r.technique > r.baseline:
                opposite = {"better": "worse", "worse": "better"}.get(r.verdict, r.verdict)
                said = -r.adjusted_high, -r.adjusted_low, opposite
            seen.setdefault((*sorted([r.technique, r.baseline]), r.metric), []).append(said)
    assert sum(len(each) > 1 for each in seen.values()) > 15
    assert all(len(set(each)) == 1 for each in seen.values())
