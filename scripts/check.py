"""Build every technique and model once, in a child process. The first mistake ends the job."""

from skewbench.errors import UserError
from skewbench.files import write_json
from skewbench.plugins.sources import label, sources_of
from skewbench.plugins.watch.tracing import Trace
from skewbench.study.entries import Estimator
from skewbench.workflow.execution.isolation import Lost
from skewbench.workflow.execution.running import running
from skewbench.workflow.steps.check import check, entries_to_check

IMPORT_SECONDS = 120


def attempt(entry: Estimator | str) -> tuple[list[str], Trace] | UserError:
    try:
        with run.recording() as trace:
            return check(entry, run.folder), trace
    except UserError as error:
        return error


with running() as run:
    entries = entries_to_check(run.study)
    own: list[str] = []  # the techniques that bring their own model
    traces: dict[str, Trace] = {}  # what building each entry read
    for entry, found in zip(entries, run.isolated(attempt, entries, IMPORT_SECONDS), strict=True):
        if isinstance(found, Lost):
            raise UserError(f"{label(entry)}: {found.reason}")
        if isinstance(found, UserError):
            raise found
        names, trace = found
        named = {} if isinstance(entry, str) else sources_of(entry, run.folder)
        run.trace |= named
        traces[label(entry)] = trace | named
        own += names
    write_json(run.output, {"own": own, "traces": traces})
