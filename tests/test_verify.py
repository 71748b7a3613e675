import shutil

import pandas as pd
import pytest
from helpers import ROOT, build, claims, contents, skewbench

from skewbench.files import checksum
from skewbench.stats.tables import TABLES, read_tables
from skewbench.study.load import check_study, load_study
from skewbench.workflow.differences import Differences
from skewbench.workflow.manifest import altered_outputs, read_manifest


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    claims().to_csv(folder / "d.csv", index=False)
    techniques = [{"name": "smote", "params": {"sampling_strategy": 1.0}}, "tuned_threshold"]
    datasets = ["blobs", {"path": "d.csv", "target": "label"}]
    build(
        folder,
        "all",
        datasets=datasets,
        techniques=techniques,
        baselines="tuned_threshold",
        detail="overview",
    )
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "moved")


def verify(folder, *words, status):
    return skewbench(folder, "verify", "reports/s", *words, "--quiet", "all", status=status)


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_a_moved_report_holds_and_is_left_untouched(folder):
    for path in folder.glob("results/**/*.npz"):
        path.write_bytes(b"a cache must not be read")
    before = contents(folder)
    assert "Identical" in verify(folder, status=0)
    assert "(a subset)" in verify(folder, "--datasets", "d", "--techniques", "smote", status=0)
    assert contents(folder) == before


def test_changed_data(folder):
    claims(seed=1).to_csv(folder / "d.csv", index=False)
    said = verify(folder, status=1)
    assert "the data of d changed" in said
    assert "tables/runs.csv [d, none, logistic_regression, 0, 0]" in said
    assert "Identical" in verify(folder, "--datasets", "blobs", status=0)


def test_changed_data_fails_even_where_the_scores_hardly_move(folder):
    data = claims()
    data.loc[1, "amount"] += 1e-5
    data.to_csv(folder / "d.csv", index=False)
    said = verify(folder, "--datasets", "d", status=1)
    assert "are not those that were scored" in said
    assert "tables/" not in said


def test_a_changed_parameter(folder):
    replace(
        folder / "reports/s/manifest.json", '"sampling_strategy": 1.0', '"sampling_strategy": 0.25'
    )
    said = verify(folder, status=1)
    assert "smote" in said
    assert "No verdict" not in said


@pytest.mark.parametrize("covered_up", [False, True])
@pytest.mark.parametrize(
    ("name", "old", "new", "shown"),
    [
        ("tables/runs.csv", ",0.95575221,", ",0.99,", "roc_auc: 0.99"),
        ("index.html", "95.8%", "98.5%", "98.5%"),
    ],
)
def test_an_edited_number(folder, name, old, new, shown, covered_up):
    path = folder / "reports" / "s" / name
    was = checksum(path)
    replace(path, old, new)
    if covered_up:
        replace(folder / "reports/s/manifest.json", was, checksum(path))
    said = verify(folder, status=1)
    assert shown in said
    assert "edited" in said


def test_the_tolerance():
    def compared(mean):
        found = Differences()
        keys = dict.fromkeys(TABLES["summary"].keys, "a")
        found.add_table("summary", *(pd.DataFrame([keys | {"mean": m}]) for m in (0.5, mean)), 1e-6)
        return len(found.cells), found.largest_tolerated > 0

    assert [compared(m) for m in (0.5, 0.5000001, 0.50001, float("nan"))] == [
        (0, False),
        (0, True),
        (1, False),
        (1, False),
    ]


def test_a_later_format_is_refused(folder):
    replace(folder / "reports/s/manifest.json", '"format_version": 1', '"format_version": 99')
    assert "Upgrade" in verify(folder, status=1)


@pytest.mark.parametrize("name", ["default", "full", "quick", "walkthrough"])
def test_the_committed_reports_are_whole_and_of_the_shipped_studies(name):
    report = ROOT / "reports" / name
    manifest = read_manifest(report)
    assert altered_outputs(report, manifest) == []
    shipped = load_study(ROOT / "config" / f"{'config' if name == 'default' else name}.yaml")
    assert check_study(manifest["study"], name) == shipped
    assert set(read_tables(contents(report))["summary"].dataset) == {
        d.name for d in shipped.datasets
    }
