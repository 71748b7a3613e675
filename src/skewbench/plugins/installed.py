"""Telling an installed library's files from the user's own."""

import csv
import os
import site
import sys
import sysconfig
from functools import cache
from pathlib import Path, PurePosixPath

from skewbench import PACKAGE

_LIBRARY_FOLDERS = tuple(
    os.path.join(folder, "")
    for base in (
        str(PACKAGE),
        os.path.dirname(os.__file__),
        *site.getsitepackages(),
        site.getusersitepackages(),
        sysconfig.get_path("scripts"),
    )
    for folder in (base, os.path.realpath(base))
)
# As it was before any plug-in added to it: what one adds, other processes do not see.
_SEARCH_PATH = tuple(os.path.join(os.path.abspath(entry), "") for entry in sys.path)


def is_installed(path: str | Path) -> bool:
    """Whether a file or folder is Python's, ours, or a package's, as after `pip --target`.

    An editable install records none of its source files, so they stay the user's.
    """
    path = os.path.abspath(path)
    if os.path.join(path, "").startswith(_LIBRARY_FOLDERS):
        return True
    return any(path in _recorded_in(folder) for folder in _SEARCH_PATH if path.startswith(folder))


@cache
def _recorded_in(folder: str) -> frozenset[str]:
    """The files that installers have put in this folder, and the folders that hold them."""
    names: set[PurePosixPath] = set()
    for record in Path(folder).glob("*.dist-info/RECORD"):
        for row in filter(None, csv.reader(record.read_text(encoding="utf-8").splitlines())):
            file = PurePosixPath(row[0])
            names.update([file, *file.parents[:-1]])
    return frozenset(os.path.join(folder, name) for name in names)
