"""Timing a command, with every process that it starts."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float  # of the largest single process

    def __str__(self) -> str:
        return f"{self.wall:.1f} s wall, {self.cpu:.1f} s CPU, {self.peak_mb:,.0f} MB"


def measure(folder: Path, *arguments: str, **environment: str) -> Cost:
    """Run Python with these arguments."""
    with (folder / "output.log").open("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | environment,
            stdout=log,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        if status:
            log.seek(0)
            sys.exit(log.read()[-3000:])
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(wall, usage.ru_utime + usage.ru_stime, kilobytes / 1024)


def run_study(folder: Path, study: dict[str, Any], *flags: str) -> Cost:
    (folder / "study.yaml").write_text(json.dumps(study), encoding="utf-8")
    return measure(folder, "-m", "skewbench", "run", "study.yaml", *flags)
