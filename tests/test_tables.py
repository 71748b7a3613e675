import csv
from dataclasses import fields

import pandas as pd
import pytest
from helpers import ROOT
from in_memory import study_of

import skewbench
from skewbench.api.writing import write_parts
from skewbench.archive.manifest import altered_outputs, read_manifest
from skewbench.study.catalogue.methods import OWN_MODEL
from skewbench.study.pairing import baseline_pairs, compared_on
from skewbench.tables.across.ablations import ABLATIONS
from skewbench.tables.all_tables import TABLES, read_tables
from skewbench.tables.lookup import StudyRows
from skewbench.tables.one_dataset.scores import RUNS, SUMMARY
from skewbench.tables.table_format import inert


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_an_empty_table_comes_back_as_it_was(table):
    empty = table.frame()
    assert table.read(table.write(empty)).equals(empty)
    assert list(empty)[: len(table.keys)] == table.keys


@pytest.mark.parametrize("text", ["=1+1", "'quoted", "-1", "007", "NA", 'a,\n"b"', ""])
def test_text_stays_text(text):
    table = TABLES["columns"]
    frame = table.frame([{"dataset": "d", "column": text, "distinct": 3}])
    assert table.read(table.write(frame)).equals(frame)
    assert b",=" not in table.write(frame)


def test_tables_and_predictions_stop_the_same_formulas(tmp_path):
    formulas = ["=1+1", "@SUM(A1)", "+A1", "-E1", "-2+3", "+1 * 2", "-1\n+cmd|x", "=\n1", "\t=1"]
    plain = ["-", "+", "-5.5", "+3", "-1e-05", "-1,5", "-5 %", "a=b"]
    expected = [f"'{text}" for text in formulas] + plain
    write_parts([pd.DataFrame({"text": formulas + plain})], tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").text.tolist() == expected
    assert list(map(inert, formulas + plain)) == expected


def test_a_report_of_the_second_format_opens_whole():
    folder = ROOT / "tests/stored/format_2"
    results = skewbench.load(folder)
    assert altered_outputs(folder, read_manifest(folder)) == []
    assert results.cards["blobs"].rows == 400
    files = list(folder.glob("tables/*.csv"))
    assert len(files) > 10
    for file in files:
        numbers = pd.read_csv(file).select_dtypes(float).dropna(axis=1, how="all")
        found = results.tables[file.stem][list(numbers)]
        pd.testing.assert_frame_equal(found, numbers, check_column_type=False)


def test_a_table_with_fewer_columns_is_read():
    old = b"dataset,technique,model,repeat,status,recall\nd,none,m,0,ok,0.5\n"
    (run,) = read_tables({"tables/runs.csv": old})["runs"].itertuples()
    assert (run.recall, run.seed, run.chosen, run.tp != run.tp) == (0.5, 0, "", True)


def test_typed_rows_hold_the_cells_of_the_files():
    folder = ROOT / "tests/stored/format_2"
    loaded = skewbench.load(folder)
    files = {f"tables/{file.name}": file.read_bytes() for file in folder.glob("tables/*.csv")}
    results = StudyRows(loaded.study, loaded.cards, read_tables(files))
    for table in (table for table in TABLES.values() if table.path in files):
        lines = list(csv.DictReader(files[table.path].decode().splitlines()))
        for line, row in zip(lines, results.of(table), strict=True):
            assert type(row) is table.row
            cells = vars(row) | dict(getattr(row, "metrics", {}))
            for column, text in line.items():
                if text:
                    expected = text if table.is_text(column) else pytest.approx(float(text))
                    assert cells[column] == expected, (table.name, column)
    last = results.of(SUMMARY)[-1]
    assert results.find(SUMMARY, last.dataset, last.technique, last.model, last.metric) is last
    assert results.find(SUMMARY, last.dataset, last.technique, last.model, "other") is None
    key, dataset = (last.technique, last.model), results.datasets[-1]
    assert {(run.technique, run.model) for run in dataset.of_method(RUNS, key)} == {key}


def test_a_mapping_becomes_columns_in_its_place_and_comes_back():
    frame = ABLATIONS.frame([{"kind": "model", "parameters": {"k": "3", "depth": "2"}}])
    assert list(frame)[3:7] == ["model", "param_depth", "param_k", "metric"]
    (row,) = ABLATIONS.rows(ABLATIONS.read(ABLATIONS.write(frame)))
    assert dict(row.parameters) == {"k": "3", "depth": "2"}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_the_columns_are_the_fields_of_the_row(table):
    names = [each.name for each in fields(table.row) if each.name not in ("metrics", "parameters")]
    assert table.write(table.frame()).decode() == ",".join(names) + "\n"


@pytest.mark.parametrize(
    ("models", "keys", "expected"),
    [
        (["knn", "random_forest"], {}, "random_forest"),
        (["knn", "logistic_regression"], {}, "knn"),
        (["knn", "random_forest"], {"against": "knn"}, "knn"),
    ],
)
def test_an_ensemble_is_set_against_one_model(models, keys, expected):
    study = study_of(models=models, techniques=["smote", {"name": "rus_boost", **keys}])
    ensemble, untreated = ("rus_boost", OWN_MODEL), [("none", model) for model in models]
    assert compared_on(study, ensemble) == expected
    assert compared_on(study, ("smote", models[1])) == models[1]
    assert baseline_pairs(study, [*untreated, ensemble], "none") == [(ensemble, ("none", expected))]
