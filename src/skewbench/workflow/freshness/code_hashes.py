"""Fingerprints of our own source. Which files count follows from their imports."""

import json
import re
from functools import cache
from pathlib import Path

from skewbench import HOME, PACKAGE
from skewbench.files import checksum, fingerprint
from skewbench.study.catalogue.methods import OUR_MODULES

_IMPORT = re.compile(
    r"^ *(?:from skewbench([\w.]*) import (\([^)]*\)|.*)|import skewbench([\w.]*))", re.MULTILINE
)
SHARED, LIBRARIES = "shared", "skewbench.fitting.libraries."
_QUIRKS = PACKAGE / "fitting" / "quirks.py"  # it imports the methods' modules by name
# The fitter imports these, but they decide no plain fit. Its rows and what the catalogue says of
# its method are in its key already, and the rest works on its predictions.
# tests/test_fit_code.py checks this against real fits.
_AROUND_A_FIT = (
    *("data/card", "data/parsing/readings", "study/catalogue/", "study/schema"),
    *("data/splits/thinning", "fitting/tuning/", "metrics/"),
)


def script(rule: str) -> Path:
    return HOME / "scripts" / f"{rule}.py"


@cache
def rule_code(rule: str) -> str:
    files = imported_by(script(rule))
    if _QUIRKS in files:
        files = files.union(*map(imported_by, _method_modules().values()))
    if any('"templates"' in _source(path) for path in files - {Path(__file__)}):
        files |= {path for path in (HOME / "templates").rglob("[!.]*") if path.is_file()}
    return _fingerprint(files)


@cache
def plain_fit_code() -> str:
    """As JSON, a fingerprint for each key of `plain_fit_files`."""
    return json.dumps({name: _fingerprint(files) for name, files in plain_fit_files().items()})


def plain_fit_files() -> dict[str, set[Path]]:
    """Those that every fit depends on, and by module those that only some methods' fits do."""
    starts = {SHARED: PACKAGE / "fitting" / "fitter.py"} | _method_modules()
    files = {name: imported_by(path, _AROUND_A_FIT) for name, path in starts.items()}
    files[SHARED].add(PACKAGE / "workflow" / "freshness" / "store.py")
    return files


def _method_modules() -> dict[str, Path]:
    libraries = (PACKAGE / "fitting" / "libraries").glob("[!._]*.py")
    names = sorted({*OUR_MODULES, *(LIBRARIES + path.stem for path in libraries)})
    return {name: _modules(*name.split(".")[1:])[0] for name in names}


def imported_by(start: Path, passed_over: tuple[str, ...] = ()) -> set[Path]:
    """With the data files that lie beside those modules and are named in them, or like them."""
    found, waiting = {start}, [start]
    while waiting:
        for path in _imports(waiting.pop()) - found:
            if not path.relative_to(PACKAGE).as_posix().startswith(passed_over):
                found.add(path)
                waiting.append(path)
    return found


@cache
def _imports(path: Path) -> set[Path]:
    if path.suffix != ".py":
        return set()
    found = set()
    for package, names, module in _IMPORT.findall(_source(path)):
        parts = (package or module).split(".")[1:]
        for name in ["", *re.findall(r"\w+", names)]:
            found.update(_modules(*parts, name) if name else _modules(*parts))
    if PACKAGE / "discovery.py" in found:  # with that, it imports the modules in its subfolders
        found.update(path.parent.glob("*/**/[!.]*.py"))
    if path.is_relative_to(PACKAGE):
        beside = _data_files(path.parent)
        found |= {data for data in beside if data.stem == path.stem or data.name in _source(path)}
    return found


@cache
def _modules(*parts: str) -> list[Path]:
    """The module and the packages above it."""
    module = PACKAGE.joinpath(*parts[:-1], f"{parts[-1] if parts else '__init__'}.py")
    paths = [module, *(PACKAGE.joinpath(*parts[:n], "__init__.py") for n in range(len(parts) + 1))]
    # The top package only lends names to users, and would bring in every module.
    return [path for path in paths if path != PACKAGE / "__init__.py" and path.is_file()]


@cache
def _data_files(folder: Path) -> list[Path]:
    return [path for path in folder.glob("[!.]*") if path.suffix != ".py" and path.is_file()]


@cache
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.suffix == ".py" else ""


_checksum = cache(checksum)


def _fingerprint(files: set[Path]) -> str:
    return fingerprint(sorted((path.name, _checksum(path)) for path in files))
