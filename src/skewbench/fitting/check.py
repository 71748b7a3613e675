"""Building every technique and model once, before any fit."""

from pathlib import Path

from skewbench.errors import UserError, describe
from skewbench.fitting.isolation import Lost, run_isolated
from skewbench.fitting.training import brings_its_model, check_entry
from skewbench.study.schema import Estimator, Model, Technique

_IMPORT_SECONDS = 120


def own_models(entries: list[Estimator], folder: Path) -> list[bool]:
    """Whether each is a technique that brings its own model. Raises if one cannot be built."""

    def attempt(entry: Estimator) -> bool | Lost:
        try:
            check_entry(entry, folder)
            return isinstance(entry, Technique) and brings_its_model(entry, folder)
        except UserError as error:
            return Lost(str(error))
        except (Exception, SystemExit) as error:
            return Lost(f"{entry.use} cannot be built from its params. {describe(error)}")

    found = []
    for entry, own in zip(entries, run_isolated(attempt, entries, _IMPORT_SECONDS), strict=True):
        if isinstance(own, Lost):
            section = "models" if isinstance(entry, Model) else "techniques"
            raise UserError(f"{section}[{entry.name}]: {own.reason}")
        found.append(own)
    return found
