import pandas as pd
import pytest
from helpers import ROOT

import skewbench
from skewbench.api.writing import write_parts
from skewbench.archive.manifest import altered_outputs, read_manifest
from skewbench.tables.all_tables import TABLES, read_tables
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
