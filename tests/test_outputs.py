"""No command and no call replaces what is the user's."""

import os
import shutil

import pandas as pd
import pytest
from helpers import ROOT, claims, contents
from sklearn.linear_model import LogisticRegression

import skewbench
from skewbench.api import stored_results
from skewbench.api.results import Results
from skewbench.cli import _parser
from skewbench.fitting.fitter import Fitter

SMALL = {"target": "label", "seeds": 1, "models": "logistic_regression", "progress": False}
PLUGIN = "from imblearn.over_sampling import SMOTE as Mine\n"
COMMANDS = {
    "predict": ["predict", "m.model", "new.csv"],
    "predictions": ["predictions", "report"],
    "export": ["export", "report"],
}


def command(*words):
    options = _parser().parse_args(words)
    options.run(options)


@pytest.fixture
def results(tmp_path, monkeypatch):
    """The commands get these in place of a stored report, which would take Snakemake."""
    monkeypatch.chdir(tmp_path)
    claims().to_csv("train.csv", index=False)
    claims().drop(columns="label").to_csv("new.csv", index=False)
    (tmp_path / "mine.py").write_text(PLUGIN)
    found = skewbench.compare("train.csv", techniques=["mine.py:Mine"], detail="overview", **SMALL)
    found.export("m.model")
    monkeypatch.setattr(stored_results, "load", lambda *arguments, trust: found)
    return found


@pytest.mark.parametrize("name", COMMANDS)
def test_only_its_own_earlier_output_is_replaced_without_force(results, tmp_path, name):
    words, output = [*COMMANDS[name], "--output", "out.csv"], tmp_path / "out.csv"
    other = "predictions" if name == "predict" else "predict"
    output.touch()  # as mktemp leaves it
    command(*COMMANDS[other], "--output", "out.csv")
    for content in (output.read_bytes(), b'"amount","score","decision"\n5,0.5,"fraud"\n'):
        output.write_bytes(content)
        with pytest.raises(skewbench.UserError, match="--force"):
            command(*words)
        assert output.read_bytes() == content
    command(*words, "--force")
    first = output.stat().st_ino
    command(*words)
    assert (output.read_bytes() != content, output.stat().st_ino != first) == (True, True)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_scored_file_that_the_user_has_worked_on_is_theirs(results, tmp_path, name):
    read, write = (pd.read_csv, "to_csv") if "csv" in name else (pd.read_parquet, "to_parquet")
    for _ in range(2):
        command(*COMMANDS["predict"], "--output", name)
    getattr(read(name).assign(decision="checked"), write)(name, index=False)
    with pytest.raises(skewbench.UserError, match="--force"):
        command(*COMMANDS["predict"], "--output", name)
    assert set(read(name).decision) == {"checked"}


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("predict", "new.csv"),
        ("predictions", "train.csv"),
        ("export", "train.csv"),
        ("export", "mine.py"),
    ],
)
def test_a_file_that_is_read_stays_even_with_force(results, tmp_path, name, output):
    before = contents(tmp_path)
    with pytest.raises(skewbench.UserError, match="one of the files to read"):
        command(*COMMANDS[name], "--output", output, "--force")
    assert contents(tmp_path) == before


def test_export_asks_before_it_fits(results, tmp_path, monkeypatch):
    (tmp_path / "study.yaml").write_text("name: mine")
    with monkeypatch.context() as patch:
        patch.delattr(Results, "_refit")
        with pytest.raises(skewbench.UserError, match="force=True"):
            results.export("study.yaml")
        with pytest.raises(skewbench.UserError, match="is a folder"):
            results.export(tmp_path, force=True)
    results.export("study.yaml", force=True)
    assert skewbench.load_model("study.yaml").n_features_in_ == 3


def test_predict_tells_of_other_units_in_a_plain_line(results, capsys, recwarn):
    claims().assign(amount=claims().amount * 100).to_csv("new.csv", index=False)
    command(*COMMANDS["predict"], "--output", "out.csv")
    assert capsys.readouterr().out.startswith("Column 'amount': 300 of 300 values")
    assert not recwarn


def check_folders(results, folder):
    for name in ("site", "empty"):
        (folder / name).mkdir()
    (folder / "site" / "index.html").write_text("mine")
    before = contents(folder)
    for name, said in (
        (".", "working directory"),
        ("..", "working directory"),
        ("site", "holds other things"),
        ("site/index.html", "is a file"),
    ):
        with pytest.raises(skewbench.UserError, match=said):
            results.write(name)
    assert contents(folder) == before
    results.write("empty")
    (folder / "empty" / "notes.txt").write_text("mine")
    (folder / "empty" / "index.html").unlink()
    assert results.write("empty").is_file()
    assert (folder / "empty" / "notes.txt").read_text() == "mine"
    os.chdir("empty/tables")
    with pytest.raises(skewbench.UserError, match="working directory"):
        results.write("..")


def test_a_report_goes_to_a_folder_of_its_own(results, tmp_path):
    check_folders(results, tmp_path)


def test_so_does_a_loaded_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored = ROOT / "tests" / "stored" / "format_1"
    check_folders(skewbench.load(stored), tmp_path)
    assert contents(tmp_path / "empty") == contents(stored) | {"notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["manifest.json", "tables/runs.csv"])
def test_a_reports_own_files_stay_even_with_force(tmp_path, name):
    report = shutil.copytree(ROOT / "tests" / "stored" / "format_1", tmp_path / "report")
    with pytest.raises(skewbench.UserError, match="one of the files to read"):
        command("export", str(report), "--output", str(report / name), "--force")


class SmallBatches(LogisticRegression):
    """The importance step scores many shuffled copies of the test rows at once."""

    def predict_proba(self, X):
        if len(X) > 300:
            raise MemoryError("too many rows")
        return super().predict_proba(X)


def test_compare_keeps_its_fits_when_the_importance_fails(tmp_path):
    keys = SMALL | {"techniques": ["smote"]}
    whole = skewbench.compare(claims(), **keys | {"models": {"m": LogisticRegression()}})
    with pytest.warns(UserWarning, match="importance.*left out.*too many rows"):
        found = skewbench.compare(claims(), **keys | {"models": {"m": SmallBatches()}})
    pd.testing.assert_frame_equal(found.summary, whole.summary)
    assert (len(whole.importance), len(found.tables.get("importance", ()))) == (3, 0)
    assert ("Traceback" in found.log, "left out" in repr(found)) == (True, True)
    assert found.write(tmp_path / "report").is_file()


def test_and_when_the_learning_curve_fails(tmp_path, monkeypatch):
    def without_memory(fitter, cell, step):
        raise MemoryError

    monkeypatch.setattr(Fitter, "_thinned_fit", without_memory)
    keys = {"techniques": ["smote"], "seeds": 2, "learning_curve": {"minority_rows": [10]}}
    with pytest.warns(UserWarning, match="learning curve.*left out"):
        found = skewbench.compare(claims(), **SMALL | keys, detail="overview")
    assert set(found.runs.status) == {"ok"}
    assert found.write(tmp_path / "report").is_file()
