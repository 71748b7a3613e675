"""What a report may run unasked. Each stand-in for a stranger's code only leaves a marker."""

import json
import os
import shutil
import sys

import pytest
from helpers import claims, skewbench, write_study
from in_memory import compared, study_of
from test_tracing import write

from skewbench import load
from skewbench.api.verify import Subset, verify
from skewbench.errors import UserError
from skewbench.plugins.trust import Places, require_own_code
from skewbench.workflow.study_file import load_study

MINE = """
from os import makedirs
from pathlib import Path
from joblib import dump
from sklearn.naive_bayes import GaussianNB
from skewbench import ImbalancedClassifier
import shelved

Path({marker!r}).touch()

class Head:
    def fit_resample(self, X, y): return X[shelved.SKIPPED:], y[shelved.SKIPPED:]

class Other:
    def __init__(self): Path({marker!r} + "-called").touch()

def model(): return GaussianNB()
"""
SHELVED = {
    "shelved/__init__.py": "SKIPPED = 20\n",
    "shelved-1.5.dist-info/METADATA": "Metadata-Version: 2.1\nName: shelved\nVersion: 1.5\n",
    "shelved-1.5.dist-info/RECORD": "shelved/__init__.py,,\nshelved-1.5.dist-info/METADATA,,\n",
}


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    """A project whose plug-in needs a package from `pip --target`, and two modules that are not."""
    top = tmp_path_factory.mktemp("author")
    editable = {"edited.py": "", "edited-1.0.dist-info/RECORD": "__editable__.edited.pth,,\n"}
    write(top / "target", SHELVED | editable | {"loose.py": ""})
    code = MINE.format(marker=str(top / "marker")) + "import edited, loose\n"
    write(top / "project", {"mine.py": code, "d.csv": claims(150).to_csv(index=False)})
    keys = {"datasets": [{"path": "d.csv", "target": "label"}], "techniques": ["mine.py:Head"]}
    write_study(top / "project", seeds=1, detail="overview", **keys)
    skewbench(top / "project", "run", "study.yaml", "tables", env=with_target(top))
    return top


def with_target(top):
    folders = [os.environ.get("PYTHONPATH"), str(top / "target")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, folders))}


@pytest.fixture
def marker(author):
    (author / "marker").unlink(missing_ok=True)
    return author / "marker"


@pytest.fixture
def mailed(author, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(author / "project/reports/s", tmp_path / "mail/s")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    code = MINE.format(marker=str(tmp_path / "marker"))
    write(tmp_path / "project", {"mine.py": code, "shelved.py": "SKIPPED = 20"})
    return tmp_path / "project"


def rewrite(report, use, **keys):
    manifest = json.loads((report / "manifest.json").read_text())
    manifest["study"]["techniques"][0]["use"] = use
    manifest |= {"kept_code": {"files": [], "import_folders": []}, "sources": {}} | keys
    (report / "manifest.json").write_text(json.dumps(manifest))


def refusals(report, study_folder=None):
    """Of every way in."""
    for attempt in (
        lambda: verify(report, Subset([], []), 1e-3, study_folder, []),
        lambda: load(report, study_folder).predictions(),
        lambda: load(report, study_folder).estimator(technique="Head"),
    ):
        with pytest.raises(UserError, match="give --trust") as caught:
            attempt()
        yield str(caught.value)


def gate(project, **keys):
    places = Places.around(project / "reports/s", "s", None)
    require_own_code(study_of(**keys), project, places, with_published=False)


def test_a_package_from_pip_target_is_pinned_and_not_copied(author):
    report = author / "project/reports/s"
    kept = json.loads((report / "manifest.json").read_text())["kept_code"]["files"]
    assert kept == ["../target/edited.py", "../target/loose.py", "mine.py"]
    assert "shelved==1.5" in (report / "requirements.txt").read_text().splitlines()


def test_a_fresh_checkout_verifies_its_own_plugins_without_trust(author, marker, tmp_path):
    ignored = shutil.ignore_patterns("results")
    top = shutil.copytree(author, tmp_path / "checkout", ignore=ignored)
    said = skewbench(top / "project", "verify", "reports/s", env=with_target(top))
    assert "Identical" in said
    assert marker.exists()


def test_a_mailed_reports_code_is_named_and_not_run(mailed, marker):
    assert all("code/mine.py" in said for said in refusals(mailed))
    with pytest.raises(UserError, match="give --trust"):
        verify(mailed, Subset([], []), 1e-3, None, [], use_kept_code=True)
    assert len(load(mailed).summary) > 0
    assert not marker.exists()


def test_with_trust_a_mailed_report_gives_its_model(author, mailed, marker, tmp_path):
    write(tmp_path / "packages", SHELVED)
    write(tmp_path / "data", {"d.csv": (author / "project/d.csv").read_text()})
    script = (
        "import skewbench; results = skewbench.load('mail/s', 'data', trust=True)\n"
        "print(type(results.estimator(technique='Head')).__name__)"
    )
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), "packages"]))
    said = skewbench(tmp_path, "-c", script, command=[sys.executable], env={"PYTHONPATH": path})
    assert said.endswith("ImbalancedClassifier\n")
    assert marker.exists()


@pytest.mark.parametrize(
    ("use", "study_folder"),
    [
        ("mine.py:Head", "code"),
        ("mine:Head", "code"),
        ("code/mine.py:Head", "."),
        ("beside.py:Head", ".."),
        ("beside:Head", ".."),
        ("../beside.py:Head", "."),
        ("joblib:Memory", "code"),  # a library's optional imports would look there
    ],
)
def test_a_manifest_cannot_pass_its_code_off_as_the_users(mailed, marker, use, study_folder):
    shutil.copy(mailed / "code/mine.py", mailed.parent / "beside.py")
    (mailed / "code/shelved.py").touch()
    (mailed.parent / "shelved.py").touch()
    rewrite(mailed, use, study_folder=study_folder)
    assert all(use in said or "modules such as" in said for said in refusals(mailed))
    assert not marker.exists()


@pytest.mark.parametrize("use", ["reports/s/code/mine.py:Head", "reports.s.code.mine:Head"])
def test_nor_once_it_is_put_in_the_users_project(mailed, marker, project, use):
    report = shutil.copytree(mailed, project / "reports/s")
    rewrite(report, use, study_folder="../..")
    for folder in (None, project):
        assert all(f"{use}, which came with a report" in said for said in refusals(report, folder))
    assert not marker.exists()


@pytest.mark.parametrize("section", ["techniques", "models", "datasets", "metrics"])
@pytest.mark.parametrize(
    "use",
    [
        "joblib:dump",
        "joblib:Memory",
        "mine.py:dump",
        "sklearn.datasets:clear_data_home",
        "skewbench:ImbalancedClassifier",
        "mine.py:ImbalancedClassifier",
        "pytest.__main__:main",
    ],
)
def test_an_installed_name_of_another_kind_needs_trust(project, section, use):
    with pytest.raises(UserError, match=f"would run {use}, .* give --trust"):
        gate(project, **{section: [use]})


def test_the_users_code_and_what_is_plainly_of_its_kind_need_none(project):
    gate(
        project,
        techniques=["mine.py:Head", "imblearn.under_sampling:AllKNN"],
        models=["mine:model", "mine.py:GaussianNB", "sklearn.ensemble:ExtraTreesClassifier"],
        datasets=["sklearn.datasets:make_classification"],
    )
    assert (project.parent / "marker").exists()
    with pytest.raises(UserError, match="not plainly a model"):
        gate(project, models=["imblearn.under_sampling:AllKNN"])


def test_a_study_folder_elsewhere_is_the_users_once_named_or_run_from_here(project, tmp_path):
    study, report = study_of(techniques=["mine.py:Head"]), tmp_path / "scratch/reports/s"
    with pytest.raises(UserError, match="outside your project"):
        require_own_code(study, project, Places.around(report, "s", None), False)
    assert not (tmp_path / "marker").exists()
    require_own_code(study, project, Places.around(report, "s", project), False)
    write(tmp_path / "scratch", {"results/s/study_file": "../project/study.yaml"})
    require_own_code(study, project, Places.around(report, "s", None), False)


@pytest.mark.parametrize("section", ["techniques", "models", "datasets"])
@pytest.mark.parametrize("use", ["os:makedirs", "mine.py:makedirs"])
def test_pythons_own_functions_are_never_called(project, section, use):
    entry = {"use": use, "params": {"name": str(project / "made")}}
    with pytest.raises(UserError, match="was not called"):
        compared(project, **{section: [entry]})
    assert not (project / "made").exists()


@pytest.mark.parametrize("section", ["techniques", "models"])
def test_a_class_of_another_kind_is_never_called(project, section):
    with pytest.raises(UserError, match="Other is not a"):
        compared(project, **{section: ["mine.py:Other"]})
    assert not (project.parent / "marker-called").exists()


def test_an_extended_report_runs_only_the_code_that_the_study_names(mailed, marker, project):
    manifest = json.loads((mailed / "manifest.json").read_text())
    model = {"name": "theirs", "use": "code/mine.py:model"}
    manifest["study"]["models"], manifest["study_folder"] = [model], "."
    (mailed / "manifest.json").write_text(json.dumps(manifest))
    keys = {"extends": "../mail/s", "seeds": 1, "techniques": ["smote"]}
    with pytest.raises(UserError, match=r"would run \.\./mail/s/code/mine.py:model.*write that"):
        load_study(write_study(project, models=None, **keys))
    assert not marker.exists()
    model["use"] = "../mail/s/code/mine.py:model"
    assert load_study(write_study(project, models=[model], **keys)).models[0].name == "theirs"
