"""The workflow, as someone who knows Snakemake would drive it."""

import json
import shutil
import sys

import numpy as np
import pytest
from helpers import ROOT, claims, contents, skewbench, stored_fits, table, write_study

STUDY = {"datasets": ["blobs"], "techniques": ["smote"], "detail": "overview"}


def snakemake(folder, *words, snakefile=ROOT / "Snakefile", **options):
    command = [sys.executable, "-m", "snakemake", "--snakefile", snakefile, "--cores", "2"]
    return skewbench(folder, *words, command=command, **options)


def ours(folder, *words, **options):
    return snakemake(folder, *words, "--configfile", "study.yaml", **options)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """From nothing, by asking for one of the report's files, with no hooks, from elsewhere."""
    folder, elsewhere = tmp_path_factory.mktemp("built"), tmp_path_factory.mktemp("elsewhere")
    file = write_study(folder, **STUDY)
    snakemake(elsewhere, "reports/s/index.html", "-d", folder, "--no-hooks", "--configfile", file)
    assert not (elsewhere / "results").exists()
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def test_lint_finds_nothing(tmp_path):
    assert "Congratulations" in snakemake(tmp_path, "--lint")


def test_a_dry_run_shows_readable_files_and_names_slow_samplers(tmp_path):
    write_study(tmp_path, datasets=["blobs"], techniques=["enn"])
    said = ours(tmp_path, "--dry-run")
    assert "input: results/s/keys/score/blobs.json, results/s/data/blobs.npz, " in said
    assert "output: results/s/predictions/blobs/1-of-1.npz" in said
    assert "square of the rows for: enn" in said
    assert "results/default" not in said


def test_names_stay_text_in_paths_and_commands(tmp_path):
    file = "a{b} 'c' $x*.csv"
    claims().to_csv(tmp_path / file, index=False)
    datasets = [{"name": "d {1}/x", "path": f"../{file}", "target": "label"}]
    write_study(tmp_path / "sub", name="mon étude.v2", datasets=datasets, detail="overview")
    skewbench(tmp_path, "run", "sub/study.yaml")
    assert list(table(tmp_path / "reports/mon étude.v2", "datasets").dataset) == ["d {1}/x"]


def test_predictions_open_with_numpy(built):
    with np.load(built / "results/s/predictions/blobs/1-of-1.npz") as stored:
        fits = json.loads(stored["facts.json"])
        scores = stored[fits[0]["arrays"]["probabilities"]]
    assert len(fits) == len(table(built / "reports/s", "runs")) == 4
    assert scores.shape == (120, 2)


def test_config_overrides_a_key_and_an_old_report_is_not_taken_for_current(folder):
    shutil.rmtree(folder / "results")  # as in a fresh clone
    overrides = "seeds=1", "techniques=[{name: smote, params: {k_neighbors: 2}, calibrate: false}]"
    ours(folder, "reports/s/tables/runs.csv", "--config", *overrides)
    assert set(table(folder / "reports/s", "runs").seed) == {0}
    study = json.loads((folder / "reports/s/manifest.json").read_text())["study"]
    assert study["techniques"][1]["params"] == {"k_neighbors": 2}


def test_touch_deletes_nothing_and_hides_no_change(folder):
    fits, report = stored_fits(folder), contents(folder / "reports")
    ours(folder, "--touch", "--forceall")
    assert (stored_fits(folder), contents(folder / "reports")) == (fits, report)
    write_study(folder, **STUDY, seeds=3)
    ours(folder, "--touch")
    ours(folder)
    assert set(table(folder / "reports/s", "runs").seed) == {0, 1, 2}
    assert len(stored_fits(folder) - fits) == 1


def test_a_dry_run_of_another_setting_costs_nothing(folder):
    assert "rule fit:" in ours(folder, "--dry-run", "--config", "seeds=5")
    assert "Nothing to be done" in ours(folder, "--dry-run")


def test_snakemakes_own_report(folder):
    ours(folder, "--report", "dag.html")
    assert "index.html" in (folder / "dag.html").read_text(encoding="utf-8")


def test_as_a_module_with_its_own_config_and_data_from_another_rule(tmp_path):
    claims().to_csv(tmp_path / "raw.csv", index=False)
    study = {
        "name": "inner",
        "seeds": 1,
        "models": ["logistic_regression"],
        "techniques": [],
        "detail": "overview",
        "datasets": [{"path": "clean.csv", "target": "label"}],
    }
    (tmp_path / "Snakefile").write_text(
        f"""
module skewbench:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {study!r}

use rule * from skewbench as skewbench_*

rule clean:
    input: "raw.csv"
    output: "clean.csv"
    shell: "head -n {{config[lines]}} {{input}} > {{output}}"

rule paper:
    input: "reports/inner/tables/datasets.csv"
    output: "tables/datasets.csv"
    shell: "cp {{input}} {{output}}"
"""
    )
    for lines, flags in ((241, []), (181, ["--forcerun", "clean"])):
        snakemake(tmp_path, "paper", *flags, "--config", f"lines={lines}", snakefile="Snakefile")
        assert list(table(tmp_path, "datasets").rows) == [lines - 1]


def test_a_target_that_the_report_lacks_gets_one_message(folder):
    said = ours(folder, "reports/s/tables/sumary.csv", status=1)
    assert "reports/s/tables/sumary.csv is no file of the report" in said
    assert "Error in rule" not in said
