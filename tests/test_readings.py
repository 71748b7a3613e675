"""New data is read as the study's own was, whatever its spelling, type or company."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from skewbench.data.parsing.columns import ColumnReader
from skewbench.data.parsing.readings import Reading, read_again
from skewbench.data.parsing.table import from_frame
from skewbench.data.readers.formats import read_file
from skewbench.errors import UserError
from skewbench.study.entries import Dataset

NAN = np.nan


def first(cells, **keys):
    spec = Dataset(path="d.csv", target="y", **keys)
    return ColumnReader(from_frame(pd.DataFrame({"c": cells}), "d.csv"), spec).read("c")


CASES = {
    "plain": (["1.5", "", "-2e-03"], [1.5, NAN, -0.002]),
    "comma": (["1,5", "1.234", "1,234", "1.234,5", "-"], [1.5, 1234, 1.234, 1234.5, NAN]),
    "money": (["$1,200", "$3.50", "($4.00)", "−$1"], [1200, 3.5, -4, -1]),
    "percent": (["12.5%", "3 %", "n/a", "0"], [12.5, 3, NAN, 0]),
    "plural": (["1 year", "2 years"], [1, 2]),
    "limits": (["<0.01", "0.5", "> 200"], [0.01, 0.5, 200]),
    "clock": (["00:01:05", "1:00 PM", "1 days 00:00:01"], [65, 46800, 86401]),
    "day first": (["13/01/1970", "02/01/1970 12:00", ""], [12, 1.5, NAN]),
    "month first": (["01/13/70", "02/01/70 6:00 AM"], [12, 31.25]),
    "zones": (["1970-01-02T00:00:00Z", "1970-01-02 06:00:00+06:00", "2 Jan 1970"], [1, 1, 1]),
    "named zones": (["1970-01-01 19:00:00 EST", "1970-01-02 01:00 CET"], [1, 1]),
    "months": (["Feb-1970", "March 1970", "1970-04", "May-70"], [31, 59, 90, 120]),
    "far": (["9999-12-31", "0001-01-01"], [2932896, -719162]),
    "words": (["b", "A", "B ", "b", "?"], [1, 0, 1, 1, NAN]),
    "answers": (["yes", "Y", "no", "FALSE"], [1, 1, 0, 0]),
    "genotypes": (["AA", "Aa", "aa"], [0, 1, 2]),
    "year last": (["Fri Jan 02 12:00:00 +0000 1970", "Sat Jan  3 00:00:00 1970"], [1.5, 2]),
    "codes": (["486", "V57", "250.01", "E849"], [1, 3, 0, 2]),
}


@pytest.mark.parametrize("case", CASES)
def test_each_row_alone_reads_as_it_first_did(case):
    cells, expected = CASES[case]
    column = first(cells)
    np.testing.assert_array_equal(column.values, expected)
    stored = Reading(**json.loads(json.dumps(asdict(column.reading))))
    assert stored == column.reading
    np.testing.assert_array_equal(read_again(pd.Series(cells), stored, "new"), expected)
    alone = [read_again(pd.Series([cell]), stored, "new")[0] for cell in cells]
    np.testing.assert_array_equal(alone, expected)


@pytest.mark.parametrize(
    ("study", "new", "expected"),
    [
        ([1.5, 2.5], pd.Series([1, None], dtype="Int64"), [1, NAN]),
        ([1.5, 2.5], pd.Series([1.234, "2,5", None, pd.NA, " 3 "]), [1.234, 2.5, NAN, NAN, 3]),
        ([1.5, 2.5], pd.Series([1.234, None], dtype="category"), [1.234, NAN]),
        ([1.5, 2.5], pd.Series([None, None]), [NAN, NAN]),
        ([1.5, 2.5], pd.Series([], dtype="str"), []),
        ([1.5, 2.5], pd.Series(["-999", "-999.0", "-999,0"]), [NAN] * 3),
        ([0, 1], pd.Series([True, None], dtype="boolean"), [1, NAN]),
        ([0, 1], pd.Series([True, None]), [1, NAN]),
        (["1,5", "1.000,5"], pd.Series([1.234]), [1.234]),
        (["no", "yes"], pd.Series([True, False]), [1, 0]),
        (["no", "yes"], pd.Series([" YES", "maybe", None], dtype="category"), [1, 2, NAN]),
        (["01234", "20001"], pd.Series([1234.0, 20001, NAN, 7]), [0, 1, NAN, 2]),
        (["AA", "Aa", "aa"], pd.Series(["aa", "aA"]), [2, 3]),
        (["13/01/1970"], pd.Series(pd.to_datetime(["1970-01-03", None])), [2, NAN]),
        (["13/01/1970"], pd.Series([NAN]), [NAN]),
        (["12/31/99"], pd.Series(["01/01/00"]), [10957]),
    ],
)
def test_other_types_and_spellings(study, new, expected):
    reading = first(study, missing=["-999"]).reading
    np.testing.assert_array_equal(read_again(new, reading, "new"), expected)


@pytest.mark.parametrize(
    ("study", "cell", "said"),
    [
        ([1.5], "high", "'high' is not a number"),
        ([1.5], "1,234", "decimals or for thousands"),
        ([1.5], np.inf, "infinite"),
        (["2024-01-31"], "01/02/2024", "day first or month first"),
        (["2024-01-31"], 5.0, "not a date"),
    ],
)
def test_a_cell_of_another_kind_is_named(study, cell, said):
    with pytest.raises(UserError, match=f"new, column 'c', row 7: .*{said}"):
        read_again(pd.Series([cell], index=[7]), first(study).reading, "new")


def test_a_file_needs_no_target_and_rows_keep_their_positions(tmp_path):
    (tmp_path / "d.csv").write_text("Title\n\na,b\n3,x\n\n1,z\n2,x\n")
    table = read_file(tmp_path / "d.csv", "d.csv", Dataset(path="d.csv", target="y"))
    assert table.cells["b"].tolist() == ["x", "z", "x"]
    table.cells = table.cells[table.cells["b"] == "x"]
    assert table.positions.tolist() == [0, 2]


def test_a_common_word_in_a_short_scale_is_a_level_and_a_rare_one_is_a_slip():
    assert first(["K", "1", "2", "3"] * 20).reading.levels == ("1", "2", "3", "K")
    with pytest.raises(UserError, match="'K' is not a number"):
        first(["K", *["1", "2", "3"] * 20])


def test_measurements_in_two_units_are_refused_and_seats_are_not():
    weights = [f"{n} kg" for n in range(50, 90)] + [f"{n} lb" for n in range(130, 170)]
    with pytest.raises(UserError, match="'130 lb' has another unit than '50 kg'"):
        first(weights)
    assert first(weights, categorical=["c"]).kind == "categorical"
    assert first([f"{n}{side}" for n in range(40) for side in "AB"]).kind == "categorical"
