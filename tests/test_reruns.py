"""After each change, the real workflow does just the right fits and ends as a first build would."""

import json
import os
import shutil
from importlib import metadata

import pytest
from helpers import (
    LEFTOVERS,
    ROOT,
    claims,
    contents,
    edit,
    from_nothing,
    new_fits,
    run_study,
    skewbench,
    stored_fits,
    table,
    write_study,
)

STUDY = {
    "datasets": ["blobs", {"path": "d.csv", "target": "label"}],
    "techniques": ["smote", {"name": "tuned", "use": "smote", "tune": {"k_neighbors": [2, 3]}}],
    "detail": "overview",
}
# For each dataset, logistic regression is fitted once untreated, and for each of two seeds once
# with smote, and with tuned on five inner folds for two settings and then on all rows.
A_SEED = 1 + 5 * 2 + 1
A_DATASET = 1 + 2 * A_SEED


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    claims().to_csv(folder / "d.csv", index=False)
    write_study(folder, **STUDY)
    assert new_fits(folder) == 2 * A_DATASET
    return folder


@pytest.fixture
def folder(built, tmp_path):
    """A copy with no Snakemake records, which must not be needed."""
    return shutil.copytree(built, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))


def test_touching_reordering_and_commenting_rerun_nothing(folder):
    study = json.loads((folder / "study.yaml").read_text())
    study["techniques"].reverse()
    (folder / "study.yaml").write_text("# A comment.\n" + json.dumps(dict(reversed(study.items()))))
    (folder / "d.csv").touch()
    assert "Nothing to be done" in skewbench(folder, "run", "study.yaml")


def test_changes_to_the_study_one_after_another(folder):
    study, tables = dict(STUDY), contents(folder / "reports/s/tables")
    for change, expected in [
        ({"level": 0.9}, 0),
        ({"seeds": 3}, 2 * A_SEED),
        ({"techniques": ["random_under", {"name": "smote", "calibrate": True}]}, 2 * 3 * (1 + 5)),
        ({"datasets": ["blobs", STUDY["datasets"][1] | {"drop": "age"}]}, 1 + 3 * (1 + 1 + 5)),
    ]:
        study |= change
        write_study(folder, **study)
        assert new_fits(folder, "tables") == expected, change
        assert tables != (tables := contents(folder / "reports/s/tables"))
    assert contents(folder / "reports/s") == from_nothing(folder)


def test_an_edited_data_file_whatever_the_times(folder):
    edit(folder / "d.csv", "\n5", "\n1")
    for path in (*folder.glob("results/s/**/*.*z*"), *folder.glob("reports/s/**/*")):
        os.utime(path, (4e9, 4e9) if "blobs" not in str(path) else None)
    assert new_fits(folder, "reports/s/index.html") == A_DATASET
    assert contents(folder / "reports/s") == from_nothing(folder, "all")


def test_what_is_removed_leaves_the_report_and_then_the_store(folder):
    write_study(folder, datasets=STUDY["datasets"][1:], techniques=["smote"], detail="overview")
    assert new_fits(folder) == 0
    report = contents(folder / "reports")
    assert not [name for name, content in report.items() if "blobs" in name or b"blobs" in content]
    assert f"Deleted {2 * A_DATASET - 3} of {2 * A_DATASET} " in skewbench(folder, "clean")
    assert not list(folder.glob("results/s/data/blobs*"))
    assert "Nothing to be done" in skewbench(folder, "run", "study.yaml")
    shutil.rmtree(folder / "results/s")
    assert new_fits(folder) == 0
    assert contents(folder / "reports") == report


def test_edits_to_our_own_code_one_after_another(folder, tmp_path):
    home, source = tmp_path / "é clone", "src/skewbench"
    for part in ("src", "templates", "workflow", "scripts", "profiles"):
        shutil.copytree(ROOT / part, home / part)
    for name in ("Snakefile", "pyproject.toml"):
        shutil.copy(ROOT / name, home)
    env, report = {"PYTHONPATH": str(home / "src")}, folder / "reports/s"

    def rules_after_editing(name):
        before = (home / name).read_bytes()
        (home / name).write_bytes(before + b"\n")
        said = skewbench(folder, "run", "study.yaml", "--dry-run", env=env)
        (home / name).write_bytes(before)
        return {line.split()[1][:-1] for line in said.splitlines() if "rule " in line[:10]}

    assert "prepare" in rules_after_editing(f"{source}/study/catalogue/datasets.py")
    assert "prepare" in rules_after_editing(f"{source}/study/catalogue/datasets.toml")
    assert "score" in rules_after_editing(f"{source}/study/catalogue/metrics.py")
    drawing = rules_after_editing(f"{source}/report/figures/palette.py")
    assert "draw" in drawing
    assert not drawing & {"fit", "score"}
    rendering = rules_after_editing("templates/report.md")
    assert rendering == {"render", "publish", "report_file", "all"}

    before = contents(report)
    after_a_fit = (
        "fitting/tuning/tuner",
        "fitting/tuning/adjusting",
        "metrics/scorer",
        "study/catalogue/metrics",
    )
    for name in (*after_a_fit, "tables/scoring", "fitting/inspection/sketch"):
        with (home / source / f"{name}.py").open("a") as file:
            file.write("# A refactoring.\n")
    assert new_fits(folder, env=env) == 0
    assert contents(report) == before

    with (home / source / "fitting/encoding.py").open("a") as file:
        file.write("# Who knows what this does.\n")
    assert new_fits(folder, "tables", env=env) == 2 * A_DATASET
    assert contents(report) == before


def test_a_new_library_version_reruns_the_fits(folder, tmp_path):
    version = metadata.version("scipy") + ".post1"
    (info := tmp_path / "site" / f"scipy-{version}.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: scipy\nVersion: {version}\n")
    path = os.pathsep.join([str(info.parent), str(ROOT / "src")])
    assert new_fits(folder, "tables", env={"PYTHONPATH": path}) == 2 * A_DATASET
    assert f"scipy=={version}\n" in (folder / "reports/s/requirements.txt").read_text()


def test_the_studies_of_a_folder_share_their_fits(folder):
    fits = stored_fits(folder)
    entry = {"name": "renamed", "use": "smote"}
    other = write_study(folder / "other", name="t", datasets=["blobs"], techniques=[entry])
    runs = table(run_study(other, folder), "runs")
    assert stored_fits(folder) == fits
    first = table(folder / "reports/s", "runs").query("dataset == 'blobs' and technique == 'smote'")
    assert list(runs.query("technique == 'renamed'").brier) == list(first.brier)
    assert "Nothing to be done" in skewbench(folder, "run", "study.yaml")


def test_same_bytes_whatever_the_folder_cores_order_and_environment(tmp_path):
    first, second = tmp_path / "plain", tmp_path / "mes données (2)"
    study = STUDY | {"detail": "full", "datasets": ["blobs"], "seeds": 1}
    write_study(first, **study)
    fits = new_fits(first, "--cores", "1")
    shutil.copytree(first, second, ignore=LEFTOVERS)
    (second / "matplotlibrc").write_text("font.size: 30\nsavefig.facecolor: red\n")
    write_study(second, **study | {"techniques": STUDY["techniques"][::-1]})
    shutil.copytree(first / "results", second / "results")
    strange = {"PYTHONHASHSEED": "7", "LC_ALL": "C", "TZ": "Asia/Tokyo", "OMP_NUM_THREADS": "4"}
    assert new_fits(second, "--cores", "8", "--forceall", env=strange) == fits
    assert contents(second / "reports") == contents(first / "reports")
    assert not [name for name, c in contents(second / "reports").items() if bytes(tmp_path) in c]
