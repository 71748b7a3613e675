"""Samplers whose constructor turns the seed into a generator, as smote-variants' do."""

import numpy as np
import pytest
from helpers import claims
from imblearn.pipeline import make_pipeline
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

import skewbench
from skewbench.fitting.building import build
from skewbench.plugins.watch import tracing
from skewbench.study.entries import Technique

X, Y = np.arange(200.0).reshape(100, 2), np.arange(100) % 2


class Converting:
    """It has the generator under `random_state`, and lists its parameters loosely."""

    def __init__(self, rows=50, random_state=None):
        self.rows, self._given = rows, random_state
        self.random_state = (
            np.random if random_state is None else np.random.RandomState(random_state)
        )

    def get_params(self, deep=False):
        return {"random_state": self._given, "class_name": type(self).__name__}

    def set_params(self, **params):
        vars(self).update(params)
        return self

    def fit_resample(self, X, y):
        kept = self.random_state.permutation(len(y))[: self.rows]
        return X[kept], y[kept]


class PassingOn(Converting):
    def __init__(self, rows=50, **others):
        super().__init__(rows, others.get("random_state"))


class Beside(BaseEstimator):
    """It has the number under `random_state`, and the generator under another name."""

    def __init__(self, rows=50, random_state=None):
        self.rows, self.random_state = rows, random_state
        self._generator = np.random.RandomState(random_state)

    def fit_resample(self, X, y):
        kept = self._generator.permutation(len(y))[: self.rows]
        return X[kept], y[kept]


def drawn(seed):
    return X[np.random.RandomState(seed).permutation(100)[:30]]


@pytest.mark.parametrize("kind", [Converting, PassingOn, Beside])
@pytest.mark.parametrize("seed", [0, 1])
def test_the_rows_are_those_of_the_seed_by_name_and_as_an_object(kind, seed, tmp_path):
    named = {"use": f"{__name__}:{kind.__name__}", "params": {"rows": 30}}
    for given in (named, kind(30), kind(30, random_state=7)):
        sampler = build(Technique.model_validate(given), tmp_path, seed)
        np.testing.assert_array_equal(sampler.fit_resample(X, Y)[0], drawn(seed))


def test_a_step_of_a_pipeline_is_seeded_too(tmp_path):
    pipeline = make_pipeline(Converting(30), LogisticRegression())
    built = build(Technique.model_validate(pipeline), tmp_path, 4)
    np.testing.assert_array_equal(built[0].fit_resample(X, Y)[0], drawn(4))


def test_compare_takes_an_unseeded_one_and_leaves_it_alone():
    sampler = Converting(100)
    keys = {"target": "label", "models": ["logistic_regression"], "seeds": 2}
    results = skewbench.compare(claims(), techniques=[sampler], split={"test_size": 0.3}, **keys)
    runs = results.runs.query("technique == 'Converting'")
    assert set(runs.status) == {"ok"}
    assert runs.groupby("seed").brier.mean().nunique() == 2
    assert sampler.random_state is np.random


def test_matplotlibs_font_list_is_no_source_of_a_sampler_that_loads_it(tmp_path):
    files = [tmp_path / "fontlist-v3.11.0.json", tmp_path / "settings.json"]
    for file in files:
        file.touch()
    with tracing.recording(tmp_path) as trace:
        tracing.enter_plugin("plotting:Sampler")
        for file in files:
            file.read_text()
    assert list(tracing.files_of(trace)) == ["settings.json"]
