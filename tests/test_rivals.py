"""The focus against its rivals: tables/rivals.csv."""

import baycomp
import numpy as np
import pytest
from given_scores import given
from helpers import one
from in_memory import compared, study_of
from pydantic import ValidationError
from scipy import stats

from skewbench.api.verify import Subset
from skewbench.stats.across.bayesian import signed_rank

MINE = {"name": "mine", "use": "smote"}
OPPOSITE = {"better": "worse", "worse": "better"}


def rivals_of(scores, **keys):
    """On one model. `scores` are by technique."""
    techniques = [MINE, *(name for name in scores if name not in ("mine", "none"))]
    by_method = {(name, "knn"): values for name, values in scores.items()}
    return given(by_method, techniques=techniques, models=["knn"], focus="mine", **keys)[2]


def drawn(seed, count, **shifts):
    random = np.random.default_rng(seed)
    base = random.uniform(0.3, 0.7, count)
    return {name: base + shift + random.normal(0, 0.015, count) for name, shift in shifts.items()}


@pytest.mark.parametrize(
    ("gains", "margin"),
    [
        (np.random.default_rng(0).normal(0.01, 0.02, 20), 0.01),
        (np.random.default_rng(1).normal(0, 0.03, 7), 0.01),
        (np.array([0, 0, 1, 1, 2, -1, -2, -3, 3]) / 64, 1 / 64),  # sums right on the margin
        (np.array([0, 1, -1, 2, -3, 4]) / 64, 0),
    ],
)
def test_the_bayesian_test_is_baycomps(gains, margin):
    test = baycomp.SignedRankTest(gains, 0 * gains, margin, nsamples=15_000, random_state=0)
    expected = test.probs() if margin else np.insert(test.probs(with_rope=False), 1, 0)
    found = signed_rank(gains, margin)
    assert (found.p_better, found.p_equivalent, found.p_worse) == pytest.approx(expected, abs=0.02)
    assert 0.05 < max(expected) < 0.95  # or any test would agree


def test_equal_methods_with_no_margin_favour_neither():
    found = signed_rank(np.zeros(8), 0)
    assert (found.p_better, found.p_worse) == (0.5, 0.5)


def test_sources_are_the_unit_and_the_tests_are_scipys():
    scores = drawn(0, 24, mine=0.01, none=-0.03, enn=0, adasyn=0.015)
    sources = [f"s{n // 2}" for n in range(24)]
    rivals, raw = rivals_of(scores, sources=sources)["rivals"], {}
    assert sorted(rivals.rival) == ["adasyn", "enn", "none"]
    for row in rivals.itertuples():
        gains = (scores["mine"] - scores[row.rival]).reshape(12, 2).mean(axis=1)
        raw[row.rival] = stats.wilcoxon(gains).pvalue
        assert (row.difference, row.wilcoxon_p) == pytest.approx((gains.mean(), raw[row.rival]))
        assert (row.wins, row.losses) == ((gains > 0).sum(), (gains < 0).sum())
        assert (row.datasets, row.sources) == (24, 12)
        assert row.p_better == signed_rank(gains, 0.01).p_better
    order = sorted(raw, key=raw.get)
    stepped = np.maximum.accumulate([3 * raw[order[0]], 2 * raw[order[1]], raw[order[2]]])
    assert list(rivals.set_index("rival").holm_p[order]) == pytest.approx(np.minimum(stepped, 1))


def test_a_lower_loss_is_a_win():
    scores = drawn(1, 10, mine=-0.1, none=0)
    row = one(rivals_of(scores, metrics=["brier"])["rivals"])
    assert (row.verdict, row.wins, row.p_better) == ("better", 10, pytest.approx(1, abs=0.01))
    assert row.difference < 0 and row.margin == pytest.approx(0.05 * scores["mine"].mean())


@pytest.mark.parametrize("seed", range(6))
def test_a_pair_has_one_verdict_in_every_table(seed):
    scores = drawn(seed, 14, mine=0.02, none=0, smote=0.04, enn=0.001, adasyn=0.02)
    tables = rivals_of(scores, baselines=["smote", "mine"])
    groups = {row.technique: set(row.groups.split()) for row in tables["ranks"].itertuples()}
    for row in tables["rivals"].itertuples():
        assert (row.verdict in OPPOSITE) == groups["mine"].isdisjoint(groups[row.rival])
        mirrored = one(tables["effects"], technique=row.rival, baseline="mine")
        assert mirrored.verdict == OPPOSITE.get(row.verdict, row.verdict)
        assert mirrored.adjusted_low == pytest.approx(-row.adjusted_high)


def test_failures_are_counted_and_few_sources_get_no_rank_test():
    scores = drawn(2, 8, mine=0.2, none=0, enn=0)
    scores["mine"][:3] = np.nan
    row = one(rivals_of(scores)["rivals"], rival="none")
    assert (row.failed, row.sources, row.wins, row.verdict) == (3, 5, 5, "unclear")
    assert np.isnan([row.wilcoxon_p, row.holm_p, row.p_better]).all()


def pairs(focus, methods, techniques):
    scores = drawn(3, 3, **{str(n): 0 for n in range(len(methods))}).values()
    keys = {"focus": focus, "techniques": techniques, "models": ["knn", "random_forest"]}
    rivals = given(dict(zip(methods, scores, strict=True)), **keys)[2]["rivals"]
    return set(map(tuple, rivals[["technique", "model", "rival", "rival_model"]].to_numpy()))


def test_who_the_rivals_are():
    knn, forest, easy = "knn", "random_forest", ("easy_ensemble", "own")
    first, second = "mine[k_neighbors=5]", "mine[k_neighbors=3]"
    swept = MINE | {"sweep": {"k_neighbors": [5, 3]}}
    techniques = [swept, "easy_ensemble", "always_majority"]
    others = [("none", knn), ("none", forest), easy, ("always_majority", "own")]
    methods = others + [(name, model) for name in (first, second) for model in (knn, forest)]
    assert pairs("mine", methods, techniques) == {
        (first, knn, "none", knn),
        (first, forest, "none", forest),
        (first, forest, *easy),
    }
    assert pairs(second, [*others, (second, knn)], techniques) == {
        (second, knn, "none", knn),
        (second, knn, *easy),
    }
    assert pairs("easy_ensemble", methods, techniques) == {
        (*easy, name, forest) for name in ("none", first, second)
    }


def test_one_dataset_keeps_the_paired_comparisons_that_there_are():
    techniques = [MINE, "random_under", "random_over"]
    tables = compared(techniques=techniques, focus="mine", baselines=["random_under"]).tables
    rivals = tables["rivals"]
    for rival in ("none", "random_under"):
        row = one(rivals, rival=rival, metric="recall")
        same = one(tables["comparisons"], technique="mine", baseline=rival, metric="recall")
        assert (row.basis, row.verdict, row.adjusted_low) == (
            "paired",
            same.verdict,
            same.adjusted_low,
        )
    indirect = rivals[(rivals.rival == "random_over") & (rivals.basis == "indirect")]
    paired = compared(techniques=techniques, baselines=["random_over"]).tables["comparisons"]
    for metric in ("roc_auc", "recall", "brier"):
        row = one(indirect, metric=metric)
        same = one(paired, technique="mine", baseline="random_over", metric=metric)
        assert row.difference == pytest.approx(same.difference)
        assert row.adjusted_low < row.low < same.low and same.high < row.high < row.adjusted_high


def test_the_focus_is_a_technique_of_the_study():
    with pytest.raises(ValidationError, match=r"focus: 'mien' is not in this study.*mine"):
        study_of(techniques=[MINE], focus="mien")
    study = study_of(techniques=[MINE, "enn"], focus="mine")
    assert Subset([], ["enn"]).of(study, "").focus is None
