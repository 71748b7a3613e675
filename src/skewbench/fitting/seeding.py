"""Giving an estimator the study's seed, however it keeps one."""

import inspect
import random
from typing import Any

import numpy as np

_GENERATORS = (np.random.RandomState, np.random.Generator, random.Random)


def set_seed(estimator: Any, seed: int) -> None:
    params = estimator.get_params(deep=False)
    if "random_state" not in params:
        return
    if _holds_a_generator(estimator) and (arguments := _arguments(estimator, params, seed)):
        # Its constructor turns the number into a generator, which `set_params` would not do.
        # This is done in place, as the estimator may be a step of another.
        estimator.__init__(**arguments)
    else:
        estimator.set_params(random_state=seed)


def _holds_a_generator(estimator: Any) -> bool:
    """Given no seed, some keep the module numpy.random in its place."""
    held = getattr(estimator, "__dict__", {}).values()
    return any(value is np.random or isinstance(value, _GENERATORS) for value in held)


def _arguments(estimator: Any, params: dict[str, Any], seed: int) -> dict[str, Any]:
    """For making it again with this seed. Empty if its constructor takes none."""
    accepted = inspect.signature(type(estimator)).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
    if not takes_any and "random_state" not in accepted:
        return {}
    # A hand-written `get_params` may leave an argument out, or list more than there are.
    unlisted = {name: value for name, value in vars(estimator).items() if name in accepted}
    listed = {name: value for name, value in params.items() if takes_any or name in accepted}
    return unlisted | listed | {"random_state": seed}
