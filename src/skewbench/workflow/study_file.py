"""From a study file, or Snakemake's config, to the whole checked study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from skewbench.leaderboards.resolving import with_inherited_keys
from skewbench.study.load import check_study, read_keys, with_relative_paths
from skewbench.study.schema import Study


def load_study(path: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """`overrides` take the place of the file's top-level keys."""
    return study_from(read_keys(path) | dict(overrides or {}), path.resolve().parent, str(path))


def study_from(given: Mapping[str, Any], folder: Path, where: str) -> Study:
    keys = with_relative_paths(given, folder)
    return check_study(with_inherited_keys(keys, folder, where, may_fit_any=False), where)
