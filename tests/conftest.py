import os
import sys

import pytest

from skewbench.kernels import pin_kernels

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"  # as in the workflow; it must be set before NumPy loads
pin_kernels()

NEW_PROCESS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.system"}


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="skip tests that start a process or are marked slow"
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
    is_slow = item.get_closest_marker("slow") or "browser" in item.fixturenames
    if is_slow and item.config.getoption("quick"):
        pytest.skip("slow")
