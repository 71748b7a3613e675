import numpy as np
import pandas as pd
import pytest
from helpers import one
from scipy import stats

from skewbench.figures.verdicts import cliques
from skewbench.stats import rank_tests
from skewbench.stats.ranks import rank_rows
from skewbench.study.schema import Study


def with_mean_ranks(sums, datasets):
    return np.tile(np.array(sums) / datasets, (datasets, 1))


def test_demsars_statistics_follow_from_his_rank_sums():
    test = rank_tests.friedman(with_mean_ranks([44, 28, 40.5, 27.5], 14))
    assert (test.chi_square, test.iman_davenport) == pytest.approx((9.28, 3.69), abs=0.005)
    distances = [rank_tests.critical_difference(4, 14, alpha) for alpha in (0.05, 0.1)]
    assert distances == pytest.approx([1.25, 1.12], abs=0.005)


def test_garcia_and_herreras_statistics_follow_from_their_rank_sums():
    test = rank_tests.friedman(with_mean_ranks([63, 97.5, 66, 130, 93.5], 30))
    assert (test.chi_square, test.iman_davenport) == pytest.approx((39.647, 14.309), abs=0.0005)
    assert (test.chi_square_p, test.p_value) == pytest.approx((5.121e-8, 1.593e-9), rel=1e-3)
    assert rank_tests.critical_difference(5, 30, 0.05, 145) == pytest.approx(1.1277, abs=1e-4)
    assert rank_tests.critical_difference(5, 30, 0.05) == pytest.approx(1.1136, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_against_scipy(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(9, 4))
    found = rank_tests.friedman(rank_tests.ranks_of(scores)).chi_square
    assert found == pytest.approx(stats.friedmanchisquare(*scores.T).statistic)
    gains = rng.integers(-2, 5, 8).astype(float)  # with ties and zeros
    expected = stats.wilcoxon(gains, zero_method="zsplit", method=stats.PermutationMethod())
    assert rank_tests.wilcoxon(gains) == pytest.approx(expected.pvalue)
    assert min(rank_tests.rank_sums(gains)) == expected.statistic


def test_holm_and_cliques_by_hand():
    assert rank_tests.holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx(
        [0.09, 0.04, 0.09, 0.6]
    )
    assert cliques([1, 1.5, 2.2, 4, 4.1], 1) == [(0, 1), (1, 2), (3, 4)]


@pytest.mark.parametrize("datasets", [5, 6])
def test_failing_never_helps_and_few_datasets_get_no_test(datasets):
    names = [f"d{n}" for n in range(datasets)]
    study = Study(
        name="s",
        datasets=[{"name": n, "use": "blobs"} for n in names],
        models=["knn"],
        techniques=["smote", "adasyn"],
    )
    rows = [
        {
            "dataset": name,
            "technique": technique,
            "mean": mean,
            "runs_ok": 1 if (technique, name) == ("adasyn", "d0") else 2,
        }
        for name in names
        for technique, mean in (("none", 0.3), ("smote", 0.2), ("adasyn", 0.1))
    ]
    summary = pd.DataFrame(rows).assign(model="knn", metric="brier", runs=2, status="ok")
    made = rank_rows(study, summary, summary)
    ranks = pd.DataFrame(made["ranks"])
    adasyn = one(ranks, technique="adasyn")
    assert (adasyn.mean_rank, adasyn.wins, adasyn.losses) == (
        pytest.approx(1 + 2 / datasets),
        datasets - 1,
        1,
    )
    assert ("p_value" in ranks) == bool(made["friedman"]) == (datasets == 6)
