"""New values that lie far outside what a model met."""

import warnings

import numpy as np
import pandas as pd
import pytest

import skewbench
from skewbench.data.seen_values import FarValuesWarning

pytestmark = pytest.mark.filterwarnings("error::skewbench.data.seen_values.FarValuesWarning")


def patients(seed, rows=400):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "creatinine": rng.lognormal(0, 0.4, rows).round(2),
            "sodium": rng.normal(140, 4, rows).round(1),
            "weight": rng.normal(78, 12, rows).round(1),
            "paid": rng.lognormal(5, 1.5, rows).round(2) * (rng.random(rows) < 0.3),
            "change": rng.normal(0, 5, rows),
            "year": rng.integers(2019, 2021, rows),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(90, size=rows), "D"),
        }
    )


X, NEW = patients(0), patients(1)
Y = (X.creatinine + np.random.default_rng(2).normal(0, 0.5, len(X)) > 1.8).astype(int)


@pytest.fixture(scope="module", params=["fitted", "loaded"])
def model(request, tmp_path_factory):
    if request.param == "fitted":
        return skewbench.ImbalancedClassifier().fit(X, Y)
    path = tmp_path_factory.mktemp("model") / "m.model"
    keys = {"seeds": 1, "detail": "overview", "progress": False, "time": False, "group": False}
    skewbench.compare(X, Y, techniques=[], models="logistic_regression", **keys).export(path)
    return skewbench.load_model(path)


@pytest.mark.parametrize(
    ("column", "factor", "rows"),
    [
        ("creatinine", 88.4, 400),
        ("creatinine", 88.4, 1),
        ("sodium", 0.001, 1),
        ("weight", 2.2, 400),
        ("paid", 100, 400),
        ("change", 1000, 3),
    ],
)
def test_other_units_are_told(model, column, factor, rows):
    with pytest.warns(FarValuesWarning) as caught:
        model.predict_proba(NEW.assign(**{column: NEW[column] * factor})[:rows])
    assert [str(each.message).split(":")[0] for each in caught] == [f"Column {column!r}"]


def test_ordinary_new_rows_are_not(model):
    odd = NEW.copy()
    odd.loc[0, "weight"] = 7800
    later = NEW.assign(year=2024, day=NEW.day + pd.Timedelta(days=1500))
    frames = [NEW, odd, later, NEW.assign(paid=0), NEW.assign(weight=np.nan)]
    with warnings.catch_warnings(record=True, action="always") as caught:
        for frame in (*frames, *(NEW[n : n + 1] for n in range(20))):
            model.predict(frame)
    assert not caught


def test_the_range_is_rounded_outwards(model):
    found = model.ranges_["sodium"].whole
    assert (found.low, found.high) == (X.sodium.min() // 10 * 10, X.sodium.max() // 10 * 10 + 10)
