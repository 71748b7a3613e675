"""Interruptions, full disks and damaged files, on the real workflow."""

import os
import resource
import shutil
import signal
import subprocess
import time

import pytest
from helpers import (
    COMMAND,
    contents,
    new_fits,
    run_study,
    skewbench,
    stored_fits,
    table,
    write_study,
)

from skewbench.archive import publish
from skewbench.archive.reports import open_report

# At seed 1, the fit waits for as long as the test holds the gate shut.
# It asks through C, which is not recorded, as the gate is no input of the study.
PLUGIN = """
import ctypes, os, time

class Gated:
    def __init__(self, random_state): self.seed = random_state
    def fit_resample(self, X, y):
        with open("calls", "a") as calls:
            print(self.seed, os.getpid(), file=calls)
        while self.seed == 1 and ctypes.CDLL(None).access(b"gate", 0) == 0:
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


def held_at_the_gate(folder, **options):
    (folder / "gate").touch()
    run = subprocess.Popen(
        [*COMMAND, "run", "study.yaml"],
        cwd=folder,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )
    wait_for(lambda: len(calls(folder)) == 2)
    return run


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGKILL), (os.kill, signal.SIGKILL)],
    ids=["ctrl-c", "kill all", "kill snakemake"],
)
def test_an_interrupted_run_resumes(folder, template, send, number):
    before = contents(folder / "reports")
    run = held_at_the_gate(folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    send(run.pid, number)
    said = [line for line in run.communicate(timeout=120)[0].splitlines() if line[:3] != "s: "]
    if number == signal.SIGINT:
        assert said == ["Stopped. Run it again, and it resumes where it stopped."]
    assert run.returncode == (130 if number == signal.SIGINT else -number)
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


@pytest.mark.parametrize("room", [5000, 30_000])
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
    old = open_report(folder / "reports" / "s")
    with pytest.raises(OSError, match="No space"):
        publish.publish(old.folder, old.study, folder, old.cards, {"index.html": b"new"})
    assert contents(folder / "reports") == before


def test_damaged_intermediates_are_never_used(folder, template):
    skewbench(folder, "run", "study.yaml")
    for path in (*folder.glob("results/**/*.npz"), *folder.glob("results/s/*.zip")):
        os.truncate(path, path.stat().st_size // 2)
    skewbench(folder, "run", "study.yaml")
    assert len(calls(folder)) == 4
    scores = folder / "results/s/scores/blobs.json"
    scores.write_text(scores.read_text().replace("0.5", "0.6"))
    (folder / "results/s/tables.zip").unlink()
    assert "damaged. Run again" in skewbench(folder, "run", "study.yaml", status=1)
    skewbench(folder, "run", "study.yaml")
    assert contents(folder / "reports") == template[1]


# Each fails for as long as the machine is short of something, which no file of the study says.
UNLUCKY = """
import errno, os, time

class Unlucky:
    def __init__(self, lacks): self.lacks = lacks
    def fit_resample(self, X, y):
        if os.environ.get("SHORT"):
            if self.lacks == "memory": raise MemoryError
            if self.lacks == "disk": raise OSError(errno.ENOSPC, "No space left on device")
            if self.lacks == "life": os.kill(os.getpid(), 9)
            time.sleep(600)
        return X[1:], y[1:]

class LuckyLater:
    def fit_resample(self, X, y):
        with open("attempts", "a") as attempts:
            if attempts.tell() < 1:
                attempts.write("x")
                raise MemoryError
        return X[1:], y[1:]
"""


def test_a_fit_that_the_machine_lost_is_a_row_and_is_tried_again(folder):
    (folder / "unlucky.py").write_text(UNLUCKY)
    lacking = {"use": "unlucky.py:Unlucky", "sweep": {"lacks": ["memory", "disk", "life", "time"]}}
    write_study(folder, **OLD, seeds=1, time_limit=5, techniques=[lacking])
    assert "4 of 5 fits failed" in skewbench(folder, "run", "study.yaml", env={"SHORT": "1"})
    assert (folder / "reports/s/index.html").exists()
    assert new_fits(folder) == 4
    assert set(table(folder / "reports/s", "runs").status) == {"ok"}


def test_snakemakes_retries_get_another_go_at_a_lost_fit(folder):
    (folder / "unlucky.py").write_text(UNLUCKY)
    techniques = [
        "unlucky.py:LuckyLater",
        {"use": "unlucky.py:Unlucky", "params": {"lacks": "disk"}},
    ]
    write_study(folder, **OLD, seeds=1, techniques=techniques)
    skewbench(folder, "run", "study.yaml", "--retries", "1", env={"SHORT": "1"})
    status = table(folder / "reports/s", "runs").set_index("technique").status
    assert status.to_dict() == {"LuckyLater": "ok", "Unlucky": "failed", "none": "ok"}


def test_jobs_that_need_one_fit_at_once_do_it_once(folder):
    """Two studies run together, and each has entries that differ only after the fit."""
    entries = [{"name": name, "use": "gated.py:Gated"} for name in "ab"]
    write_study(folder / "other", **OLD, name="t", techniques=entries)
    (folder / "other" / "study.yaml").rename(folder / "other.yaml")
    first = held_at_the_gate(folder)
    second = subprocess.Popen([*COMMAND, "run", "other.yaml", "tables"], cwd=folder)
    try:
        wait_for(lambda: list(folder.glob("results/t/predictions/blobs/.*.partial")))
        assert "is running" in skewbench(folder, "clean", status=1)
    finally:
        (folder / "gate").unlink()
    assert (first.wait(120), second.wait(120)) == (0, 0)
    assert [seed for seed, _ in calls(folder)] == ["0", "1"]
    assert len(stored_fits(folder)) == 3
