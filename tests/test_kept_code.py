"""The plug-ins' source files in a report, and `verify` with and without the originals."""

import json
import os
import shutil

import pytest
from helpers import claims, contents, edit, skewbench, write_study

from skewbench.archive.kept_code import KeptCode, choose_code, restore
from skewbench.archive.reports import open_report
from skewbench.errors import UserError
from skewbench.workflow.freshness.provenance import provenance
from skewbench.workflow.planning.plan import Plan

FILES = {
    "study/mine.py": """
from pathlib import Path
from steps import cutting

class Mine:
    def fit_resample(self, X, y):
        import shared  # only during a fit
        for name in ("private.txt", "private.py"):
            Path(name).read_text()
        return cutting.cut(X, y, shared.ROWS)
""",
    "study/steps/cutting.py": "def cut(X, y, rows):\n    return X[rows:], y[rows:]\n",
    "study/private.txt": "SECRET",
    "study/private.py": "SECRET",
    "study/unused.py": "SECRET",
    "library/shared/__init__.py": "ROWS = 30\n",
}
KEPT = ["../library/shared/__init__.py", "mine.py", "steps/cutting.py"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    top = tmp_path_factory.mktemp("author")
    for name, text in FILES.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    folder = top / "study"
    claims().to_csv(folder / "d.csv", index=False)
    datasets = [{"path": "d.csv", "target": "label"}]
    keys = {"seeds": 1, "detail": "overview", "timings": True}
    write_study(folder, datasets=datasets, techniques=["mine.py:Mine"], **keys)
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(top / "library")]))
    said = skewbench(folder, "run", "study.yaml", "--cores", "1", env={"PYTHONPATH": path})
    assert f"has a copy of your {', '.join(KEPT)}." in said
    return top


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy") / "study"


def test_only_what_was_run_as_code_is_kept(built):
    files = contents(built / "study/reports/s")
    assert {name: file.decode() for name, file in files.items() if name.startswith("code/")} == {
        "code/mine.py": FILES["study/mine.py"],
        "code/steps/cutting.py": FILES["study/steps/cutting.py"],
        "code/_parent/library/shared/__init__.py": FILES["library/shared/__init__.py"],
    }
    assert not [name for name, file in files.items() if b"SECRET" in file]
    plan = Plan.load(built / "study", "s")
    plan.study = plan.study.model_copy(update={"keep_code": False})
    assert provenance(plan).code == KeptCode()


def test_a_coauthor_needs_only_the_report_and_the_data(built, tmp_path):
    """With other times, too, and without the author's PYTHONPATH."""
    report = shutil.copytree(built / "study/reports/s", tmp_path / "mail/received")
    (tmp_path / "data").mkdir()
    for name in ("d.csv", "private.txt", "private.py"):
        shutil.copy(built / "study" / name, tmp_path / "data")
    before = contents(tmp_path)
    said = skewbench(tmp_path, "verify", report, "--study-folder", "data", "--trust", "-c1")
    assert "Identical" in said
    assert "The plug-ins were run from the report's code/." in said
    assert {"tables/timings.csv", "latex/runtime.tex"} <= contents(report).keys()
    assert contents(tmp_path) == before


def test_the_copies_never_hide_an_edit_to_the_originals(folder):
    report = open_report(folder / "reports/s")
    assert choose_code(report, folder, asked=False) == (False, [])
    edit(folder / "steps/cutting.py", "rows:", "9+rows:")
    (folder.parent / "library/shared/__init__.py").unlink()
    is_kept, (said,) = choose_code(report, folder, asked=False)
    assert not is_kept
    assert "today's steps/cutting.py" in said
    assert "--kept-code" in said
    assert choose_code(report, folder, asked=True, trust=True)[0]
    (empty := folder / "empty").mkdir()
    restored = restore(report, folder, empty)
    assert (restored / "steps/cutting.py").read_text() == FILES["study/steps/cutting.py"]
    assert (restored / "d.csv").samefile(folder / "d.csv")


def test_a_manifest_with_an_absolute_path_is_refused(folder, tmp_path):
    file = folder / "reports/s/manifest.json"
    manifest = json.loads(file.read_text())
    manifest["sources"]["fits"][str(tmp_path / "elsewhere/d.csv")] = "0"
    file.write_text(json.dumps(manifest))
    with pytest.raises(UserError, match="does not start at the study's folder"):
        restore(open_report(file.parent), folder, tmp_path / "empty")
    assert not (tmp_path / "elsewhere").exists()
