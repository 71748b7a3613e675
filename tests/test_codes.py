"""Codes stay codes and stay apart, amounts stay amounts, and rows are counted in one way."""

import numpy as np
import pandas as pd
import pytest
from helpers import claims, read, read_frame

from skewbench.data.parsing.columns import ColumnReader
from skewbench.data.parsing.readings import read_again
from skewbench.data.parsing.screening import screen
from skewbench.data.readers.load_table import load_table
from skewbench.errors import UserError
from skewbench.study.entries import Dataset


@pytest.fixture
def column(tmp_path):
    def column(cells, name="c", **keys):
        rows = "".join(f"{cell},{n % 2}\n" for n, cell in enumerate(cells))
        (tmp_path / "d.csv").write_text(f"{name},y\n{rows}")
        spec = Dataset(path="d.csv", target="y", **keys)
        table = load_table(spec, tmp_path)[0]
        return ColumnReader(table, spec).read(name)

    return column


@pytest.mark.parametrize("slip", ["2.5.", "25..", "2..5"])
def test_listing_a_slip_under_missing_blanks_that_cell_alone(column, slip):
    cells = [slip, "2.5", "25", *(f"{n}.25" for n in range(30))]
    with pytest.raises(UserError, match="list it under missing"):
        column(cells)
    assert np.flatnonzero(np.isnan(column(cells, missing=[slip]).values)).tolist() == [0]
    assert not np.isnan(column(cells[1:], missing=[slip]).values).any()


@pytest.mark.parametrize(
    ("cells", "name", "keys"),
    [
        ("Y N T 0", "c", {}),
        ("Y N 0", "c", {}),
        ("T F N", "c", {}),
        ("301.1 301.10 V12", "c", {}),
        ("250 250.0 250.00 V12", "c", {}),
        ("038.9 38.9 E849", "c", {}),
        ("1.1 1.10 1.2", "c", {"categorical": ["c"]}),
        ("1.1 1.10 1.2", "c", {"categorical": [0]}),
        ("301.1 301.10 512", "diagnosis_code", {}),
        ("001 002 010", "c", {}),
        ("01 02 11", "c", {}),
        ("5411 5812 4121", "mcc", {}),
    ],
)
def test_each_code_is_a_level_of_its_own(column, cells, name, keys):
    cells = cells.split() * 10
    found = column(cells, name, **keys)
    assert [found.reading.levels[int(code)] for code in found.values] == cells
    np.testing.assert_array_equal(read_again(pd.Series(cells), found.reading, "new"), found.values)


@pytest.mark.parametrize("cells", ["Y N 1 0", "Yes No Y", "yes no 0", "1 1.0 0 0.0"])
def test_two_answers_in_several_spellings_are_two_levels(column, cells):
    assert column(cells.split() * 10, categorical=["c"]).distinct == 2


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("hour", ["00", "07", "23"]),
        ("amount", ["000120", "004500"]),
        ("c", [f"{n:02}" for n in range(90)]),
        ("lines_of_code", ["12", "340"]),
        ("zip_median_income", ["41000", "52000"]),
    ],
)
def test_a_quantity_stays_one(column, name, cells):
    found = column(cells * 2, name)
    assert (found.kind, found.values.tolist()) == ("numeric", [int(cell) for cell in cells * 2])


def test_shares_are_no_codes_whatever_their_name(column):
    assert column(["0.25", "0.5", "1"], "tested_code").kind == "numeric"


@pytest.mark.parametrize("placeholders", [["0"], ["-1"], ["0", "999"]])
@pytest.mark.parametrize("count", [2, 30])
def test_a_number_for_none_among_words_is_a_level(column, placeholders, count):
    words = [f"brand {'x' * n}" for n in range(1, count + 1)]
    found = column(placeholders * 400 + words * 6)
    assert set(found.reading.levels) == {*placeholders, *words}


def test_dates_beside_a_common_zero_are_still_a_question(column):
    with pytest.raises(UserError, match="2024-01-01"):
        column(["0"] * 100 + [f"2024-01-{day:02}" for day in range(1, 29)])


@pytest.mark.parametrize(
    ("name", "low", "high", "kind"),
    [
        ("loan_amount", 1e6, 1e7, "numeric"),
        ("x3", 1e6, 1e7, "numeric"),
        ("SalePrice", 2e7, 2.8e7, "numeric"),
        ("account_balance", 1e8, 1e9, "numeric"),
        ("LOANAMT", 1e8, 1e9, "numeric"),
        ("account", 1e6, 1e7, "identifier"),
        ("salary_account", 1e7, 1e8, "identifier"),
        ("CLIENTNO", 1e5, 1e6, "identifier"),
        ("x3", 7e6, 8e6, "identifier"),
        ("x3", 1e9, 1e10, "identifier"),
    ],
)
def test_amounts_are_told_from_identifiers(column, name, low, high, kind):
    found = column(np.random.default_rng(0).integers(low, high, 300), name)
    assert screen([found], 300)[0].kind == kind


@pytest.mark.parametrize("gap", [",,,", ",", "", "  "])
def test_rows_are_counted_as_pandas_counts_them(tmp_path, gap):
    for name, frame in (("d.csv", claims(120)), ("t.csv", claims(60, seed=1))):
        lines = frame.to_csv(index=False).splitlines()
        text = "\n".join([lines[0], gap, *lines[1:9], gap, gap, *lines[9:], gap])
        (tmp_path / name).write_text(text, encoding="utf-8")
    found = read(tmp_path / "d.csv", test_path="t.csv")
    for name, rows in (("d.csv", slice(120)), ("t.csv", slice(120, None))):
        amounts = pd.read_csv(tmp_path / name).amount
        assert amounts[found.positions[rows]].tolist() == found.X[rows, 0].tolist()


def test_a_sheets_rows_are_counted_as_pandas_counts_them(tmp_path):
    frame = claims(120).drop(index=[4, 50]).reindex(range(120))
    frame.to_excel(tmp_path / "d.xlsx", index=False)
    found = read(tmp_path / "d.xlsx")
    amounts = pd.read_excel(tmp_path / "d.xlsx", engine="openpyxl").amount
    assert amounts[found.positions].tolist() == found.X[:, 0].tolist()
    assert found.positions.tolist() == read_frame(tmp_path, frame).positions.tolist()
