"""Which outputs are current. Snakemake goes by times alone, so we tell it through key files.

A job leaves a receipt of all that it used. Its first input is a small key file, which is written
anew whenever that receipt does not hold.
"""

import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from skewbench.archive.manifest import altered_outputs, read_manifest
from skewbench.files import checksum, read_json, write_json
from skewbench.plugins.watch.tracing import Trace, changed
from skewbench.workflow.planning.plan import Job, Plan


@dataclass(frozen=True)
class Receipt:
    """Paths start at the folder of the run."""

    key: str
    output: str
    size: int
    checksum: str
    inputs: dict[str, str]  # the checksums of other jobs' outputs
    trace: Trace  # the user's files
    retry: bool = False  # some of its work was lost to the machine or the time limit
    fits: list[str] = field(default_factory=list)  # the stored fits that it used
    manifest: str = ""  # the checksum of the one that it published
    seconds: float = 0.0  # of processor time, its child processes' included


def key_file(plan: Plan, job: Job) -> Path:
    return plan.results / "keys" / f"{job.stem}.json"


def receipt_file(plan: Plan, job: Job) -> Path:
    return plan.results / "receipts" / f"{job.stem}.json"


def stamp_file(output: Path) -> Path:
    """The checksum of an output, for the jobs that read it."""
    return output.with_name(f".{output.name}.sha256")


def read_receipt(path: Path) -> Receipt | None:
    try:
        return Receipt(**read_json(path))
    except (OSError, ValueError, TypeError):
        return None


class Freshness:
    def __init__(self, plan: Plan, retries_lost: bool = True) -> None:
        self.plan, self.retries_lost = plan, retries_lost
        self.receipts = {job: read_receipt(receipt_file(plan, job)) for job in plan.jobs()}
        self._makers = {found.output: job for job, found in self.receipts.items() if found}
        self.reason = cache(self._find_reason)

    def _find_reason(self, job: Job) -> str:
        """Why the job must run; empty if it need not."""
        plan, receipt = self.plan, self.receipts[job]
        if receipt is None:
            return "it has not run"
        output = plan.root / receipt.output
        if not output.is_file() or output.stat().st_size != receipt.size:
            return "its output is missing or cut short"
        if not stamp_file(output).is_file():
            return "its output has no checksum"
        if receipt.key != plan.key(job):
            return "the study, our code or a library changed"
        if receipt.retry and self.retries_lost:
            return "some of its work ran out of memory, disk or time"
        if others := changed(receipt.trace, plan.folder):
            return f"{others[0]} changed"
        for name, used in receipt.inputs.items():
            maker = self._makers.get(name)
            made = self.receipts[maker] if maker else None
            if not maker or not made or made.checksum != used or self.reason(maker):
                return f"{name} changed"
        if receipt.manifest and not _is_intact(plan.report, receipt.manifest):
            return "the report is not as it was published"
        return ""

    def write_keys(self) -> None:
        for job, receipt in self.receipts.items():
            path, reason = key_file(self.plan, job), self.reason(job)
            if reason or _stored_key(path) != self.plan.key(job):
                # The time is there because Snakemake passes over a newer file of the same content.
                about = {"key": self.plan.key(job), "to_do": reason, "since": time.time_ns()}
                write_json(path, asdict(job) | about)
            if not reason:
                os.utime(path, (1, 1))
            elif receipt:
                _make_older(path, self.plan.root / receipt.output)
        if self.reason(Job("publish")):
            _make_older(key_file(self.plan, Job("publish")), *self.plan.report.rglob("*"))


def _stored_key(path: Path) -> str | None:
    try:
        return str(read_json(path)["key"])
    except (OSError, ValueError):
        return None


def _make_older(key: Path, *outputs: Path) -> None:
    """After a copy, or under a wrong clock, a stale file can be the newer one."""
    written = key.stat().st_mtime
    for output in outputs:
        with suppress(OSError):
            if output.stat().st_mtime >= written:
                os.utime(output, (written - 1, written - 1))


def _is_intact(report: Path, published: str) -> bool:
    manifest = read_manifest(report)
    if not manifest or checksum(report / "manifest.json") != published:
        return False
    return not altered_outputs(report, manifest)
