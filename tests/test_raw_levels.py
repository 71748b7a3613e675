"""A model with `raw: true` tells levels apart in any script."""

import numpy as np
import pandas as pd
import pytest

import skewbench


@pytest.mark.parametrize("model", ["xgboost", "lightgbm", "catboost"])
def test_renaming_the_levels_changes_no_score(model):
    place = np.arange(600) % 6
    scores = []
    for levels in ("abcdef", "上中北南東西"):  # both in sorted order
        rows = pd.DataFrame({"region": np.array(list(levels))[place]})
        fitted = skewbench.ImbalancedClassifier("none", {"use": model, "raw": True})
        scores.append(fitted.fit(rows, place == 3).predict_proba(rows)[:6, 1])
    assert (scores[1] > 0.5).tolist() == [False, False, False, True, False, False]
    assert scores[1] == pytest.approx(scores[0], abs=0.01)
