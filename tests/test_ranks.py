import numpy as np
import pytest
from scipy import stats

from skewbench.stats.across import rank_tests
from skewbench.stats.across.rank_tests import group_cells, members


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
    (found,) = rank_tests.wilcoxon(gains[:, None])
    assert found.p_value == pytest.approx(expected.pvalue)
    assert min(found.ranks_for, found.ranks_against) == expected.statistic


def test_wilcoxon_on_many_sources_and_on_none_that_differ():
    gains = np.random.default_rng(0).normal(0.3, 1, 45)
    many, zeros = rank_tests.wilcoxon(np.column_stack([gains, 0 * gains]))
    assert many.p_value == pytest.approx(stats.wilcoxon(gains, method="exact").pvalue)
    assert zeros.p_value == 1


def test_holm_by_hand():
    adjusted = rank_tests.holm(np.array([0.04, 0.01, 0.03, 0.6]))
    assert adjusted == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_a_critical_difference_gives_the_usual_bars():
    ranks = np.array([1, 1.5, 1.9, 2.4, 4, 4.1, 6])
    cells = group_cells(np.abs(ranks - ranks[:, None]) <= 1)
    assert cells == ["1", "1 2", "1 2", "2", "3", "3", "4"]
    assert members(cells) == [[0, 1, 2], [1, 2, 3], [4, 5]]


@pytest.mark.parametrize("seed", range(10))
def test_two_methods_share_a_group_exactly_when_they_are_alike(seed):
    above = np.triu(np.random.default_rng(seed).random((12, 12)) < 0.1 * seed)
    alike = above | above.T | np.eye(12, dtype=bool)
    groups = [set(cell.split()) for cell in group_cells(alike)]
    assert [[bool(a & b) for a in groups] for b in groups] == alike.tolist()
