"""Building every technique, model and own metric once, before any fit."""

from pathlib import Path

from skewbench.errors import UserError, describe, located
from skewbench.fitting.training import brings_its_model, check_entry
from skewbench.plugins import loading
from skewbench.plugins.sources import label, require_files
from skewbench.study.added import techniques_to_fit
from skewbench.study.entries import Estimator, Technique
from skewbench.study.schema import Study


def entries_to_check(study: Study) -> list[Estimator | str]:
    """A metric's entry is its name."""
    return [*techniques_to_fit(study), *study.model_variants(), *study.own_metrics]


def check(entry: Estimator | str, folder: Path) -> list[str]:
    """Raises if it cannot be built. Returns its name if it is a technique with its own model."""
    if isinstance(entry, str):
        with located(label(entry)):
            loading.load(entry, folder)
        return []
    require_files(entry, folder)
    with located(label(entry)):
        try:
            check_entry(entry, folder)
            is_own = isinstance(entry, Technique) and brings_its_model(entry, folder)
        except UserError:
            raise
        except (Exception, SystemExit) as error:
            said = f"{entry.use} cannot be built from its params. {describe(error)}"
            raise UserError(said) from error
    return [entry.name] if is_own else []
