"""The opening sentences claim what the verdicts support, and no more."""

import re

import pandas as pd
import pytest
from helpers import build, table

from skewbench.report.across import across_sentences
from skewbench.stats.ranks import rank_rows
from skewbench.stats.tables import TABLES
from skewbench.study.schema import Study

UNSURE = """
class Unsure:
    def __init__(self, random_state): self.seed = random_state
    def fit_resample(self, X, y):
        if self.seed: raise ValueError("not today")
        return X, y
"""


def opening(folder, **study):
    report = build(folder, "all", detail="overview", **study)
    return (report / "report.md").read_text(encoding="utf-8").partition("## The evidence")[
        0
    ], report


def test_a_clear_winner(tmp_path):
    rings = {"name": "rings", "params": {"rows": 2000, "overlap": 0.2}}
    text, report = opening(
        tmp_path, datasets=[rings], techniques=["smote", "tuned_threshold", "balanced_bagging"]
    )
    assert "rings: balanced_bagging is the clear winner on average precision." in text
    assert "It is ahead of 3 other methods." in text
    assert "1 of 3 methods beats doing nothing with the same model" in text
    assert "beats just moving the threshold" in text
    assert re.search(r"precision by \+0\.\d+ \(.*\) and Brier score by", text)
    assert "too small" not in text
    assert sorted(table(report, "best").query("metric == 'average_precision'").standing) == [
        "behind"
    ] * 3 + ["best"]


def test_no_winner(tmp_path):
    text, _ = opening(
        tmp_path, datasets=["blobs"], techniques=["smote", "random_under", "tuned_threshold"]
    )
    assert "no clear winner" in text.lower()
    assert "3 of 3 other methods cannot be told from it" in text
    assert "no method is shown to beat doing nothing" in text
    assert "no method is shown to beat just moving the threshold" in text
    assert "With 7 minority rows, the test set is too small" in text
    assert not re.search(r"ahead|is the clear|beats", text)


def test_a_small_test_set_is_said_to_be_small(tmp_path):
    text, _ = opening(
        tmp_path, datasets=["blobs"], techniques=["smote"], metric="balanced_accuracy"
    )
    assert "With 7 minority rows, the test set is too small" in text
    assert 7 < int(re.search(r"Roughly (\d+) minority test rows", text)[1]) < 100


def test_most_fits_failed(tmp_path):
    (tmp_path / "mine.py").write_text(UNSURE)
    techniques = [{"name": name, "use": "mine.py:Unsure"} for name in "abc"]
    text, report = opening(tmp_path, seeds=5, datasets=["blobs"], techniques=techniques)
    assert "No verdict: only none with logistic_regression has average precision" in text
    assert "12 of 20 fits failed" in text
    assert not re.search(r"winner|ahead|beat |leading", text.replace("whether anything beats", ""))
    assert set(table(report, "comparisons").verdict) == {"unclear"}
    assert "| 1 of 5 |" in (report / "report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("datasets", "said"),
    [(6, "6 datasets are too few to tell any of 2"), (7, "smote beats doing nothing")],
)
def test_across_datasets_no_evidence_is_told_from_no_power(datasets, said):
    """Two comparisons: 6 wins give p = 2 * 2 / 64, and 7 give half of that."""
    entries = [{"name": f"d{n}", "use": "blobs"} for n in range(datasets)]
    study = Study(name="s", datasets=entries, models=["knn"], techniques=["smote", "enn"])
    cells = pd.DataFrame(
        {"dataset": entry["name"], "technique": technique, "mean": mean}
        for entry in entries
        for technique, mean in (("none", 0.5), ("smote", 0.6), ("enn", 0.4))
    ).assign(model="knn", metric=study.metric, runs=1, runs_ok=1, status="ok")
    tables = {
        name: TABLES[name].frame(rows) for name, rows in rank_rows(study, cells, cells).items()
    }
    assert said in across_sentences(study, tables)[0]
