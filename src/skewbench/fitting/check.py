"""Building every technique and model once, before any fit."""

from pathlib import Path

from skewbench.errors import UserError, describe
from skewbench.fitting.building import build
from skewbench.fitting.isolation import Lost, run_isolated
from skewbench.study.schema import Estimator, Model, settings

_IMPORT_SECONDS = 120


def kinds_of(entries: list[Estimator], folder: Path) -> list[str]:
    """What each entry turns out to be. Raises for one that cannot be built."""

    def attempt(entry: Estimator) -> str | Lost:
        try:
            kinds = [build(entry, folder, chosen, 0, []).kind for chosen in settings(entry.tune)]
        except UserError as error:
            return Lost(str(error))
        except (Exception, SystemExit) as error:
            return Lost(f"{entry.use} cannot be built from its params. {describe(error)}")
        if isinstance(entry, Model) and kinds[0] != "classifier":
            return Lost(f"{entry.use} is not a classifier. Move it to techniques.")
        return kinds[0]

    kinds = []
    for entry, kind in zip(entries, run_isolated(attempt, entries, _IMPORT_SECONDS), strict=True):
        if isinstance(kind, Lost):
            section = "models" if isinstance(entry, Model) else "techniques"
            raise UserError(f"{section}[{entry.name}]: {kind.reason}")
        kinds.append(kind)
    return kinds
