"""Fits in a caller's threads."""

import os
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import claims
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_info, threadpool_limits

import skewbench


class Dawdler(BaseEstimator):
    """It draws from the global generator, and leaves other threads time to do so too."""

    def fit_resample(self, X, y):
        time.sleep(0.05)
        kept = np.random.random(len(y)) < 0.7
        return X[kept], y[kept]


def settings():
    limits = [each["num_threads"] for each in threadpool_info()]
    generator = np.random.get_state()[1].tolist()
    return limits, generator, os.getcwd(), sys.stderr, warnings._showwarnmsg_impl


def test_threads_get_the_same_scores_and_leave_the_process_as_it_was(tmp_path):
    frame = claims()
    X, y = frame.drop(columns="label"), frame.label

    def scores(seed):
        model = skewbench.ImbalancedClassifier(
            Dawdler(), "decision_tree", folder=str(tmp_path), random_state=seed
        )
        return model.fit(X, y).predict_proba(X)

    alone = list(map(scores, range(6)))
    with threadpool_limits(2), ThreadPoolExecutor(3) as pool:
        before = settings()
        assert np.array_equal(list(pool.map(scores, range(6))), alone)
        assert settings() == before
    with pytest.raises(ValueError, match="continuous"):
        DecisionTreeClassifier().fit(X[["age"]], X.amount)


def test_comparisons_in_threads_give_standard_error_back():
    def summary(seed):
        keys = {"techniques": [Dawdler()], "models": ["knn"], "seeds": 1, "progress": False}
        return skewbench.compare(claims(seed=seed), target="label", **keys).summary

    alone, before = list(map(summary, range(2))), settings()
    with ThreadPoolExecutor(2) as pool:
        assert all(a.equals(b) for a, b in zip(pool.map(summary, range(2)), alone, strict=True))
    assert settings() == before
