"""Building every technique and model once, before any fit."""

from dataclasses import dataclass

from skewbench.errors import UserError, describe, located
from skewbench.fitting.training import brings_its_model, check_entry
from skewbench.plugins import loading
from skewbench.plugins.sources import label, sources_of
from skewbench.plugins.watch.tracing import Trace
from skewbench.study.added import techniques_to_fit
from skewbench.study.entries import Estimator, Technique
from skewbench.workflow.execution.isolation import Lost
from skewbench.workflow.execution.running import Run

_IMPORT_SECONDS = 120


@dataclass(frozen=True)
class Checked:
    own: list[str]  # the techniques that bring their own model
    traces: dict[str, Trace]  # what building each entry read


def check_methods(run: Run) -> Checked:
    """Raises for the first that cannot be built."""
    study, folder = run.study, run.folder

    def attempt(entry: Estimator | str) -> tuple[bool, Trace] | Lost:
        try:
            with run.recording() as trace:
                if isinstance(entry, str):
                    loading.load(entry, folder)
                else:
                    check_entry(entry, folder)
                is_own = isinstance(entry, Technique) and brings_its_model(entry, folder)
        except UserError as error:
            return Lost(str(error))
        except (Exception, SystemExit) as error:
            use = entry if isinstance(entry, str) else entry.use
            return Lost(f"{use} cannot be built from its params. {describe(error)}")
        return is_own, trace

    entries: list[Estimator | str] = [*techniques_to_fit(study), *study.model_variants()]
    entries += study.own_metrics
    checked = Checked([], {})
    for entry, found in zip(entries, run.isolated(attempt, entries, _IMPORT_SECONDS), strict=True):
        where = f"metrics[{entry}]" if isinstance(entry, str) else label(entry)
        with located(where):
            named = {} if isinstance(entry, str) else sources_of(entry, folder)
            if isinstance(found, Lost):
                raise UserError(found.reason)
        run.add_sources(named)
        checked.traces[where] = found[1] | {f"file {name}": each for name, each in named.items()}
        if isinstance(entry, Technique) and found[0]:
            checked.own.append(entry.name)
    return checked
