"""Sparing an ensemble the checks that scikit-learn repeats for each of its trees.

On a few hundred rows they take longer than growing the tree. No number depends on them.
"""

import inspect
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from unittest.mock import patch

from sklearn.tree import DecisionTreeClassifier, _classes

from skewbench.fitting.libraries import is_built_in

# Cloning a tree reads this signature five times, and Python takes a stored one as it is.
DecisionTreeClassifier.__init__.__signature__ = inspect.signature(DecisionTreeClassifier.__init__)


def without_repeated_checks(thing: Any) -> AbstractContextManager[Any]:
    """A built-in method hands its trees our own labels, which are class numbers."""
    if not is_built_in(thing):
        return nullcontext()
    return patch.object(_classes, "check_classification_targets", lambda y: None)
