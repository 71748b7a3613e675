"""Loading what `use` names. The user's own modules run afresh each time, so they keep no state."""

import inspect
import os
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, reduce
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from skewbench.errors import UserError, describe, suggest
from skewbench.files import fingerprint
from skewbench.plugins.installed import is_installed
from skewbench.plugins.sources import NUMERICAL
from skewbench.plugins.watch import tracing

_users_modules: set[str] = set()  # top-level names; they are forgotten before each load
_plugin_packages: set[str] = set()  # imports that their code makes are watched
_study_folders: set[str] = set()
_added_by_plugins: set[str] = set()  # to sys.path, as they loaded
_FIRST_PATH = frozenset(sys.path)


def load(use: str, folder: Path) -> Any:
    """The object named by `package.module:Name` or `file.py:Name`."""
    location, _, name = use.rpartition(":")
    is_file = location.endswith(".py")
    if not is_file:
        _refuse_standard(use, location)
    try:
        if not is_file and location.partition(".")[0] in NUMERICAL:
            module = import_module(location)
        else:
            with _fresh_start(use, folder):
                module = _run(folder / location) if is_file else _import(location)
    except (Exception, SystemExit) as error:
        raise UserError(f"use: {location} cannot be imported: {describe(error)}") from error
    try:
        thing = reduce(getattr, name.split("."), module)
    except AttributeError:
        public = [key for key in vars(module) if not key.startswith("_")]
        raise UserError(f"use: {location} has no {name!r}. {suggest(name, public)}") from None
    if inspect.isclass(thing) or inspect.isroutine(thing):
        _refuse_standard(use, module_of(thing))
    return thing


def is_classifier(thing: Any) -> bool:
    return hasattr(thing, "fit") and hasattr(thing, "predict")


def module_of(thing: Any) -> str:
    """Where it was defined, which need not be where it was found."""
    return str(getattr(thing, "__module__", None) or type(thing).__module__)


def _refuse_standard(use: str, module: str) -> None:
    if module.partition(".")[0] in sys.stdlib_module_names:
        raise UserError(
            f"use: {use} is part of Python itself, and not a sampler, a classifier, an objective, "
            "a metric or a dataset function. It was not called."
        )


def files_behind(module: str, folder: Path) -> list[Path]:
    """The files and folders that importing `module` would go through. None of them is run."""
    found: list[Path] = []
    searched = [*(entry for entry in sys.path if entry not in _study_folders), str(folder)]
    for name in module.split("."):
        if not (spec := PathFinder.find_spec(name, searched)):
            break
        # A package with no __init__.py would look itself up again, as if it were a top-level one.
        searched = [os.path.join(entry, name) for entry in searched]
        found += map(Path, [spec.origin] if spec.origin else filter(os.path.isdir, searched))
    return found


@contextmanager
def _fresh_start(use: str, folder: Path) -> Iterator[None]:
    """Forget the user's modules, and seed the global generators only while they load again."""
    for name in [name for name in sys.modules if name.partition(".")[0] in _users_modules]:
        del sys.modules[name]
    if _ImportWatcher not in sys.meta_path:
        sys.meta_path.insert(0, _ImportWatcher)
    # One process may run several studies, and each must find its own modules.
    sys.path[:] = [entry for entry in sys.path if entry not in _study_folders]
    # Two plug-ins may each add a folder with a module of one name.
    set_aside = [entry for entry in sys.path if entry in _added_by_plugins]
    sys.path[:] = [entry for entry in sys.path if entry not in _added_by_plugins]
    _allow_imports_from(folder)
    before = set(sys.path)
    tracing.enter_plugin(use)
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        added = set(sys.path) - before - _study_folders
        _added_by_plugins.update(entry for entry in added if not _is_library(entry))
        sys.path[:] = dict.fromkeys([*sys.path, *set_aside])


def _allow_imports_from(folder: Path) -> None:
    sys.dont_write_bytecode = True  # it would litter the user's folder
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        _study_folders.add(str(folder))


def _import(location: str) -> ModuleType:
    top = location.partition(".")[0]
    if top in sys.modules and top != "__main__":
        tracing.note_package(top)
    _plugin_packages.add(top)
    return import_module(location)


def _run(path: Path) -> ModuleType:
    """Named after its file where that name is free, so that pickle and joblib can find it."""
    _allow_imports_from(path.parent)
    found = None if path.stem in sys.modules else PathFinder.find_spec(path.stem)
    is_importable = found is not None and found.origin == str(path)
    name = path.stem if is_importable else f"skewbench_plugin_{fingerprint(path.name)}"
    spec = spec_from_file_location(name, path)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    _users_modules.add(name)
    _plugin_packages.add(name)
    if not is_importable:
        cloudpickle.register_pickle_by_value(module)
    tracing.note("source", path)
    exec(_compiled(path.read_bytes(), path.name), vars(module))
    return module


@lru_cache(maxsize=64)
def _compiled(source: bytes, name: str) -> CodeType:
    return compile(source, name, "exec", dont_inherit=True)


class _ImportWatcher:
    """An import hook that loads nothing: it sorts plug-ins' imports into own code and libraries."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in NUMERICAL or top in sys.stdlib_module_names or top == "skewbench":
            return None
        if name != top and top in _users_modules:
            tracing.note_module_places(name.rpartition(".")[2], path or ())
            found = PathFinder.find_spec(name, path)
            if found and not (found.origin or ".py").endswith(".py"):
                _users_modules.remove(top)  # compiled code cannot be loaded twice
        elif name == top and _is_under_a_plugin(sys._getframe(1)):
            _sort_import(name)
        return None


def _sort_import(name: str) -> None:
    added = [entry for entry in sys.path if entry not in _FIRST_PATH]
    tracing.note_module_places(name, added)
    others = (finder for finder in sys.meta_path if finder is not _ImportWatcher)
    found = next(filter(None, (finder.find_spec(name, None) for finder in others)), None)
    places = [*(found.submodule_search_locations or [found.origin or ""])] if found else []
    if not places or _is_library(places[0]):
        tracing.note_package(name)
        return
    home = Path(places[0]).parent
    if str(home) not in _study_folders:
        tracing.note_search_path()
        # What a plug-in puts on the path itself, it will put there again.
        if os.path.abspath(home) not in map(os.path.abspath, added):
            tracing.note("imports", home)
    if found and (found.origin or ".py").endswith(".py"):
        _users_modules.add(name)
        _plugin_packages.add(name)


def _is_library(path: str) -> bool:
    with tracing.unheard():
        return is_installed(path)


def _is_under_a_plugin(frame: FrameType | None) -> bool:
    while frame:
        name = str(frame.f_globals.get("__name__"))
        if name == __name__ or (name != "__main__" and name.partition(".")[0] in _plugin_packages):
            return True
        frame = frame.f_back
    return False
