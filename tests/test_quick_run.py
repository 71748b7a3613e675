"""What `make quick` leaves out."""

import re
import shutil
import sys

from helpers import ROOT, skewbench

TESTS = ROOT / "tests"
SAMPLE = """
import os, subprocess, pytest

@pytest.fixture(scope="module")
def shared(): subprocess.run(["touch", "started"])
def test_first_user(shared): pass
def test_second_user(shared): pass
def test_fork(): os.fork() or os._exit(0)
def test_listed(): pass
def test_plain(): pass
"""


def test_it_skips_what_is_listed_or_starts_a_process(tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "slow.txt").write_text("test_listed\n")
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    pytest = [sys.executable, "-m", "pytest"]
    assert "1 passed, 4 skipped" in skewbench(tmp_path, "--quick", command=pytest)
    assert not (tmp_path / "started").exists()
    assert "5 passed" in skewbench(tmp_path, command=pytest)


def test_every_test_listed_as_slow_exists():
    source = "".join(path.read_text(encoding="utf-8") for path in TESTS.glob("test_*.py"))
    listed = (TESTS / "slow.txt").read_text().split()
    assert set(listed) <= set(re.findall(r"def (test_\w+)", source))
