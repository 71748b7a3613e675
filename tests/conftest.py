import os
import sys
from pathlib import Path

import pytest

from skewbench.kernels import pin_kernels

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"  # as in the workflow; it must be set before NumPy loads
pin_kernels()

NEW_PROCESS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.system"}
# Test functions that start no process, but take seconds.
SLOW = Path(__file__).with_name("slow.txt").read_text().split()


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="skip tests that start a process or are in slow.txt"
    )


def pytest_configure(config):
    if config.getoption("quick"):
        sys.addaudithook(skip_at_new_process)


def skip_at_new_process(event, _):
    """Python calls this before it starts one, so there is no list of such tests to keep."""
    if event in NEW_PROCESS and "PYTEST_CURRENT_TEST" in os.environ:
        pytest.skip("starts a process")


def pytest_runtest_setup(item):
    # Playwright does not recover from being stopped as it starts.
    is_slow = item.originalname in SLOW or "browser" in item.fixturenames
    if is_slow and item.config.getoption("quick"):
        pytest.skip("slow")
