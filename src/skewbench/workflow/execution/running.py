"""What every rule's script starts with: its files, its study, and a receipt when it is done."""

import argparse
import os
import sys
import traceback
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, TypeVar

from joblib import parallel_config

from skewbench.errors import UserError, describe
from skewbench.files import checksum, read_json
from skewbench.fitting.failures import is_the_machines_fault
from skewbench.plugins.watch import tracing
from skewbench.study.entries import Dataset
from skewbench.study.schema import Study
from skewbench.workflow.execution.isolation import Fatal, Lost, run_isolated
from skewbench.workflow.freshness.receipts import Receipt, receipt_file, stamp_file
from skewbench.workflow.planning.plan import Job, Plan

Task = TypeVar("Task")
Result = TypeVar("Result")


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

    def add_sources(self, checksums: dict[str, str]) -> None:
        self.trace |= {f"file {name}": found for name, found in checksums.items()}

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
    for earlier in (receipt_file(plan, job), _mistake_file(run)):
        earlier.unlink(missing_ok=True)
    try:
        used = _checksums_of_inputs(run)
        os.chdir(plan.folder)  # so that a plug-in's own paths start there too
        yield run
        _receipt(run, about["key"], used).save(plan, job)
    except (UserError, Fatal) as error:
        _stop(run, str(error))
    except OSError as error:
        _stop(
            run, f"{error}. Free some space or mend that, then run again: finished fits are kept."
        )
    except (zipfile.BadZipFile, zlib.error):
        _stop(run, _discard_damaged(run))


def _discard_damaged(run: Run) -> str:
    for path in _all_inputs(run):
        if path.exists() and checksum(path) != stamp_file(path).read_text():
            path.unlink(missing_ok=True)
    return f"a file in results/{run.study.name} is damaged. Run again, and it will be made anew."


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))


def _name(run: Run, path: Path) -> str:
    return os.path.relpath(path, run.plan.root)


def _all_inputs(run: Run) -> list[Path]:
    return [path for paths in run.inputs.values() for path in paths]


def _checksums_of_inputs(run: Run) -> dict[str, str]:
    """Those that their jobs recorded. Damage to a zip file shows on reading; JSON needs a check."""
    used = {}
    for path in _all_inputs(run):
        used[_name(run, path)] = written = stamp_file(path).read_text()
        if path.suffix == ".json" and checksum(path) != written:
            raise UserError(_discard_damaged(run))
    return used


def _receipt(run: Run, key: str, used: dict[str, str]) -> Receipt:
    output, written = run.output, checksum(run.output)
    stamp_file(output).write_text(written)
    name, size = _name(run, output), output.stat().st_size
    fits, seconds = sorted(run.fits), round(sum(os.times()[:4]), 2)
    return Receipt(
        key, name, size, written, used, run.trace, run.retry, fits, run.manifest, seconds
    )


def _stop(run: Run, message: str) -> NoReturn:
    """The main process shows the message, once, when the run ends."""
    print(message, file=sys.stderr)
    _mistake_file(run).write_text(message, encoding="utf-8")
    sys.exit(1)


def _mistake_file(run: Run) -> Path:
    return run.plan.logs / f"mistake.{run.job.stem.replace('/', '.')}.txt"
