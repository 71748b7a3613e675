"""Shared folds: who is tested, who is trained on, and what the inner folds may see."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, claims, read_frame
from in_memory import every_cell, study_of
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, TimeSeriesSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skewbench.data.prepared import Prepared
from skewbench.errors import UserError
from skewbench.fitting.fitter import Fitter, MemoryStore

GROUPS = np.random.default_rng(0).integers(60, size=300)
DAYS = np.random.default_rng(1).permutation(300)
DATA = claims().assign(person=GROUPS, day=DAYS, site=np.resize(list("abcde"), 300))
PROTOCOLS = {
    "fixed": {},
    "folds": {"split": {"folds": 5, "repeats": 2}},
    "5x2": {"split": {"folds": 2, "repeats": 5}},
    "grouped": {"split": {"folds": 4}, "group": "person"},
    "rolling": {"split": {"folds": 3}, "time": "day"},
    "rolling groups": {"split": {"folds": 3}, "time": "day", "group": "person"},
    "sites": {"split": {"by": "site"}},
    "sites and groups": {"split": {"by": "site"}, "group": "person"},
}


def prepared(folder, frame=DATA, **keys):
    used = {keys.get("group"), keys.get("time"), keys.get("split", {}).get("by")}
    return read_frame(folder, frame, drop=sorted({"person", "day", "site"} - used), **keys)


def all_fits(data, *techniques, store=None):
    study = study_of(techniques=list(techniques))
    fitter = Fitter(study, ROOT, data, store or MemoryStore())
    return {t.name: list(map(fitter.fit, every_cell(fitter, t))) for t in study.techniques}


def test_folds_and_their_predictions_are_scikit_learns(tmp_path):
    frame = DATA.drop(columns="region")
    data = prepared(tmp_path, frame, split={"folds": 5, "repeats": 2, "seed": 3})
    expected = list(
        RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=3).split(frame, frame.label)
    )
    assert [fold.test.tolist() for fold in data.folds] == [test.tolist() for _, test in expected]
    plain = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    scores = cross_val_predict(
        plain, frame[["amount", "age"]], frame.label, cv=expected[:5], method="predict_proba"
    )
    for fold, fit in zip(data.folds[:5], all_fits(data)["none"], strict=False):
        assert fit.predictions.scores == pytest.approx(scores[fold.test])
    assert (data.card.folds, data.card.repeats, data.card.test_rows) == (5, 2, 300)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_no_row_group_or_later_day_is_on_both_sides(tmp_path, name):
    keys = PROTOCOLS[name]
    prepared(tmp_path, **keys).save(tmp_path / "d.npz")
    data = Prepared.load(tmp_path / "d.npz")
    assert data.card.feature_names == ["amount", "age", "region"]
    apart = GROUPS if "group" in keys else np.arange(300)
    for fold in data.folds:
        inner = data.inner_folds(fold, 0)
        assert inner
        assert all({*each.train, *each.held} <= {*fold.train} for each in inner)
        for train, held in [(fold.train, fold.test), *((f.train, f.held) for f in inner)]:
            assert not {*apart[train]} & {*apart[held]}
            assert "time" not in keys or DAYS[train].max() < DAYS[held].min()
    tested = np.concatenate([fold.test for fold in data.folds if fold.repeat == 0])
    assert len(set(tested)) == len(tested)
    assert (len(tested) == 300) == (name not in ("fixed", "rolling", "rolling groups"))


@pytest.mark.parametrize("name", ["folds", "grouped", "rolling", "sites"])
def test_no_test_row_reaches_its_own_threshold_calibration_or_tuning(tmp_path, name):
    """Folds share inner fits, so this changes one fold's test rows and their labels."""
    technique = {"use": "smote", "tune": {"k_neighbors": [1, 4]}}
    technique |= {"calibrate": True, "tune_threshold": True}
    data = prepared(tmp_path, **PROTOCOLS[name])
    before = [fit.facts.choice for fit in all_fits(data, technique)["smote"]]
    test = data.folds[1].test
    data.X[test, :2] *= -3
    data.y[test] = data.y[test][::-1]
    after = [fit.facts.choice for fit in all_fits(data, technique)["smote"]]
    assert after[1] == before[1]
    assert after[2] != before[2]


def test_fits_are_shared_between_techniques_and_between_folds(tmp_path):
    store = MemoryStore()
    data = prepared(tmp_path, split={"folds": 5})
    calibrated = {"name": "calibrated", "use": "smote", "calibrate": True}
    moved = {"name": "moved", "use": "smote", "tune_threshold": True}
    spelled_out = {"name": "five", "use": "smote", "params": {"k_neighbors": 5}}
    fits = all_fits(data, "tuned_threshold", "smote", calibrated, moved, spelled_out, store=store)
    assert len(store.fits) == 2 * (5 + 10)
    assert fits["moved"][0].predictions.scores is fits["smote"][0].predictions.scores

    class Idle:
        def fit_resample(self, X, y):
            return X, y

    idle = all_fits(data, Idle(), store=store)["Idle"][0]
    assert idle.predictions is fits["none"][0].predictions
    assert idle.facts.reason == "The sampler changed nothing."


def test_rolling_folds_are_those_of_a_time_series_split(tmp_path):
    data = prepared(tmp_path, split={"folds": 4}, time="day")
    assert [(sorted(DAYS[fold.train]), sorted(DAYS[fold.test])) for fold in data.folds] == [
        (list(train), list(test)) for train, test in TimeSeriesSplit(4).split(DAYS)
    ]


def test_each_site_is_a_fold_and_no_feature(tmp_path):
    data = prepared(tmp_path, split={"by": "site"})
    assert [set(DATA.site[fold.test]) for fold in data.folds] == [{site} for site in "abcde"]
    assert next(c.kind for c in data.card.columns if c.column == "site") == "fold"
    with pytest.raises(UserError, match="'site' is empty in row 5"):
        prepared(tmp_path, DATA.assign(site=DATA.site.mask(DATA.index == 3)), split={"by": "site"})
    with pytest.raises(UserError, match="300 values"):
        prepared(tmp_path, split={"by": "day"})


def test_customers_that_span_the_cut_off_answer_one_stated_question(tmp_path):
    frame = pd.concat([DATA, claims(seed=1).assign(day=DAYS + 0.5, site="a")], ignore_index=True)
    frame["person"] = np.random.default_rng(0).integers(20, size=600)
    new = prepared(tmp_path, frame, time="day", group="person")
    known = prepared(tmp_path, frame, time="day", group="person", split={"groups": "known"})
    for data, on_both_sides, said in ((new, 0, "of new ones"), (known, 20, "of known and new")):
        ((fold,), notes) = data.folds, " ".join(data.card.notes)
        assert len({*frame.person[fold.train]} & {*frame.person[fold.test]}) == on_both_sides
        assert frame.day[fold.train].max() < frame.day[fold.test].min()
        assert min(len(fold.train), 2.3 * len(fold.test)) > 150
        assert said in notes
        assert "person" not in data.card.feature_names
        assert len(set(data.units)) == 20
