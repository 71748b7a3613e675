"""Loading what `use` names."""

import sys
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from skewbench.errors import UserError, describe, suggest
from skewbench.files import fingerprint


def load(use: str, folder: Path) -> Any:
    """The object named by `package.module:Name` or `file.py:Name`."""
    location, _, name = use.rpartition(":")
    _allow_imports_from(folder)
    try:
        module = _run(folder / location) if location.endswith(".py") else import_module(location)
    except (Exception, SystemExit) as error:
        raise UserError(f"use: {location} cannot be imported: {describe(error)}") from None
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        public = [key for key in vars(module) if not key.startswith("_")]
        raise UserError(f"use: {location} has no {name!r}. {suggest(name, public)}") from None


def _allow_imports_from(folder: Path) -> None:
    # Bytecode is trusted by size and mtime, so it could outlive a quick edit to a helper module.
    sys.dont_write_bytecode = True
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


@cache
def _run(path: Path) -> ModuleType:
    _allow_imports_from(path.parent)
    module = ModuleType(f"skewbench_plugin_{fingerprint(path.name)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path.name, "exec", dont_inherit=True), vars(module))
    return module
