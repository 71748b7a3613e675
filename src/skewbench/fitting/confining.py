"""Fitting inside a caller's own process, under the same conditions as the workflow's jobs."""

import random
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries takes longer than a small fit


@contextmanager
def confined(folder: Path = Path()) -> Iterator[None]:
    """One thread, as ties depend on it, and the study's folder as the current one.

    The caller's global generators are put back afterwards.
    """
    states = random.getstate(), np.random.get_state()
    try:
        with _controller().limit(limits=1), chdir(folder):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
