"""What a study names outside itself: its entries' files, and the libraries."""

import os
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from skewbench import limits
from skewbench.errors import UserError
from skewbench.files import current_checksum
from skewbench.plugins.watch.tracing import Trace, is_data_file
from skewbench.study.entries import Dataset, Entry

STUDY_FILE = "study_file"  # in results/NAME/, it says which file was last run under that name
# From a module to its distribution. Every fit depends on these.
NUMERICAL = {
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "xgboost": "xgboost",
}
_owners = cache(metadata.packages_distributions)


@cache
def installed(name: str) -> metadata.Distribution | None:
    """XGBoost has a small build, which installs the same module under a second name."""
    names = [name, "xgboost-cpu"] if name == "xgboost" else [name]
    return next((found for each in names for found in metadata.distributions(name=each)), None)


@cache
def versions(*distributions: str) -> dict[str, str]:
    """Of those that are installed."""
    found = {name: each.version for name in distributions if (each := installed(name))}
    return {name: version for name, version in found.items() if version}


def packages_of(entry: Entry) -> dict[str, str]:
    """The version of the installed package that a plug-in comes from, if it comes from one."""
    location = entry.use.rpartition(":")[0]
    if not entry.is_plugin or location.endswith(".py"):
        return {}
    top = location.partition(".")[0]
    # An editable install may not list its modules.
    return versions(*([NUMERICAL[top]] if top in NUMERICAL else sorted(_owners().get(top, [top]))))


def project_of(report: Path) -> Path | None:
    """The folder of the run, if the report lies where a run puts one."""
    above = Path(os.path.abspath(report)).parent
    return above.parent if above.name == "reports" else None


def label(entry: Entry | str) -> str:
    """Its place in the study. A metric's entry is its name."""
    if isinstance(entry, str):
        return f"metrics[{entry}]"
    return f"{type(entry).__name__.lower()}s[{entry.name}]"


def named_files(entry: Entry) -> dict[str, str]:
    """From each file that the entry must have to the key that names it."""
    named = {}
    if isinstance(entry, Dataset):
        named = {name: key for key in ("path", "test_path") if (name := getattr(entry, key))}
        named |= dict.fromkeys(entry.depends, "depends")
    if entry.is_plugin and (location := entry.use.rpartition(":")[0]).endswith(".py"):
        named[location] = "use"
    return named


def require_files(entry: Entry, folder: Path) -> None:
    for name, key in named_files(entry).items():
        path, where = folder / name, f"{label(entry)}: {key}"
        if not os.path.isfile(path):
            raise UserError(
                f"{where}: there is no file {name!r}. Paths start at the study's folder."
            )
        if not os.access(path, os.R_OK):
            raise UserError(f"{where}: {name!r} cannot be read. Check its permissions.")
        if path.stat().st_size > limits.FILE_BYTES:
            raise UserError(f"{where}: {name} is past the limit of 4 GB. Use a sample of its rows.")


def sources_of(entry: Entry, folder: Path) -> Trace:
    """The files that an entry names, as if its code had read them."""
    require_files(entry, folder)
    in_params = _texts(entry.params) if entry.is_plugin else []
    names = [*named_files(entry), *(text for text in in_params if is_data_file(folder / text))]
    paths = {Path(os.path.relpath(folder / n, folder)).as_posix(): folder / n for n in names}
    return {f"file {name}": current_checksum(str(path)) for name, path in paths.items()}


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts(item)]
    return [value] if isinstance(value, str) else []
