"""Running one job: in the warm process where there is one, and here otherwise."""

import json
import os
import socket
import sys
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from skewbench.errors import UserError

SOCKET_VARIABLE = "SKEWBENCH_WARM"


def launch(output: str) -> int:
    with socket.socket(socket.AF_UNIX) as connection:
        address = os.environ.get(SOCKET_VARIABLE)
        if not address or connection.connect_ex(address):
            return run_job(output)
        socket.send_fds(connection, [json.dumps(output).encode()], [1, 2])
        return int(connection.recv(16) or 1)


def pin_blas_kernel() -> None:
    """Kernels round differently, and so break ties among neighbours differently.

    Haswell's runs on every processor with AVX2. OpenBLAS reads this when NumPy is imported.
    """
    with suppress(OSError), open("/proc/cpuinfo") as processors:
        if any({"avx2", "fma"} <= set(line.split()) for line in processors):
            os.environ.setdefault("OPENBLAS_CORETYPE", "Haswell")


def run_job(output: str) -> int:
    pin_blas_kernel()
    # Imported late: handing a job over must not cost the seconds that these take.
    from skewbench.workflow import stages
    from skewbench.workflow.plan import Plan

    plan = Plan.load(Path(*Path(output).parts[:2], "plan.json"))
    job = plan.jobs[output]
    try:
        getattr(stages, job.stage)(plan, job, Path(output))
    except UserError as error:
        message = str(error)
    except OSError as error:
        message = f"{error}. Free some space or mend that, then run again: finished fits are kept."
    except (zipfile.BadZipFile, zlib.error):
        (plan.results / "damaged").touch()
        message = f"a file in {plan.results} is damaged. Run again, and it will be made anew."
    else:
        return 0
    print(message, file=sys.stderr)
    (plan.logs / f"mistake.{Path(output).stem}.txt").write_text(message, encoding="utf-8")
    return 1
