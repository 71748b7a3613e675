"""One run of Snakemake: what the Snakefile and its rules call."""

import atexit
import fcntl
import logging
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from skewbench import HOME
from skewbench.errors import UserError
from skewbench.study.load import load_study
from skewbench.workflow import resources
from skewbench.workflow.command import FOLDER_VARIABLE, STUDY_VARIABLE
from skewbench.workflow.launch import SOCKET_VARIABLE
from skewbench.workflow.plan import Job, blaming, make_plan
from skewbench.workflow.sweep import sweep

_SAME_EVERYWHERE = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **{"VECLIB_MAXIMUM_THREADS": "1", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC"},
    # Jobs fork, which is safe only with one thread, and pyarrow's allocator would start another.
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}

_DRAWING = ["skewbench.figures.gallery", "matplotlib.backends.backend_pdf", "fontTools.subset"]


class Session:
    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        try:
            self.study_file = _study_file(workflow)
            study = load_study(self.study_file)
            folder = Path(os.environ.get(FOLDER_VARIABLE) or self.study_file.parent).resolve()
            with blaming(str(self.study_file)):
                self.plan = make_plan(study, folder)
            if workflow.is_main_process:
                self._take_charge()
        except (UserError, OSError) as error:
            sys.exit(f"skewbench: {error}")
        self.results, self.logs = self.plan.results.as_posix(), self.plan.logs.as_posix()
        settings = [f"{name}={value}" for name, value in _SAME_EVERYWHERE.items()]
        words = ["env", *settings, sys.executable, "-P", str(HOME / "scripts" / "job.py")]
        self.command = shlex.join(words)

    def _take_charge(self) -> None:
        plan, dry = self.plan, bool(self.workflow.output_settings.dryrun)
        if not dry or plan.results.exists():
            plan.results.mkdir(parents=True, exist_ok=True)
            # The system drops this lock when the process ends, so a kill leaves nothing to undo.
            self.lock = os.open(plan.results / "lock", os.O_CREAT | os.O_RDWR, 0o666)
            try:
                fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if not dry:
                    raise UserError(
                        f"the study {plan.study.name!r} is already running in this folder. "
                        "Wait for that run, or stop it."
                    ) from None
            else:
                sweep(plan)
        self.failed = dry
        if (slow := resources.quadratic(plan.study)) and not Path(plan.goals["all"]).exists():
            print(
                f"Time grows with the square of the rows for: {', '.join(slow)}.", file=sys.stderr
            )
        atexit.register(self._finish)

    def job(self, pattern: str, wildcards: Any) -> Job:
        return self.plan.jobs[pattern.format(**dict(wildcards.items()))]

    def inputs(self, pattern: str) -> Callable[[Any], list[str]]:
        def listed(wildcards: Any) -> list[str]:
            output = pattern.format(**dict(wildcards.items()))
            job = self.plan.jobs[output]
            # New fits wait for the check of all data and plug-ins; old ones do not rerun for it.
            waits = job.stage == "fit" and not os.path.exists(output)
            return [*job.inputs.values(), *[self.plan.goals["check"]] * waits]

        return listed

    def memory(self, pattern: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: resources.memory_mb(
            self.plan, self.job(pattern, wildcards), attempt
        )

    def minutes(self, pattern: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: resources.minutes(
            self.plan, self.job(pattern, wildcards), attempt
        )

    def start(self) -> None:
        self.failed = True  # until Snakemake says otherwise
        if not self.workflow.local_exec and " " in sys.executable:
            sys.exit(
                "skewbench: Snakemake cannot start cluster jobs from an environment with a space "
                f"in its path ({sys.prefix}). Install skewbench elsewhere."
            )
        dag = self.workflow.dag
        jobs = list(dag.needrun_jobs())
        try:
            self.plan.logs.mkdir(parents=True, exist_ok=True)
            for path in (*self._mistakes(), *self.plan.results.rglob(".*.partial")):
                path.unlink(missing_ok=True)
            self.plan.save()
            for job in jobs:
                if job.rule.name == "fit" and dag.reason(job).forced:
                    shutil.rmtree(Path(job.output[0]).parent, ignore_errors=True)
        except OSError as error:
            sys.exit(f"skewbench: {error}. Free some space or mend that, then run again.")
        logging.getLogger("snakemake.logging").addFilter(self._is_worth_showing)
        if self.workflow.local_exec:
            self._lift_default_rate_limit()
        if self.workflow.local_exec and sys.platform == "linux":
            self._warm_up(draws=any(job.rule.name == "draw" for job in jobs))

    def _lift_default_rate_limit(self) -> None:
        """With it, every finished job adds a scheduling pass a second until the run ends."""
        limit = self.workflow.scheduling_settings.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == (100, 1):
            self.workflow.scheduler.job_rate_limiter = None

    def _warm_up(self, draws: bool) -> None:
        address = os.path.join(tempfile.mkdtemp(prefix="skewbench-"), "warm")
        modules = ["skewbench.workflow.stages", *_DRAWING * draws]
        with socket.socket(socket.AF_UNIX) as listener:
            try:
                listener.bind(address)
            except OSError:  # a long temporary path; each job then imports for itself
                return
            listener.listen(1024)
            self.warm = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "skewbench.workflow.warm",
                    str(listener.fileno()),
                    *modules,
                ],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                env=os.environ | _SAME_EVERYWHERE,
                start_new_session=True,  # so that it outlives a kill of the run, and ends its jobs
            )
        os.environ[SOCKET_VARIABLE] = address

    def _mistakes(self) -> list[Path]:
        return sorted(self.plan.logs.glob("mistake.*.txt"))

    def _is_worth_showing(self, record: logging.LogRecord) -> bool:
        """Once a job has explained itself, Snakemake's account of it only hides that."""
        if str(record.msg).startswith(("Select jobs", "Execute ")):
            return False
        return record.levelno < logging.WARNING or not self._mistakes()

    def succeed(self) -> None:
        self.failed = False

    def _finish(self) -> None:
        if warm := getattr(self, "warm", None):
            warm.communicate()
        report = self.plan.report
        if self.failed and hasattr(self, "lock") and not self.workflow.output_settings.dryrun:
            for path in self._mistakes()[:1]:
                print(
                    f"skewbench: {self.study_file}: {path.read_text(encoding='utf-8')}",
                    file=sys.stderr,
                )
        elif FOLDER_VARIABLE in os.environ:
            return  # `verify` is about to delete this folder
        elif not self.failed and Path(self.plan.goals["all"]).exists():
            print(f"Report: {report / 'index.html'}", file=sys.stderr)
        elif not self.failed and Path(self.plan.goals["tables"]).exists():
            print(f"Tables: {report / 'tables'}", file=sys.stderr)


def _study_file(workflow: Any) -> Path:
    settings = workflow.config_settings
    given = list(
        dict.fromkeys([*settings.configfiles, *filter(None, [os.environ.get(STUDY_VARIABLE)])])
    )
    if len(given) > 1 or settings.config:
        raise UserError(
            "a study is one file, and nothing is merged into it. Edit a copy of the file."
        )
    return Path(given[0] if given else os.path.relpath(HOME / "config" / "config.yaml"))
