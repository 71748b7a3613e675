"""The commands, and what the terminal shows."""

import os
import pty
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import COMMAND, claims, skewbench, stored_fits, table, write_study

from skewbench.study.catalogue.datasets import GENERATED, REAL, SUITES
from skewbench.study.catalogue.methods import MODELS, TECHNIQUES
from skewbench.study.catalogue.metrics import METRICS

BROKEN = """
class Broken:
    def fit(self, X, y): raise ValueError("no good")
    def predict(self, X): ...
"""


def test_list_names_everything_once(tmp_path):
    names = [
        line.split()[0] for line in skewbench(tmp_path, "list").splitlines() if line[:1] == " "
    ]
    assert sorted(names) == sorted([*GENERATED, *REAL, *SUITES, *TECHNIQUES, *MODELS, *METRICS])


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"seedz": 1}, "unknown key 'seedz'"),
        ({"datasets": ["blobs", {"path": "d.csv", "target": "lable"}]}, "d.csv: target"),
        ({"techniques": [{"name": "smote", "params": {"k": 1}}]}, "techniques[smote]"),
        ({"techniques": ["gone.py:X"]}, "techniques[X]: use: there is no file"),
        ({"metrics": ["json:no_such_metric"]}, "metrics[json:no_such_metric]"),
    ],
)
def test_a_mistake_ends_in_one_message_before_any_fit(tmp_path, keys, said):
    claims().to_csv(tmp_path / "d.csv", index=False)
    write_study(tmp_path, **{"datasets": ["blobs"]} | keys)
    output = skewbench(tmp_path, "run", "study.yaml", status=1)
    assert output.splitlines()[-1].startswith("skewbench: study.yaml: ")
    assert output.count(said) == 1
    assert len(output.splitlines()) <= 4, output
    assert not stored_fits(tmp_path)


def test_a_run_ends_with_the_answer_the_failures_and_the_path(tmp_path):
    (tmp_path / "mine.py").write_text(BROKEN)
    write_study(
        tmp_path,
        datasets=["blobs"],
        techniques=["smote", "mine.py:Broken"],
        detail="overview",
        keep_code=False,
    )
    said = skewbench(tmp_path, "run", "study.yaml")
    assert len(said.splitlines()) < 25, said
    assert said.startswith("s: 12 jobs to run.\n")
    assert "logistic regression" in said
    assert said.endswith(
        "2 of 6 fits failed:\n  2 of Broken on blobs: ValueError: no good\n\n"
        "Report: reports/s/index.html\n"
    )
    again = skewbench(tmp_path, "run", "study.yaml")
    assert again.startswith("Nothing to be done")
    assert said.endswith(again.partition("\n\n")[2])
    assert "rule render:" in skewbench(tmp_path, "run", "study.yaml", "--verbose", "-R", "render")
    assert (table(tmp_path / "reports" / "s", "runs").status == "failed").sum() == 2


def test_a_terminal_gets_one_bar_with_the_time_left(tmp_path):
    write_study(tmp_path, datasets=["blobs"], seeds=1, detail="overview")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    run = subprocess.Popen(
        [*COMMAND, "run", "study.yaml", "tables"], cwd=tmp_path, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while more := os.read(ours, 4096):
            shown += more
    assert run.wait() == 0
    first_line = shown.decode().partition("\n")[0]
    assert first_line.count("%|") > 2
    assert ", about 00:" in first_line


def test_a_run_in_which_only_the_floor_succeeds_has_failed(tmp_path):
    (tmp_path / "mine.py").write_text(BROKEN)
    write_study(
        tmp_path, datasets=["blobs"], models=["mine.py:Broken"], techniques=["always_majority"]
    )
    last = skewbench(tmp_path, "run", "study.yaml", status=1).splitlines()[-1]
    assert "failed" in last
    assert "no good" in last
    assert not (tmp_path / "reports" / "s" / "tables").exists()


def test_planning_loads_no_numerical_library():
    code = "import sys, skewbench.workflow.session, skewbench.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "matplotlib", "pandas", "numpy", "snakemake"} & set(loaded)


KERNELS_IN_USE = (
    "import numpy.lib.introspect, threadpoolctl\n"
    "def kernels():\n"
    "    found = threadpoolctl.threadpool_info()\n"
    "    exp = numpy.lib.introspect.opt_func_info('^exp$', 'float64')['exp']['dd']['current']\n"
    "    return {i['architecture'] for i in found if i['user_api'] == 'blas'}, exp\n"
    "def load():\n"
    "    raise ValueError(kernels())\n"
)


@pytest.fixture
def unpinned(tmp_path, monkeypatch):
    if sys.platform != "linux" or "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no AVX2")
    (tmp_path / "mine.py").write_text(KERNELS_IN_USE)
    for name in ("OPENBLAS_CORETYPE", "NPY_ENABLE_CPU_FEATURES"):
        monkeypatch.delenv(name, raising=False)


def test_jobs_use_the_same_kernels_on_every_recent_x86_processor(tmp_path, unpinned):
    write_study(tmp_path, datasets=["mine.py:load"])
    assert "({'Haswell'}, 'X86_V3')" in skewbench(tmp_path, "run", "study.yaml", status=1)


def test_export_fits_with_those_kernels_too(tmp_path, unpinned):
    (tmp_path / "mine.py").write_text(
        KERNELS_IN_USE + "from sklearn.linear_model import LogisticRegression\n"
        "class Telling(LogisticRegression):\n"
        "    def fit(self, X, y):\n"
        "        print(kernels(), file=open('kernels.txt', 'w'))\n"
        "        return super().fit(X, y)\n"
    )
    write_study(tmp_path, datasets=["blobs"], models=["mine.py:Telling"], seeds=1)
    skewbench(tmp_path, "run", "study.yaml", "tables")
    (tmp_path / "kernels.txt").unlink()
    skewbench(tmp_path, "export", "reports/s", "--output", "s.model")
    assert (tmp_path / "kernels.txt").read_text().strip() == "({'Haswell'}, 'X86_V3')"


def test_the_users_own_choice_of_kernels_is_kept(tmp_path, unpinned):
    write_study(tmp_path, datasets=["mine.py:load"])
    without_avx2 = {"NPY_DISABLE_CPU_FEATURES": "X86_V3"}
    assert "baseline" in skewbench(tmp_path, "run", "study.yaml", env=without_avx2, status=1)
