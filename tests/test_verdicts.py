import numpy as np
import pytest

from skewbench.stats import verdicts

CASES = [
    (0.001, 0.005, "better"),
    (-0.2, -0.1, "worse"),
    (-0.01, 0.01, "equivalent"),
    (0.0, 0.02, "unclear"),
    (np.nan, np.nan, "unclear"),
]


@pytest.mark.parametrize(("low", "high", "expected"), CASES)
def test_a_verdict_follows_the_interval_in_either_direction(low, high, expected):
    assert verdicts.verdict(low, high, 1, 0.01) == expected
    assert verdicts.verdict(-high, -low, -1, 0.01) == expected
    assert verdicts.verdict(-high, -low, 1, 0.01) == verdicts.opposite(expected)


def test_a_withheld_verdict_is_unclear():
    ends = verdicts.including_zero(np.full(2, 0.1), np.full(2, 0.2), np.array([True, False]))
    assert verdicts.verdict(*ends, 1).tolist() == ["unclear", "better"]


def test_only_the_bound_on_a_loss_is_adjusted():
    assert verdicts.gain_at_most((-0.1, 0.2), (-0.3, 0.4), 1) == 0.2
    assert verdicts.gain_at_most((0.2, 0.3), (0.1, 0.4), -1) == -0.1
    assert verdicts.gain_at_most((0.1, 0.3), (-0.1, 0.5), -1) == 0
