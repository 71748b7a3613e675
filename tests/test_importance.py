import numpy as np
import pandas as pd
import pytest
from in_memory import compared
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.mark.parametrize(("rows", "metric"), [(6000, "average_precision"), (45_000, "roc_auc")])
def test_the_drops_are_scikit_learns(tmp_path, rows, metric):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["strong", "weak", "noise"])
    y = rng.logistic(size=rows) < 1.5 * X.strong + 0.7 * X.weak - 3
    X.assign(y=y).to_csv(tmp_path / "d.csv", index=False)
    made = compared(tmp_path, datasets=[{"path": "d.csv", "target": "y"}])
    (fold,), found = (
        made.data["d"].folds,
        made.tables["importance"].set_index("column").loc[list(X)],
    )
    plain = make_pipeline(StandardScaler(), LogisticRegression())
    plain.fit(X.iloc[fold.train], y[fold.train])
    expected = permutation_importance(
        plain, X.iloc[fold.test], y[fold.test], scoring=metric, n_repeats=10, random_state=0
    ).importances_mean
    assert set(found.metric) == {metric}
    assert found["drop"].to_numpy() == pytest.approx(expected, abs=0.025)
    assert ((found.low < expected) & (expected < found.high)).all()
    assert list(found.low > 0) == [True, True, False]
