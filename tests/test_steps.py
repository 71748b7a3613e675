"""`compare` and the rules' scripts call the same steps, so they meet a mistake in the same way."""

import pytest
from helpers import ROOT
from in_memory import study_of
from sklearn.linear_model import LogisticRegression

import skewbench
from skewbench.fitting.fitter import Fitter
from skewbench.workflow.freshness.code_hashes import imported_by, script
from skewbench.workflow.planning.job_parts import batches
from skewbench.workflow.steps.check import check, entries_to_check
from skewbench.workflow.study_file import study_from

SMALL = {"datasets": "blobs", "models": "knn", "techniques": [], "seeds": 1, "progress": False}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"metrics": ["m.py:typo"]}, r"metrics\[m.py:typo\]: use: m.py has no 'typo'"),
        ({"techniques": ["m.py:make"]}, r"techniques\[make\]: .*cannot be built.*KeyError"),
        ({"techniques": ["no.py:X"]}, r"techniques\[X\]: use: there is no file 'no.py'"),
        ({"datasets": {"path": "no.csv", "target": "y"}}, r"datasets\[no\]: path: there is no"),
    ],
)
def test_compare_names_a_mistake_before_any_fit(keys, said, monkeypatch, tmp_path):
    (tmp_path / "m.py").write_text("def make(): raise KeyError('setting')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Fitter, "fit", lambda *given: pytest.fail("it began to fit"))
    with pytest.raises(skewbench.UserError, match=said):
        skewbench.compare(**SMALL | keys)


class NoGrid(LogisticRegression):
    """A boundary is drawn from the predictions for a large grid."""

    def predict_proba(self, X):
        if len(X) > 20_000:
            raise MemoryError("too many rows")
        return super().predict_proba(X)


class NoFit(LogisticRegression):
    def fit(self, X, y):
        raise ValueError("not today")


def test_compare_names_failed_fits_and_writes_without_a_failed_picture(tmp_path):
    results = skewbench.compare(**SMALL | {"models": [NoGrid(), NoFit()]})
    assert "1 of 2 fits failed:\n  1 of none with NoFit on blobs" in repr(results)
    with pytest.warns(UserWarning, match="picture of none with NoGrid.*too many rows"):
        assert results.write(tmp_path / "report").is_file()


def test_a_published_ensemble_is_not_fitted_with_an_added_model():
    keys = {
        "name": "s",
        "extends": "full",
        "datasets": ["glass4"],
        "models": ["random_forest", {"name": "stump", "use": "decision_tree"}],
        "techniques": ["smote", "always_majority", "balanced_random_forest"],
    }
    study = study_from(keys, ROOT, "s.yaml")
    own = {name for entry in entries_to_check(study) for name in check(entry, ROOT)}
    jobs = {(b.technique.name, m.name) for b in batches(study, "glass4", 1, own) for m in b.models}
    assert jobs == {("none", "stump"), ("smote", "stump")}
    new = skewbench.compare(**keys, progress=False).runs.query("origin == 'new'")
    assert set(zip(new.technique, new.model, strict=True)) == jobs


def test_the_check_finds_the_plug_ins_that_bring_their_own_model():
    uses = ["imblearn.ensemble:RUSBoostClassifier", "imblearn.over_sampling:SMOTE"]
    entries = entries_to_check(study_of(techniques=uses))
    assert [name for entry in entries for name in check(entry, ROOT)] == ["RUSBoostClassifier"]


@pytest.mark.parametrize(
    "rule", ["prepare", "check", "reproduce", "fit", "score", "explain", "sketch", "tabulate"]
)
def test_no_rule_that_computes_numbers_imports_the_pages(rule):
    files = imported_by(script(rule))
    assert not [path for path in files if path.is_relative_to(skewbench.PACKAGE / "report")]
    assert {path.stem for path in files if path.parent.name == "steps"} <= {
        "__init__",
        "check",
        rule,
    }
