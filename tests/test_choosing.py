"""The recommendation, among methods whose predictions are made by hand."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT
from in_memory import compared, study_of
from scipy.special import expit
from scipy.stats import mannwhitneyu

from skewbench.data.prepare import prepare
from skewbench.metrics.scorer import Predictions, Scoring
from skewbench.stats.comparing import ranks_above_chance
from skewbench.stats.design import Design
from skewbench.stats.estimates import evaluate
from skewbench.stats.scoring import pairs_of
from skewbench.stats.standings import Standings
from skewbench.study.entries import Dataset

Y = np.repeat([1, 0], [100, 1500])
DESIGN = Design(Y[:, None], Y, np.arange(len(Y)), [[np.arange(len(Y))]], Scoring(2, 1))
METRICS = ["average_precision", "balanced_accuracy", "flagged"]


def method(signal, noise=0, cut=None):
    """Methods with the same `noise` err on the same rows. The best cut is half of the signal."""
    margin = signal * Y + np.random.default_rng(noise).normal(size=len(Y))
    flagged = margin > (signal / 2 if cut is None else cut)
    return Predictions(flagged * 1, np.column_stack([expit(-margin), expit(margin)]), True)


def advice(methods, **keys):
    entries = [{"name": n, "use": "smote"} if n.startswith("smote") else n for n in methods]
    study = study_of(techniques=entries, **keys)
    found = {
        (name, "logistic_regression"): evaluate([[predictions]], DESIGN, METRICS)
        for name, predictions in methods.items()
    }
    return Standings(study, pairs_of(study, found, DESIGN)).advice(), found


def test_a_lead_too_small_to_trust_leaves_the_simplest():
    chosen, found = advice({"none": method(2, 1), "smote": method(2, 1), "smote2": method(1.96, 4)})
    scores = {key[0]: each.metrics[METRICS[0]].mean for key, each in found.items()}
    assert 0 < scores["smote2"] - scores["none"] < 0.03
    assert (chosen.method[0], chosen.reason, chosen.top[0]) == ("none", "simplest", "smote2")
    assert chosen.regret_high > scores["smote2"] - scores["none"]


def test_a_clear_winner_is_recommended_at_its_own_score():
    chosen, found = advice({"none": method(1), "smote": method(3)})
    assert (chosen.method[0], chosen.reason, chosen.regret_high) == ("smote", "best", 0)
    assert chosen.mean == pytest.approx(found[chosen.method].metrics[METRICS[0]].mean)


def test_the_luckiest_of_many_equals_is_not_expected_to_be_so_lucky_again():
    chosen, found = advice({"none": method(1)} | {f"smote{n}": method(2, n) for n in range(30)})
    scores = [each.metrics[METRICS[0]].mean for key, each in found.items() if key[0] != "none"]
    assert max(scores) - np.mean(scores) > 0.07
    assert chosen.mean == pytest.approx(np.mean(scores), abs=0.03)


@pytest.mark.parametrize("moved", ["tuned_threshold", "class_weight"])
def test_the_best_ranking_with_a_cut_that_finds_nothing_gives_way(moved):
    signal = 2 if moved == "tuned_threshold" else 1.999
    chosen, _ = advice({"none": method(2, cut=4), moved: method(signal)})
    assert (chosen.method[0], chosen.reason, chosen.top[0]) == (moved, "decides_better", "none")


def test_always_majority_is_not_recommended_even_where_nothing_can_be_learned():
    floor = Predictions(0 * Y, np.tile([0.9, 0.1], (len(Y), 1)), True)
    assert advice({"none": method(-1), "always_majority": floor})[0].method[0] == "none"


def test_a_capacity_rules_out_methods_that_flag_too_much():
    methods = {"none": method(1.8, cut=2.2), "smote": method(2)}
    assert advice(methods)[0].method[0] == "smote"
    assert advice(methods, capacity=0.05)[0].method[0] == "none"
    chosen, _ = advice(methods, capacity=0.001)
    assert (chosen.method[0], chosen.reason) == ("none", "over_capacity")


@pytest.mark.parametrize("seed", range(3))
def test_beating_chance_is_mann_and_whitneys_test(seed):
    data = prepare(Dataset(name="gaussians", params={"rows": 400, "seed": seed}), ROOT)
    design = Design.of(data, Scoring.of(study_of(), ROOT, data.y, data.layout.minority, {}))
    design = replace(design, widening=1)
    is_case = data.y[design.tested] == data.layout.minority
    risks = expit(np.random.default_rng(seed).normal(is_case))
    scores = np.column_stack([1 - risks, risks])[np.searchsorted(design.tested, design.tests[0])]
    run = Predictions(scores.argmax(axis=1), scores, True)
    found = evaluate([[run]], design, ["roc_auc"])
    p = mannwhitneyu(risks[is_case], risks[~is_case], use_continuity=False).pvalue
    assert ranks_above_chance(found, design, 1 - 1.01 * p, 1)
    assert not ranks_above_chance(found, design, 1 - 0.99 * p, 1)
    assert not ranks_above_chance(found, design, 1 - 1.01 * p, 2)


def test_the_floor_is_behind_where_a_rare_class_is_ranked_well_but_not_precisely():
    best = compared(
        datasets=["abalone_19"],
        split={"folds": 5},
        models=["logistic_regression", "xgboost"],
        techniques=["always_majority", "random_over"],
        detail="compact",
    ).tables["best"]
    floor = best.query("technique == 'always_majority' and metric == 'average_precision'")
    assert floor.standing.tolist() == ["behind"]
