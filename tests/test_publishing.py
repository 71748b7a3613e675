"""Publishing loses nothing, and leaves nothing old behind."""

import json
import shutil

import pytest
from helpers import build, contents, skewbench, table, write_study
from in_memory import compared

STUDY = {"datasets": ["blobs", "blobs3"], "techniques": ["smote"], "detail": "overview", "seeds": 1}
SMALLER = STUDY | {"datasets": ["blobs"]}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build(folder, "all", **STUDY)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def test_nothing_of_the_users_is_deleted(folder):
    report = folder / "reports" / "s"
    (report / "figures" / "mine.txt").write_text("my figure")
    (report / "methods.md").write_text("my words")
    assert "Your version is kept" in skewbench(folder, "run", "study.yaml")
    assert (report / "figures" / "mine.txt").read_text() == "my figure"
    assert [p.read_text() for p in folder.glob("reports/.kept/s/*/methods.md")] == ["my words"]


def test_tables_after_all_keeps_the_pages_or_says_where_they_went(folder):
    before = contents(folder / "reports/s")
    skewbench(folder, "run", "study.yaml", "tables")
    assert contents(folder / "reports") == {f"s/{name}": each for name, each in before.items()}
    write_study(folder, **SMALLER)
    said = skewbench(folder, "run", "study.yaml", "tables")
    (kept,) = folder.glob("reports/.kept/s/*")
    assert f"They are kept in {kept.relative_to(folder)}" in said
    assert contents(kept) == before
    assert not (folder / "reports/s/index.html").exists()


@pytest.mark.parametrize("damage", ["conflict", "deleted"])
def test_old_files_do_not_pass_for_the_users_when_the_manifest_is_unreadable(folder, damage):
    manifest = folder / "reports/s/manifest.json"
    ours = '<<<<<<< HEAD\n "fingerprint": "0",\n=======\n "fingerprint"'
    manifest.write_text(manifest.read_text().replace(' "fingerprint"', ours) + ">>>>>>> theirs\n")
    if damage == "deleted":
        manifest.unlink()
    (folder / "reports/s/figures/mine.txt").write_text("my figure")
    before = contents(folder / "reports/s")
    write_study(folder, **SMALLER)
    assert "no readable manifest.json" in skewbench(folder, "run", "study.yaml")
    after = contents(folder / "reports/s")
    assert after.pop("figures/mine.txt") == b"my figure"
    assert after.keys() == {*json.loads(after["manifest.json"])["outputs"], "manifest.json"}
    assert before.keys() - after.keys() > {"figures/mine.txt", "tables/ranks.csv"}
    assert [contents(kept) for kept in folder.glob("reports/.kept/s/*")] == [before]


@pytest.mark.parametrize("is_fresh_clone", [False, True])
def test_a_second_study_file_of_the_same_name_is_refused(folder, is_fresh_clone):
    if is_fresh_clone:
        shutil.rmtree(folder / "results")
    before = contents(folder / "reports")
    write_study(folder / "more", **SMALLER)
    said = skewbench(folder, "run", "more/study.yaml", status=1)
    assert "reports/s is the report of study.yaml" in said
    assert contents(folder / "reports") == before
    (folder / "study.yaml").unlink()  # so the study has only moved
    skewbench(folder, "run", "more/study.yaml", "--dry-run")


def test_six_datasets_are_rendered_and_the_cut_of_the_jobs_changes_nothing(tmp_path):
    sets = [
        {"name": f"g{n}", "use": "gaussians", "params": {"seed": n, "rows": 200}} for n in range(6)
    ]
    keys = {"techniques": ["smote", "tuned_threshold"], "split": {"folds": 4}, "seeds": 4}
    report = build(tmp_path, "all", **STUDY | keys | {"datasets": sets})
    assert "tables/effects.csv" in contents(report)
    assert all(f"g{n}" in (report / "index.html").read_text(encoding="utf-8") for n in range(6))
    assert len(list(tmp_path.glob("results/s/predictions/g0/*.npz"))) > 1
    in_one_piece = compared(tmp_path, **STUDY | keys | {"datasets": sets[:1]}).tables["runs"]
    published = table(report, "runs").query("dataset == 'g0'")
    assert list(published.brier) == pytest.approx(list(in_one_piece.brier), abs=1e-8)
    assert list(published.chosen.fillna("")) == list(in_one_piece.chosen)
