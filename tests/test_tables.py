import pytest

from skewbench.stats.tables import TABLES, read_tables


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


def test_a_table_with_fewer_columns_is_read():
    old = b"dataset,technique,model,repeat,status,recall\nd,none,m,0,ok,0.5\n"
    (run,) = read_tables({"tables/runs.csv": old})["runs"].itertuples()
    assert (run.recall, run.seed, run.chosen, run.tp != run.tp) == (0.5, 0, "", True)
