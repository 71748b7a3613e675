"""Everything outside the study file that an entry's result depends on, found without running it."""

import ast
import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from skewbench import PACKAGE, limits
from skewbench.errors import UserError
from skewbench.files import checksum, fingerprint
from skewbench.study.schema import Dataset, Entry

NUMERICAL = {
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "xgboost": "xgboost" if sys.platform == "darwin" else "xgboost-cpu",
}
DATA_SUFFIXES = {
    *(".csv", ".tsv", ".gz", ".zip", ".parquet", ".feather", ".xlsx", ".arff", ".dat"),
    *(".npy", ".npz", ".pkl", ".h5", ".db", ".sqlite"),
}


def versions(*distributions: str) -> dict[str, str]:
    return {name.removesuffix("-cpu"): metadata.version(name) for name in distributions}


@cache
def code_key(*parts: str, root: Path = PACKAGE) -> str:
    """A fingerprint of files and folders of source."""
    found = [path for part in parts for path in (root / part, *sorted((root / part).rglob("*")))]
    return fingerprint(
        {
            path.relative_to(root).as_posix(): checksum(path)
            for path in found
            if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
        }
    )


def sources_of(entry: Entry, folder: Path) -> dict[str, str]:
    """Checksums of an entry's files, by path from the study's folder, and of its packages."""
    files: set[Path] = set()
    packages: set[str] = set()
    if isinstance(entry, Dataset):
        for key in ("path", "test_path"):
            if name := getattr(entry, key):
                files.add(_existing(folder, name, key))
        files |= {_existing(folder, name, "depends") for name in entry.depends}
    if entry.is_plugin:
        location = entry.use.rpartition(":")[0]
        if location.endswith(".py"):
            script = _existing(folder, location, "use")
            _follow(script, [script.parent, folder], files, packages)
        else:
            _follow_import(location, [folder], files, packages)
        if isinstance(entry, Dataset):
            files |= {data for script in files for data in _named_data(script, folder)}
        files |= {folder / text for text in _texts(entry.params) if _is_data(folder / text)}
    return {Path(os.path.relpath(path, folder)).as_posix(): checksum(path) for path in files} | {
        f"package {name}": source for name in packages if (source := _package_key(name))
    }


def _existing(folder: Path, name: str, key: str) -> Path:
    path = folder / name
    if not os.path.isfile(path):
        raise UserError(f"{key}: there is no file {name!r}. Paths start at the study's folder.")
    if not os.access(path, os.R_OK):
        raise UserError(f"{key}: {name!r} cannot be read. Check its permissions.")
    if path.stat().st_size > limits.FILE_BYTES:
        raise UserError(f"{key}: {name} is past the limit of 4 GB. Use a sample of its rows.")
    return path


def _nodes(script: Path) -> Iterator[ast.AST]:
    try:
        return ast.walk(ast.parse(script.read_bytes()))
    except (SyntaxError, ValueError) as error:
        raise UserError(f"use: {script.name} is not valid Python: {error}.") from None


def _follow(script: Path, roots: list[Path], files: set[Path], packages: set[str]) -> None:
    if script in files:
        return
    files.add(script)
    for node in _nodes(script):
        if isinstance(node, ast.Import):
            for alias in node.names:
                _follow_import(alias.name, roots, files, packages)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            _follow_import(node.module, roots, files, packages)


def _follow_import(module: str, roots: list[Path], files: set[Path], packages: set[str]) -> None:
    top = module.partition(".")[0]
    if not top or top in sys.stdlib_module_names or top in NUMERICAL:
        return
    packages.add(top)
    for root in roots:
        for script in (root / f"{top}.py", *(root / top).rglob("*.py")):
            if script.is_file():
                _follow(script, roots, files, packages)


@cache
def _package_key(name: str) -> str | None:
    """The source is hashed, as an editable install changes without a new version."""
    spec = find_spec(name)
    if spec is None or not spec.origin or not os.path.isfile(spec.origin):
        return None
    origin = Path(spec.origin)
    members = origin.parent.rglob("*") if spec.submodule_search_locations else [origin]
    return fingerprint(sorted(checksum(path) for path in members if path.suffix in {".py", ".so"}))


def _named_data(script: Path, folder: Path) -> set[Path]:
    """Data files whose names are written in a dataset function's source."""
    if script.suffix != ".py":
        return set()
    texts = _texts([node.value for node in _nodes(script) if isinstance(node, ast.Constant)])
    return {root / t for t in texts for root in (folder, script.parent) if _is_data(root / t)}


def _is_data(path: Path) -> bool:
    return path.suffix.lower() in DATA_SUFFIXES and os.path.isfile(path)


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts(item)]
    return [value] if isinstance(value, str) else []
