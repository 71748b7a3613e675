"""A new file's own way of writing outranks the study's, and its cells come back as they were."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import claims

import skewbench
from skewbench.api.models.predict import predict_file
from skewbench.data.frames import infer_layout, read_rows
from skewbench.data.prepared import Layout
from skewbench.errors import UserError
from skewbench.json_records import from_json
from skewbench.study.entries import Dataset

ENGLISH = {"a": ["637.91", "12.5"], "b": ["1203", "4950"]}
GERMAN = {"a": ["637,91", "12,5"], "b": ["1.203", "4.950"]}
US = {"a": ["01/25/1970", "02/03/1970"], "b": ["01/26/1970", "02/04/1970"]}
PERCENT, CLOCK = {"b": ["66%", "134%", "5%"]}, {"b": ["02:04:00", "20:19:00"]}


def last_column(study, new, **told):
    """The new values of b, for a model of the columns that the study has."""
    frame = pd.DataFrame(study)
    layout = infer_layout(frame, pd.Series(np.arange(len(frame)) % 2))
    spec = Dataset(path="n.csv", target=0, **told)
    return read_rows(pd.DataFrame(new), layout, told=spec)[:, -1].tolist()


@pytest.mark.parametrize(
    ("study", "new", "told", "expected"),
    [
        (ENGLISH, {"a": ["1,5"], "b": ["1.203"]}, {}, [1203]),
        (GERMAN, {"a": ["1.5"], "b": ["1,203"]}, {}, [1203]),
        (GERMAN, {"a": ["1.5"], "b": ["1.203"]}, {}, [1.203]),
        (GERMAN, {"a": ["15"], "b": ["1.203"]}, {}, [1203]),
        (GERMAN, {"a": [1.5], "b": ["1,203"]}, {}, [1203]),  # as pandas.read_csv leaves it
        (GERMAN, {"a": ["1,5"] * 2, "b": ["1.234", "0.5"]}, {}, [1.234, 0.5]),
        (GERMAN, {"a": ["1.5"] * 2, "b": ["1.203", "0.5"]}, {"decimal": ","}, [1203, 0.5]),
        ({"b": ["7", "9"]}, {"unread": ["1,5"], "b": ["1.203"]}, {}, [1203]),
        ({"b": ["0.5", "2.125"]}, {"b": ["1.203"]}, {}, [1.203]),
        ({"a": ["1,5", "2"], "b": ["0.5", "2"]}, {"a": ["1,5"], "b": ["1.203"]}, {}, [1.203]),
        (US, {"a": ["02/01/1970"], "b": ["02/01/1970"]}, {}, [31]),
        (US, {"a": ["02/01/1970"] * 2, "b": ["02/01/1970", "13/01/1970"]}, {}, [1, 12]),
        (US, {"a": ["13/01/1970"], "b": ["02/01/1970"]}, {}, [1]),
        (US, {"a": ["02.01.1970"], "b": ["02.01.1970"]}, {}, [1]),
        (US, {"a": ["02.01.1970"], "b": ["02.01.1970"]}, {"day_first": False}, [31]),
        ({"b": ["01.25.1970", "02.03.1970"]}, {"b": ["02.01.1970"]}, {}, [31]),
        (PERCENT, {"b": [66, 5]}, {}, [66, 5]),
        (PERCENT, {"b": [5]}, {}, [5]),
        ({"b": ["0.4%", "0.7%"]}, {"b": [0.5]}, {}, [0.5]),
        (CLOCK, {"b": [7440, 73140]}, {}, [7440, 73140]),
        (CLOCK, {"b": pd.to_timedelta([1.5], unit="s")}, {}, [1.5]),
    ],
)
def test_the_user_outranks_the_file_and_the_file_the_study(study, new, told, expected):
    assert last_column(study, new, **told) == expected


@pytest.mark.parametrize(
    ("study", "new", "said"),
    [
        (ENGLISH, {"a": ["1.5", "2,5"], "b": ["1.203", "7"]}, "uses both marks"),
        (GERMAN, {"a": ["15"], "b": ["1.203"], "version": ["2.10"]}, "uses both marks"),
        ({"b": ["40", "55"]}, {"b": ["45.333"]}, "learned from whole numbers"),
        (ENGLISH, {"a": ["1,5"], "b": [1.203]}, "point for thousands"),
        (PERCENT, {"b": [0.66, 1.34]}, "could be fractions"),
        (PERCENT, {"b": [1.0]}, "could be fractions"),
        (PERCENT, {"b": ["66%", 0.7]}, "could be fractions"),
        (CLOCK, {"b": [0.086, 0.85]}, "fractions of a day"),
        (CLOCK, {"b": range(24)}, "or hours"),
        ({"b": ["301.1", "301.10", "V12", "V13"]}, {"b": [301.1]}, "'301.10' has lost"),
    ],
)
def test_a_doubt_is_named(study, new, said):
    with pytest.raises(UserError, match=f"column 'b'.*{said}"):
        last_column(study, new)


DATA = claims().assign(
    score=np.random.default_rng(0).integers(1000, 9000, 300),
    region=lambda rows: rows.region.replace({"north": "Север", "zürich": "@home"}),
    day=pd.date_range("2024-01-01", periods=300).strftime("%m/%d/%Y"),
)
NEW = DATA.drop(columns="label")[:10]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    DATA.to_csv(folder / "d.csv", index=False, encoding="cp1251")
    keys = {"seeds": 1, "detail": "overview", "progress": False, "time": False, "techniques": []}
    keys |= {"target": "label", "encoding": "cp1251", "models": "logistic_regression"}
    skewbench.compare(folder / "d.csv", **keys).export(folder / "m.model")
    return folder / "m.model"


def scored(model, file, output="out.csv", **keys):
    predict_file(model, file, file.with_name(output), keys, trust=False)
    if output.endswith(".parquet"):
        found = pd.read_parquet(file.with_name(output))
    else:
        found = pd.read_csv(file.with_name(output), dtype=str)
    expected = skewbench.load_model(model).predict_proba(NEW)[:, 0]
    assert found.score.astype(float).tolist() == pytest.approx(expected, abs=1e-12)
    return found


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8", "utf-8-sig", "utf-16"])
def test_a_files_own_encoding_outranks_the_studys(model, tmp_path, encoding):
    NEW.to_csv(tmp_path / "n.csv", index=False, encoding=encoding)
    assert "Север" in set(scored(model, tmp_path / "n.csv").region)


def test_an_encoding_that_is_set_or_stated_is_used(model, tmp_path):
    NEW.to_csv(tmp_path / "n.csv", index=False, encoding="koi8-r")
    NEW.to_stata(tmp_path / "n.dta", write_index=False, version=118)
    assert "Север" in set(scored(model, tmp_path / "n.csv", encoding="koi8-r").region)
    assert "Север" in set(scored(model, tmp_path / "n.dta").region)


def test_a_scored_file_scores_the_same_again(model, tmp_path):
    NEW.to_csv(tmp_path / "0.csv", index=False)
    for n in range(3):
        found = scored(model, tmp_path / f"{n}.csv", f"{n + 1}.csv")
    assert found["score (input)"].tolist() == NEW.score.astype(str).tolist()
    assert found["score (input 2)"].equals(found["score (input 3)"])


def test_parquet_makes_numbers_only_of_what_says_the_same(model, tmp_path):
    texts = {
        "score": [f"{n / 1000:.3f}" for n in NEW.score],
        "icd": ["250.10", "401.9"] * 5,
        "short": ["250", "250.0"] * 5,
        "long": ["123456789012345.67", "1.5"] * 5,
        "thousands": ["13.292", "950"] * 5,
    }
    rows = NEW.assign(**texts, count=range(10), share=["0.5", "3"] * 5)
    rows.to_csv(tmp_path / "n.csv", index=False, sep=";", decimal=",")
    found = scored(model, tmp_path / "n.csv", "out.parquet").drop(columns="score")
    assert found.rename(columns={"score (input)": "score"})[list(texts)].to_dict("list") == texts
    assert (found["count"][9], found.share[0]) == (9, 0.5)


def test_a_model_that_does_not_know_its_dates_separator_asks(model):
    with zipfile.ZipFile(model) as bundle:
        stored = json.loads(bundle.read("model.json"))["layout"]
    for reading in stored["readings"]:
        del reading["between"], reading["whole"], reading["size"]
    layout = from_json(Layout, stored)
    assert (read_rows(NEW, layout)[:, -1] == 19723 + np.arange(10)).all()
    with pytest.raises(UserError, match="day first or month first"):
        read_rows(NEW.assign(day="02.01.2024"), layout)


def test_a_series_with_an_empty_name_is_unnamed():
    """As a Polars Series is by default."""
    X, y = DATA[["amount", "age"]], DATA.label.rename("")
    keys = {"seeds": 1, "detail": "overview", "progress": False, "techniques": []}
    results = skewbench.compare(X, y, models="logistic_regression", **keys)
    assert results.columns.query("kind == 'target'").column.tolist() == ["y"]
