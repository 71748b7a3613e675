"""What the user's code read in all the jobs behind a report, from their receipts."""

from dataclasses import dataclass

from skewbench.archive.kept_code import KeptCode
from skewbench.errors import UserError
from skewbench.files import read_json
from skewbench.plugins.watch.file_states import ABSENT
from skewbench.plugins.watch.tracing import Trace, changed, files_of
from skewbench.workflow.freshness.receipts import read_receipt, receipt_file
from skewbench.workflow.planning.plan import Plan

_BEHIND_THE_TABLES = ("prepare", "check", "reproduce", "fit", "score", "explain")


@dataclass(frozen=True)
class Provenance:
    sources: dict[str, dict[str, str]]  # as in the manifest
    imported: set[str]
    code: KeptCode


def provenance(plan: Plan) -> Provenance:
    """Raises if a file is not what some job read, as the tables would mix two versions of it."""
    traces: dict[str, Trace] = read_json(plan.checked)["traces"]
    named = {name for trace in traces.values() for name in trace}
    imported: set[str] = set()
    everything: Trace = {}
    for job in plan.jobs():
        receipt = read_receipt(receipt_file(plan, job)) if job.rule in _BEHIND_THE_TABLES else None
        if not receipt:
            continue
        everything |= receipt.trace
        read = {f"file {name}": found for name, found in files_of(receipt.trace).items()}
        if edited := changed(read, plan.folder):
            raise UserError(f"the {edited[0]} changed during the run. Run again.")
        if job.rule == "prepare":
            traces[f"datasets[{job.dataset}]"] = read
        else:
            traces.setdefault("fits", {}).update({n: read[n] for n in read.keys() - named})
        there = (name for name, found in receipt.trace.items() if found != ABSENT)
        imported |= {name.removeprefix("package ") for name in there if name.startswith("package ")}
    sources = {entry: files for entry, trace in traces.items() if (files := files_of(trace))}
    code = KeptCode() if plan.study.keep_code is False else KeptCode.read(everything, plan.folder)
    return Provenance(sources, imported, code)
