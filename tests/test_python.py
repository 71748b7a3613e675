"""`skewbench.compare` and `skewbench.load`."""

import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, build, claims, contents, one
from helpers import skewbench as command
from imblearn.over_sampling import SMOTE
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import skewbench

DATA = claims(400).assign(person=np.random.default_rng(0).integers(150, size=400))
DATA.loc[::9, "amount"] = np.nan
DATA.loc[[2, 5], "label"] = None
KEYS = {
    "name": "s",
    "seeds": 2,
    "split": {"folds": 4},
    "models": ["logistic_regression"],
    "techniques": ["smote", "tuned_threshold"],
}
SMALL = {"seeds": 1, "models": "logistic_regression", "progress": False}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    DATA.to_csv(folder / "d.csv", index=False)
    dataset = {"name": "s", "path": "d.csv", "target": "label", "group": "person"}
    return build(folder, "tables", datasets=[dataset], **KEYS)


@pytest.fixture(scope="module")
def results():
    return skewbench.compare(DATA, target="label", group="person", **KEYS)


def test_it_gives_the_workflows_own_numbers(report, results, tmp_path):
    stored = skewbench.load(report)
    assert stored.fingerprint == results.fingerprint
    pd.testing.assert_frame_equal(stored.predictions(), results.predictions())
    assert stored.estimator().predict_proba(DATA).tolist() == (
        results.estimator().predict_proba(DATA).tolist()
    )
    page = results.write(tmp_path / "written")
    assert contents(page.parent / "tables") == contents(report / "tables")
    assert "<svg" in page.read_text(encoding="utf-8") or "<img" in page.read_text(encoding="utf-8")
    assert repr(skewbench.load(page.parent)) == repr(results)
    assert "logistic regression" in results._repr_html_()


def test_the_tables_follow_from_the_predictions(results):
    rows = results.predictions()
    assert list(rows) == [
        *("dataset", "technique", "model", "repeat", "fold", "seed"),
        *("row", "label", "score", "decision"),
    ]
    assert rows.label.tolist() == DATA.label[rows.row].tolist()
    for technique, own in rows.groupby("technique"):
        runs = [
            (r.label == "fraud", r.score, r.decision == "fraud") for _, r in own.groupby("seed")
        ]
        assert [len(y) for y, _, _ in runs] == [398, 398]
        for metric, values in {
            "average_precision": [metrics.average_precision_score(y, s) for y, s, _ in runs],
            "brier": [metrics.brier_score_loss(y, s) for y, s, _ in runs],
            "f1": [metrics.f1_score(y, d) for y, _, d in runs],
        }.items():
            found = one(results.summary, technique=technique, metric=metric)
            assert found.mean == pytest.approx(np.mean(values))


def test_the_command_writes_them_also_where_results_is_gone(report, results, tmp_path):
    gone = shutil.ignore_patterns("results", "logs", ".snakemake")
    folder = shutil.copytree(report.parents[1], tmp_path / "moved", ignore=gone)
    for name, read in (("p.csv", pd.read_csv), ("p.parquet", pd.read_parquet)):
        command(folder, "predictions", "reports/s", "--output", name)
        pd.testing.assert_frame_equal(read(folder / name), results.predictions())
    said = command(folder, "predictions", "reports/s", "--output", "d.csv", status=1)
    assert "one of the files to read" in said
    DATA[1:].to_csv(folder / "d.csv", index=False)
    command(folder, "export", "reports/s", "--output", "m.model", status=1)
    assert not (folder / "m.model").exists()


def test_x_and_y_with_objects_defined_on_the_spot():
    class Mine:
        def fit_resample(self, X, y):
            return SMOTE(random_state=0).fit_resample(X, y)

    frame = claims()
    X, y = frame[["amount", "age"]].to_numpy(), (frame.label == "fraud").to_numpy(int)
    given = LogisticRegression(max_iter=1000)
    techniques = ["smote", Mine(), SMOTE(k_neighbors=2), SMOTE(k_neighbors=3)]
    found = skewbench.compare(X, y, **SMALL | {"models": given}, techniques=techniques)
    brier = found.runs.set_index("technique").brier
    assert brier["Mine"] == brier["smote"]
    assert len({brier["Mine"], brier["SMOTE(k_neighbors=2)"], brier["SMOTE(k_neighbors=3)"]}) == 3
    assert not hasattr(given, "coef_")
    assert set(found.estimator(technique="Mine").predict(X)) == {0, 1}


def test_several_datasets_with_other_labels_and_classes():
    found = skewbench.compare(datasets=["blobs3", "haberman"], techniques=[], **SMALL)
    rows = found.predictions().query("dataset == 'blobs3'")
    scores = rows[["score_0", "score_1", "score_2"]]
    macro = metrics.roc_auc_score(rows.label, scores, multi_class="ovr")
    assert one(found.runs, dataset="blobs3").macro_roc_auc == pytest.approx(macro)
    with pytest.raises(skewbench.UserError, match=r"name a dataset.*blobs3, haberman"):
        found.estimator()


@pytest.mark.parametrize(
    ("arguments", "keys", "said"),
    [
        ((DATA,), {}, "either as y, or as the column target"),
        ((DATA, DATA.label[1:]), {}, "399 values for 400 rows"),
        ((DATA[::-1], DATA.label.sample(frac=1, random_state=0)), {}, "its index"),
        ((DATA,), {"target": "label", "seedz": 1}, "Did you mean 'seeds'"),
        (
            (claims().assign(paid=claims().label),),
            {"target": "label"},
            r"compare\(\.\.\., drop=\['paid'\]",
        ),
    ],
)
def test_mistakes_are_named(arguments, keys, said):
    with pytest.raises(skewbench.UserError, match=said):
        skewbench.compare(*arguments, **keys, **SMALL)


def test_a_report_of_the_first_format_opens_whole():
    report = ROOT / "tests" / "stored" / "format_1"
    found = skewbench.load(report)
    for file in (report / "tables").iterdir():
        expected = pd.read_csv(file)
        assert len(found.tables[file.stem]) == len(expected)
        assert set(expected) <= set(found.tables[file.stem])
    assert found.summary["mean"].equals(pd.read_csv(report / "tables" / "summary.csv")["mean"])


def test_a_number_is_a_name_where_columns_are_numbered():
    frame = claims()[["amount", "age", "region", "label"]].set_axis([3, 2, 1, 0], axis=1)
    for labels in ({"target": 0}, {"y": frame[0]}):
        found = skewbench.compare(frame, **labels, drop=[2], techniques=[], **SMALL)
        kinds = dict(zip(found.columns.column, found.columns.kind, strict=True))
        assert kinds == {"x3": "numeric", "x2": "dropped", "x1": "categorical", "x0": "target"}


def top_five(y, score, decision):
    return y[np.argsort(-score)[:5]].mean()


def test_functions_named_objects_and_values_for_each_row():
    frame, model = claims(), LogisticRegression()
    loss, site = np.arange(1.0, 301), np.arange(300) // 100
    costs = {"false_negative": loss, "false_positive": 5}
    keys = {"costs": costs, "split": {"by": site}, "metrics": [top_five], "seeds": range(1)}
    found = skewbench.compare(frame, "label", models={"mine": model}, techniques=[], **keys)
    rows, means = found.predictions(model="mine"), found.summary.set_index("metric")["mean"]
    is_fraud, flagged = (rows[name].to_numpy() == "fraud" for name in ("label", "decision"))
    assert rows.fold.tolist() == site[rows.row].tolist()
    paid = np.where(is_fraud, ~flagged * loss[rows.row], flagged * 5)
    assert means["cost"] == pytest.approx(paid.mean())
    own = means.filter(like="top_five").item()
    assert own == pytest.approx(top_five(is_fraud, rows.score.to_numpy(), flagged))
    assert (costs["false_negative"] is loss, list(frame)) == (True, list(claims()))
    model.set_params(C=1e-6)
    fitted = found.estimator()
    assert fitted.pipeline_["model"].C == 1
    assert set(fitted.feature_names_in_) == {"amount", "age", "region"}
