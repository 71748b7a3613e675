import numpy as np
import pytest
from imblearn.over_sampling import SMOTEN, SMOTENC

from skewbench.fitting.samplers.lean_smote import LeanSMOTEN, LeanSMOTENC


@pytest.mark.parametrize("seed", range(12))
def test_the_rows_are_the_librarys(seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(2 + seed % 2, 400, p=[[0.2, 0.8], [0.7, 0.1, 0.2]][seed % 2])
    levels = rng.integers(rng.integers(2, 12, size=1 + seed % 5), size=(400, 1 + seed % 5))
    numbers = rng.normal(size=(400, 2)).round(seed % 3) * (seed % 4 > 0)  # ties, and no spread
    params = {"random_state": seed, "k_neighbors": 1 + seed % 6}
    positions = list(range(2, 2 + levels.shape[1]))
    for X, ours, theirs in (
        (
            np.hstack([numbers, levels]),
            LeanSMOTENC(positions, **params),
            SMOTENC(positions, **params),
        ),
        (levels * 1.0, LeanSMOTEN(**params), SMOTEN(**params)),
    ):
        for found, expected in zip(ours.fit_resample(X, y), theirs.fit_resample(X, y), strict=True):
            np.testing.assert_array_equal(found, expected)
