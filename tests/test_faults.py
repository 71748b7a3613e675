"""Interruptions, full disks and damaged files, on the real workflow."""

import os
import resource
import shutil
import signal
import subprocess
import time

import pytest
from helpers import COMMAND, contents, run_study, skewbench, write_study

from skewbench.workflow import publish

# At seed 1, the fit waits for as long as the test holds the gate shut.
PLUGIN = """
import os, pathlib, time

class Gated:
    def __init__(self, random_state): self.seed = random_state
    def fit_resample(self, X, y):
        with open("calls", "a") as calls:
            print(self.seed, os.getpid(), file=calls)
        while self.seed == 1 and pathlib.Path("gate").exists():
            time.sleep(0.05)
        return X[self.seed :], y[self.seed :]
"""
OLD = {"datasets": ["blobs"], "detail": "overview"}
NEW = OLD | {"techniques": ["gated.py:Gated"]}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A folder with a report of the old study and the new study's file, and the new report."""
    folder, undisturbed = (tmp_path_factory.mktemp(name) for name in ("old", "new"))
    for each, study in ((folder, OLD), (undisturbed, NEW)):
        (each / "gated.py").write_text(PLUGIN)
        run_study(write_study(each, **study), each, "all")
    write_study(folder, **NEW)
    return folder, contents(undisturbed / "reports")


@pytest.fixture
def folder(template, tmp_path):
    return shutil.copytree(template[0], tmp_path / "copy")


def wait_for(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def calls(folder):
    path = folder / "calls"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def held_at_the_gate(folder):
    (folder / "gate").touch()
    run = subprocess.Popen(
        [*COMMAND, "run", "study.yaml"],
        cwd=folder,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: len(calls(folder)) == 2 and list(folder.glob("results/s/fits/*/gated*/*.npz")))
    return run


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGKILL), (os.kill, signal.SIGKILL)],
    ids=["ctrl-c", "kill all", "kill snakemake"],
)
def test_an_interrupted_run_resumes(folder, template, send, number):
    before = contents(folder / "reports")
    run = held_at_the_gate(folder)
    send(run.pid, number)
    assert run.wait(120) != 0
    wait_for(lambda: not is_running(calls(folder)[1][1]))
    assert contents(folder / "reports") == before
    (folder / "gate").unlink()
    skewbench(folder, "run", "study.yaml")
    assert [seed for seed, _ in calls(folder)] == ["0", "1", "1"]
    assert contents(folder / "reports") == template[1]


def test_a_second_run_is_refused_and_the_first_goes_on(folder, template):
    run = held_at_the_gate(folder)
    try:
        assert "already running" in skewbench(folder, "run", "study.yaml", status=1)
    finally:
        (folder / "gate").unlink()
    assert run.wait(120) == 0
    assert contents(folder / "reports") == template[1]


@pytest.mark.parametrize("room", [1000, 12_000, 40_000])
def test_a_full_disk(folder, template, room):
    """A limit on the size of a file fails a write halfway, as a full disk does."""
    before = contents(folder / "reports")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    said = skewbench(folder, "run", "study.yaml", status=1, preexec_fn=limit)
    assert "Free some space" in said
    assert contents(folder / "reports") == before
    skewbench(folder, "run", "study.yaml")
    assert contents(folder / "reports") == template[1]


@pytest.mark.parametrize("step", ["_keep_users_files", "_swap"])
def test_a_failure_while_publishing_leaves_the_last_report(folder, template, monkeypatch, step):
    def full(*_):
        raise OSError("No space left on device")

    before = contents(folder / "reports")
    monkeypatch.setattr(publish, step, full)
    with pytest.raises(OSError, match="No space"):
        run_study(folder / "study.yaml", folder, "all")
    assert contents(folder / "reports") == before


def test_truncated_intermediates_are_never_used(folder, template):
    run_study(folder / "study.yaml", folder, "all")
    for path in folder.glob("results/s/**/*.*z*"):
        if "list" not in path.name:
            os.truncate(path, path.stat().st_size // 2)
    skewbench(folder, "run", "study.yaml")
    assert len(calls(folder)) == 4
    assert contents(folder / "reports") == template[1]


def test_nothing_of_the_users_is_deleted(folder):
    report = folder / "reports" / "s"
    (report / "figures").mkdir(exist_ok=True)
    (report / "figures" / "mine.txt").write_text("my figure")
    (report / "methods.md").write_text("my words")
    assert "Your version is kept" in skewbench(folder, "run", "study.yaml")
    assert (report / "figures" / "mine.txt").read_text() == "my figure"
    assert [p.read_text() for p in folder.glob("reports/.kept/s/*/methods.md")] == ["my words"]
