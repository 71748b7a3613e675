"""The present state of something that a user's code read: a file, a folder or a package."""

import os
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from skewbench.files import current_checksum, fingerprint

ABSENT = "absent"
_OUR_FOLDERS = {"results", "reports", "logs", "__pycache__"}


def state(name: str, folder: Path) -> str:
    kind, _, target = name.partition(" ")
    if kind == "package":
        # A module that could not be imported may have been put beside the study since.
        is_local = (folder / f"{target}.py").exists() or (folder / target / "__init__.py").exists()
        return "local" if is_local else _package_state(target)
    if kind == "variable":
        return os.environ.get(target, ABSENT)
    path = os.path.normpath(folder / target)
    try:
        if kind in ("file", "cache"):
            return _file_state(path)
        if kind == "folder":
            listed = set(os.listdir(path)) - _OUR_FOLDERS
            return fingerprint(sorted(entry for entry in listed if not entry.startswith(".")))
        os.stat(path)
    except OSError:
        return ABSENT
    return "present"


def _file_state(path: str) -> str:
    """While any program has an SQLite database open, its latest rows can be in a second file."""
    found, log = current_checksum(path), f"{path}-wal"
    with suppress(OSError):
        if os.stat(log).st_size:
            return fingerprint(found, current_checksum(log))
    return found


@cache
def _package_state(name: str) -> str:
    """From its source, as a package can change without a new version."""
    spec = find_spec(name) if name not in sys.modules else sys.modules[name].__spec__
    if spec is None:
        return ABSENT
    members = [
        path
        for location in spec.submodule_search_locations or ()
        for path in Path(location).rglob("*.*")
    ] or [Path(spec.origin or "")]
    return fingerprint(
        sorted(current_checksum(str(path)) for path in members if path.suffix == ".py"),
        sorted(path.stat().st_size for path in members if path.suffix == ".so"),
    )
