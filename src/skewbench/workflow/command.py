"""The Snakemake command behind `skewbench run` and `skewbench verify`."""

import os
import re
import sys
from pathlib import Path

from skewbench import HOME

STUDY_VARIABLE, FOLDER_VARIABLE = "SKEWBENCH_STUDY", "SKEWBENCH_FOLDER"


def snakemake_command(study: Path | None, flags: list[str]) -> tuple[list[str], dict[str, str]]:
    """The study travels in the environment, so that we parse it and not Snakemake."""
    flags = list(flags)
    for position, flag in enumerate(flags[1:], 1):
        if flags[position - 1] == "--profile" and flag == "slurm" and not Path(flag).is_dir():
            flags[position] = str(HOME / "profiles" / "slurm")
    has_cores = any(
        re.match(r"--cores|--jobs|--profile|--executor|-[a-zA-Z]*[cj]", f) for f in flags
    )
    command = [
        *(sys.executable, "-P", "-m", "snakemake"),
        *([] if has_cores else ["--cores", "all"]),
        *("--snakefile", str(HOME / "Snakefile")),
        *("--workflow-profile", str(HOME / "profiles" / "default")),
        *flags,
    ]
    environment = {
        k: v for k, v in os.environ.items() if k not in (STUDY_VARIABLE, FOLDER_VARIABLE)
    }
    return command, environment | ({STUDY_VARIABLE: str(study)} if study else {}) | {
        "PYTHONUTF8": "1"
    }
