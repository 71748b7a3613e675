"""Finding tables and sections, so that a new one needs no entry in a list."""

from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType
from typing import Any


def defined_in(*packages: ModuleType) -> list[Any]:
    """Every top-level object of the packages' modules."""
    names = [m.name for p in packages for m in walk_packages(p.__path__, f"{p.__name__}.")]
    return [each for name in names for each in vars(import_module(name)).values()]
