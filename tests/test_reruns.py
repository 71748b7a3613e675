"""After each change, the real workflow does just the right fits and ends as a first build would."""

import json
import os
import shutil
from importlib import metadata

import pytest
from helpers import ROOT, claims, contents, run_study, skewbench, write_study

STUDY = {
    "datasets": ["blobs", {"path": "d.csv", "target": "label"}],
    "techniques": [
        "smote",
        {"name": "tuned", "use": "smote", "tune": {"k_neighbors": [2, 5]}},
        {"name": "mine", "use": "mine.py:Head"},
    ],
}
PLUGIN = """
from helper import KEPT

class Head:
    def fit_resample(self, X, y):
        return X[:KEPT], y[:KEPT]
"""
TECHNIQUES = ("none", "smote", "tuned", "mine")


def fits(datasets=("blobs", "d"), techniques=TECHNIQUES):
    return {(dataset, technique) for dataset in datasets for technique in techniques}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    claims().to_csv(folder / "d.csv", index=False)
    (folder / "mine.py").write_text(PLUGIN)
    (folder / "helper.py").write_text("KEPT = 150\n")
    write_study(folder, **STUDY)
    skewbench(folder, "run", "study.yaml")
    return folder


@pytest.fixture
def folder(built, tmp_path):
    """A copy with no Snakemake records, which must not be needed."""
    return shutil.copytree(built, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))


def rerun(folder, *words, **options):
    """The fits that were done, one entry for each."""

    def stored():
        return {(path, path.stat().st_mtime_ns) for path in folder.glob("results/s/fits/*/*/*.npz")}

    before = stored()
    skewbench(folder, "run", "study.yaml", *words, **options)
    return [path.parts[-3:-1] for path, _ in stored() - before]


def from_nothing(folder, goal="tables"):
    leftovers = shutil.ignore_patterns("results", "reports", "logs", ".snakemake")
    fresh = shutil.copytree(folder, folder.with_name("fresh"), ignore=leftovers)
    skewbench(fresh, "run", "study.yaml", goal)
    return contents(fresh / "reports")


def edit(path, old, new):
    """With the same size and an older time, the hardest edit to notice."""
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    os.utime(path, (1e9, 1e9))


def test_touching_reordering_and_commenting_rerun_nothing(built):
    assert "Nothing to be done" in skewbench(built, "run", "study.yaml")
    study = json.loads((built / "study.yaml").read_text())
    study["techniques"].reverse()
    (built / "study.yaml").write_text("# A comment.\n" + json.dumps(dict(reversed(study.items()))))
    for name in ("d.csv", "mine.py"):
        (built / name).touch()
    assert "Nothing to be done" in skewbench(built, "run", "study.yaml")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"metric": "roc_auc"}, fits(techniques=["tuned"])),
        ({"level": 0.9}, set()),
        ({"techniques": [*STUDY["techniques"], "enn"]}, fits(techniques=["enn"])),
        ({"datasets": [*STUDY["datasets"], "blobs3"]}, fits(["blobs3"])),
        (
            {
                "techniques": [
                    {"name": "smote", "params": {"k_neighbors": 2}},
                    *STUDY["techniques"][1:],
                ]
            },
            fits(techniques=["smote"]),
        ),
        ({"datasets": ["blobs", STUDY["datasets"][1] | {"drop": "age"}]}, fits(["d"])),
    ],
    ids=["metric", "level", "technique added", "dataset added", "technique params", "dataset keys"],
)
def test_a_change_to_the_study(folder, change, expected):
    before = contents(folder / "reports" / "s" / "tables")
    write_study(folder, **STUDY | change)
    assert set(rerun(folder, "tables")) == expected
    assert contents(folder / "reports" / "s" / "tables") != before
    assert contents(folder / "reports") == from_nothing(folder)


def test_a_seed_or_a_model_added_does_only_the_new_fits(folder):
    write_study(folder, **STUDY, seeds=3)
    assert sorted(rerun(folder, "tables")) == sorted(fits(techniques=TECHNIQUES[1:]))
    write_study(folder, **STUDY, seeds=3, models=["logistic_regression", "decision_tree"])
    assert sorted(rerun(folder, "tables")) == sorted([*fits()] * 3)
    assert contents(folder / "reports") == from_nothing(folder)


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("mine.py", "[:KEPT]", "[KEPT:]", fits(techniques=["mine"])),
        ("helper.py", "150", "120", fits(techniques=["mine"])),
        ("d.csv", "\n5", "\n1", fits(["d"])),
    ],
    ids=["plug-in", "its import", "data"],
)
def test_an_edited_file(folder, name, old, new, expected):
    edit(folder / name, old, new)
    assert set(rerun(folder, "tables")) == expected
    assert contents(folder / "reports") == from_nothing(folder)


def test_what_is_removed_leaves_the_report(folder):
    write_study(folder, datasets=STUDY["datasets"][1:], techniques=STUDY["techniques"][:1])
    assert rerun(folder) == []
    report = contents(folder / "reports")
    assert not [name for name, content in report.items() if "blobs" in name or b"blobs" in content]
    assert report == from_nothing(folder, "all")


@pytest.mark.parametrize(
    ("name", "old", "new", "changed", "expected"),
    [
        ("templates/report.md", "## The answer", "## In short", "report.md", set()),
        ("src/skewbench/figures/palette.py", "#D55E00", "#123456", "index.html", set()),
        (
            "src/skewbench/fitting/encoding.py",
            "copy=False",
            "with_std=False",
            "tables/runs.csv",
            fits(),
        ),
    ],
    ids=["template", "style", "fitting"],
)
def test_an_edit_to_our_own_code(folder, tmp_path, name, old, new, changed, expected):
    home = tmp_path / "é clone"
    for part in ("src", "templates", "workflow", "scripts", "profiles"):
        shutil.copytree(ROOT / part, home / part)
    shutil.copy(ROOT / "Snakefile", home)
    edit(home / name, old, new)
    before = (folder / "reports" / "s" / changed).read_bytes()
    assert set(rerun(folder, env={"PYTHONPATH": str(home / "src")})) == expected
    assert (folder / "reports" / "s" / changed).read_bytes() != before


def test_a_new_library_version_reruns_the_fits(folder, tmp_path):
    version = metadata.version("scipy") + ".post1"
    (info := tmp_path / "site" / f"scipy-{version}.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: scipy\nVersion: {version}\n")
    assert set(rerun(folder, "tables", env={"PYTHONPATH": str(info.parent)})) == fits()


def test_forceall_recomputes_and_another_study_disturbs_nothing(folder):
    before = contents(folder / "reports" / "s")
    other = write_study(folder / "other", name="t", datasets=["blobs"], seeds=[9])
    run_study(other, folder)
    assert rerun(folder) == []
    assert set(rerun(folder, "--forceall")) == fits()
    assert contents(folder / "reports" / "s") == before


def test_same_bytes_whatever_the_folder_cores_order_and_environment(built, tmp_path):
    folder = tmp_path / "mes données (2)"
    shutil.copytree(built, folder, ignore=shutil.ignore_patterns("results", "logs", ".snakemake"))
    (folder / "reports" / "s" / "tables" / "runs.csv").unlink()
    (folder / "matplotlibrc").write_text("font.size: 30\nsavefig.facecolor: red\n")
    write_study(folder, **{key: entries[::-1] for key, entries in STUDY.items()})
    strange = {"PYTHONHASHSEED": "7", "LC_ALL": "C", "TZ": "Asia/Tokyo", "OMP_NUM_THREADS": "4"}
    assert set(rerun(folder, "--cores", "8", env=strange)) == fits()
    assert contents(folder / "reports") == contents(built / "reports")
    assert set(rerun(folder, "--cores", "1", "--forceall")) == fits()
    assert contents(folder / "reports") == contents(built / "reports")
    assert not [name for name, c in contents(folder / "reports").items() if bytes(tmp_path) in c]
