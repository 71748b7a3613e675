"""What every rule's script starts with: its files, its study, and a receipt when it is done."""

import argparse
import os
import sys
import traceback
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path

from joblib import parallel_config

from skewbench.errors import UserError, describe
from skewbench.files import checksum, read_json, write_json
from skewbench.fitting.failures import is_the_machines_fault
from skewbench.plugins.watch import tracing
from skewbench.study.entries import Dataset
from skewbench.study.schema import Study
from skewbench.workflow.execution.isolation import Fatal, Lost, Result, Task, run_isolated
from skewbench.workflow.freshness.receipts import Receipt, receipt_file, stamp_file
from skewbench.workflow.planning.plan import Job, Plan


@dataclass
class Run:
    """One attempt at one job."""

    plan: Plan
    job: Job
    inputs: dict[str, list[Path]]
    output: Path
    attempt: int
    trace: tracing.Trace = field(default_factory=dict)
    retry: bool = False
    fits: set[str] = field(default_factory=set)
    manifest: str = ""

    @property
    def study(self) -> Study:
        return self.plan.study

    @property
    def folder(self) -> Path:
        return self.plan.folder

    @property
    def dataset(self) -> Dataset:
        return next(entry for entry in self.study.datasets if entry.name == self.job.dataset)

    def input(self, name: str) -> Path:
        (path,) = self.inputs[name]
        return path

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Around the user's code, so that the job runs again when what it read changes."""
        with self.recording() as trace:
            yield
        self.trace |= trace

    @contextmanager
    def recording(self) -> Iterator[tracing.Trace]:
        plan = self.plan
        ours = plan.results, plan.store, plan.logs, plan.report, plan.root / ".snakemake"
        # joblib's workers would read files unseen, and take cores that other jobs were given.
        with tracing.recording(plan.folder, ours) as trace, parallel_config("sequential"):
            yield trace

    def isolated(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], time_limit: float = 0
    ) -> Iterator[Result | Lost]:
        """Watched, and in a child process. What is lost there is tried again on the next run."""

        def watched(task: Task) -> tuple[Result, tracing.Trace]:
            with self.recording() as trace:
                return work(task), trace

        for outcome in run_isolated(watched, tasks, time_limit or self.study.time_limit):
            result, trace = (outcome, {}) if isinstance(outcome, Lost) else outcome
            self.trace |= trace
            self.retry |= isinstance(result, Lost)
            yield result

    def optional(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], time_limit: float = 0
    ) -> list[Result | None]:
        """For what a report can do without: None where a plug-in fails, hangs or crashes."""
        entries = (*self.study.techniques, *self.study.models)
        has_plugins = self.study.own_metrics or any(entry.is_plugin for entry in entries)

        def attempt(task: Task) -> Result | Lost | None:
            try:
                return work(task)
            except (Exception, SystemExit) as error:
                traceback.print_exc()
                if isinstance(error, zipfile.BadZipFile | zlib.error):
                    raise Fatal(_discard_damaged(self)) from None
                if is_the_machines_fault(error):
                    return Lost(describe(error))
                if not has_plugins:
                    raise Fatal(f"{self.job.stem}: {describe(error)}") from None
                return None

        outcomes = self.isolated(attempt, tasks, time_limit)
        return [None if isinstance(outcome, Lost) else outcome for outcome in outcomes]


@contextmanager
def running(*input_names: str) -> Iterator[Run]:
    """The command line gives --key, --output, and the files of each input."""
    parser = argparse.ArgumentParser()
    for name in ("key", "output"):
        parser.add_argument(f"--{name}", type=_absolute, required=True)
    for name in input_names:
        parser.add_argument(f"--{name}", type=_absolute, nargs="*", default=[])
    parser.add_argument("--attempt", type=int, default=1)
    given = parser.parse_args()
    about = read_json(given.key)
    job = Job(about["rule"], about["dataset"], about["part"])
    results = given.key.parents[job.stem.count("/") + 1]
    plan = Plan.load(results.parents[1], results.name)
    run = Run(plan, job, {n: getattr(given, n) for n in input_names}, given.output, given.attempt)
    mistake = plan.logs / f"mistake.{job.stem.replace('/', '.')}.txt"
    for earlier in (receipt_file(plan, job), mistake):
        earlier.unlink(missing_ok=True)
    try:
        used = _checksums_of_inputs(run)
        os.chdir(plan.folder)  # so that a plug-in's own paths start there too
        yield run
        write_json(receipt_file(plan, job), asdict(_receipt(run, about["key"], used)))
        return
    except (UserError, Fatal) as error:
        said = str(error)
    except OSError as error:
        said = f"{error}. Free some space or mend that, then run again: finished fits are kept."
    except (zipfile.BadZipFile, zlib.error):
        said = _discard_damaged(run)
    print(said, file=sys.stderr)
    mistake.write_text(said, encoding="utf-8")  # the main process shows it, once, at the end
    sys.exit(1)


def _discard_damaged(run: Run) -> str:
    for path in chain(*run.inputs.values()):
        if path.exists() and checksum(path) != stamp_file(path).read_text():
            path.unlink(missing_ok=True)
    return f"a file in results/{run.study.name} is damaged. Run again, and it will be made anew."


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))


def _checksums_of_inputs(run: Run) -> dict[str, str]:
    """Those that their jobs recorded. Damage to a zip file shows on reading; JSON needs a check."""
    used = {}
    for path in chain(*run.inputs.values()):
        used[os.path.relpath(path, run.plan.root)] = written = stamp_file(path).read_text()
        if path.suffix == ".json" and checksum(path) != written:
            raise UserError(_discard_damaged(run))
    return used


def _receipt(run: Run, key: str, used: dict[str, str]) -> Receipt:
    output, written = run.output, checksum(run.output)
    stamp_file(output).write_text(written)
    name, size = os.path.relpath(output, run.plan.root), output.stat().st_size
    fits, seconds = sorted(run.fits), round(sum(os.times()[:4]), 2)
    return Receipt(
        key, name, size, written, used, run.trace, run.retry, fits, run.manifest, seconds
    )
