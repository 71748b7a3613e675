"""Calling a user's dataset function."""

import random
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np

from skewbench.errors import UserError, describe
from skewbench.plugins import loading
from skewbench.study.entries import Dataset


def call_function(spec: Dataset, folder: Path) -> tuple[Any, Any]:
    folder = folder.absolute()
    random.seed(0)
    np.random.seed(0)
    try:
        with chdir(folder):
            X, y = loading.load(spec.use, folder)(**spec.params)
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise UserError(f"{spec.use} must return X and y, but: {describe(error)}") from None
    return X, y
