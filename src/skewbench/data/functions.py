"""Calling a user's dataset function."""

import os
import random
import sys
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np

from skewbench.errors import UserError, describe
from skewbench.study import plugins
from skewbench.study.schema import Dataset
from skewbench.study.sources import DATA_SUFFIXES, sources_of


def call_function(spec: Dataset, folder: Path) -> tuple[Any, Any]:
    opened: list[str] = []
    listening = True

    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        by_name = listening and event == "open" and isinstance(arguments[0], str | Path)
        if by_name and arguments[2] & os.O_ACCMODE == os.O_RDONLY:
            opened.append(os.path.abspath(arguments[0]))

    sys.addaudithook(listen)
    random.seed(0)
    np.random.seed(0)
    try:
        with chdir(folder):
            X, y = plugins.load(spec.use, folder)(**spec.params)
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise UserError(f"{spec.use} must return X and y, but: {describe(error)}") from None
    finally:
        listening = False
    watched = {os.path.abspath(folder / name) for name in sources_of(spec, folder)}
    for path in map(Path, sorted(set(opened) - watched)):
        is_data = path.suffix.lower() in DATA_SUFFIXES and path.is_file()
        if is_data and path.is_relative_to(folder) and "site-packages" not in path.parts:
            raise UserError(
                f"{spec.use} reads {path.relative_to(folder)}. List that file under depends, "
                "so that a change to it reruns the study."
            )
    return X, y
