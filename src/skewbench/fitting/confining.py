"""Fitting inside a caller's own process, under the same conditions as the workflow's jobs."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries takes longer than a small fit


@contextmanager
def confined() -> Iterator[None]:
    """One thread, as ties depend on it; and the caller's global generators are put back after."""
    states = random.getstate(), np.random.get_state()
    try:
        with _controller().limit(limits=1):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
