"""The check step as a job: in a child process, and noting the files that each entry reads."""

from dataclasses import dataclass

from skewbench.errors import UserError
from skewbench.plugins.sources import label, sources_of
from skewbench.plugins.watch.tracing import Trace
from skewbench.study.entries import Estimator
from skewbench.workflow.execution.isolation import Lost
from skewbench.workflow.execution.running import Run
from skewbench.workflow.steps.check import check, entries_to_check

_IMPORT_SECONDS = 120


@dataclass(frozen=True)
class Checked:
    own: list[str]  # the techniques that bring their own model
    traces: dict[str, Trace]  # what building each entry read


def check_methods(run: Run) -> Checked:
    """Raises for the first that cannot be built."""

    def attempt(entry: Estimator | str) -> tuple[list[str], Trace] | UserError:
        try:
            with run.recording() as trace:
                return check(entry, run.folder), trace
        except UserError as error:
            return error

    entries, checked = entries_to_check(run.study), Checked([], {})
    for entry, found in zip(entries, run.isolated(attempt, entries, _IMPORT_SECONDS), strict=True):
        if isinstance(found, Lost):
            raise UserError(f"{label(entry)}: {found.reason}")
        if isinstance(found, UserError):
            raise found
        own, trace = found
        named = {} if isinstance(entry, str) else sources_of(entry, run.folder)
        run.add_sources(named)
        checked.traces[label(entry)] = trace | {f"file {n}": each for n, each in named.items()}
        checked.own.extend(own)
    return checked
