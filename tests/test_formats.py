"""What each format can say, and the slips in it, on files of a few rows."""

import datetime
import io
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from skewbench import limits
from skewbench.data.parsing.columns import ColumnReader
from skewbench.data.readers import delimited, workbooks
from skewbench.data.readers.load_table import load_table
from skewbench.errors import UserError
from skewbench.study.entries import Dataset
from skewbench.text import decode


@pytest.fixture
def read(tmp_path):
    """Each column's values, with levels by name and None for missing, and all the notes."""

    def read(content, name="d.csv", target="y", **keys):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        spec = Dataset(path=name, target=target, **keys)
        table, read.target, _ = load_table(spec, tmp_path)
        columns = ColumnReader(table, spec).read_all(list(table.cells))
        read.notes = " ".join([*table.notes, *(column.note for column in columns)])
        return {column.name: shown(column) for column in columns if column.reading}

    return read


def shown(column):
    levels = column.reading.levels
    return [None if np.isnan(v) else levels[int(v)] if levels else v for v in column.values]


def column(*cells):
    return "c,y\n" + "".join(f'"{cell}",{n % 2}\n' for n, cell in enumerate(cells))


def days(*dates):
    return [(datetime.date.fromisoformat(day) - datetime.date(1970, 1, 1)).days for day in dates]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("closed_by", ["ok", '12" pipe', '12"'])
@pytest.mark.parametrize("note_last", [True, False])
def test_an_open_quote_is_refused_by_row(read, separator, closed_by, note_last):
    notes = ["note", "ok", '"urgent', "ok", "ok", closed_by, "ok"]
    rows = [["x", "y"], *([f"{n}.5", "0"] for n in range(6))]
    for row, note in zip(rows, notes, strict=True):
        row.insert(2 if note_last else 1, note)
    with pytest.raises(UserError, match="row 3: a cell opens with a quote"):
        read("".join(separator.join(row) + "\n" for row in rows))


def test_rows_of_words_alone_are_told_from_a_text_of_several_lines(read):
    assert read('t,y\n"Well, fine\nthanks",0\n"x\ny",1\n')["y"] == [0, 1]
    assert read('y,t\nham,"hello\nworld, again"\nspam,b\n')["y"] == ["ham", "spam"]
    with pytest.raises(UserError, match="row 2: a cell opens"):
        read('y,t\nspam,"win\nham,hello\nham,later\nham,ok\n')


def test_a_cell_may_hold_lines_and_inch_marks(read):
    found = read('x,y,note\n1,0,"Mill Lane\nLeeds, West Yorkshire, UK"\n2,1,12" pipe\n')
    assert found["note"] == ["Mill Lane Leeds, West Yorkshire, UK", '12" pipe']


@pytest.mark.parametrize(
    ("content", "target", "name", "labels"),
    [
        ("0.5,1,0\n0.1,2,1\n0.7,2,0\n", "2", "column_2", [0, 1, 0]),
        ("0.5,2,0\n0.1,2,1\n0.7,-1,0\n", "-1", "column_2", [0, 1, 0]),
        ("x,2,z\n0.5,1,7\n0.1,0,8\n", "2", "2", [1, 0]),
        ("x,2,z\n0.5,1,7\n0.1,0,8\n", 2, "z", [7, 8]),
        ("2019,2020\n0.5,1\n0.1,0\n", "2020", "2020", [1, 0]),
    ],
)
def test_digits_are_a_name_or_else_a_position(read, content, target, name, labels):
    assert read(content, target=target)[name] == labels
    assert read.target == name


@pytest.mark.parametrize(
    ("codec", "name"),
    [("utf-8", "UTF-8"), ("utf-8-sig", "UTF-8"), ("utf-16", "UTF-16"), ("cp1252", "Windows-1252")],
)
def test_the_encoding_is_named(read, codec, name):
    assert read(column("Zürich", "€").encode(codec))["c"] == ["Zürich", "€"]
    assert name in read.notes


def test_valid_utf8_is_never_passed_over(read):
    assert read(column(*["−0.53", "0.6"] * 1000))["c"][:2] == [-0.53, 0.6]
    assert decode("title: Patients ≥65".encode(), "s") == "title: Patients ≥65"
    assert read(column("Да", "x").encode("cp1251"), encoding="cp1251")["c"] == ["Да", "x"]
    with pytest.raises(UserError, match="not text in utf-8"):
        read(column("ü").encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("written", ["-999", "-999.0", "-999.00", "-9.99e2", "-999,0", "−999"])
def test_a_sentinel_is_missing_in_any_spelling(read, written):
    assert read(column(written, "3"), missing=["-999"])["c"] == [None, 3]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["01/15/70", "12/31/99"], ["1970-01-15", "1999-12-31"]),
        (["10-Dec-55", "30-Aug-80", "01-Jan-04"], ["1955-12-10", "1980-08-30", "2004-01-01"]),
        (["Apr-69", "Mar-09"], ["1969-04-01", "2009-03-01"]),
        (["Apr-2012", "September 2014"], ["2012-04-01", "2014-09-01"]),
        (["13.01.24", "02.03.25"], ["2024-01-13", "2025-03-02"]),
        (
            [f"1 Jan {year % 100:02}" for year in range(1925, 2006)],
            [f"{year}-01-01" for year in range(1925, 2006)],
        ),
    ],
)
def test_the_century_follows_from_the_file(read, cells, expected):
    assert read(column(*cells))["c"] == days(*expected)


def test_a_hundred_two_digit_years_are_a_question(read):
    with pytest.raises(UserError, match="century is unclear"):
        read(column(*(f"1 Jan {year:02}" for year in range(100))))


@pytest.mark.parametrize(
    "cells",
    [
        ["AA", "Aa", "aa", "Aa"],
        ["AABB", "AaBb", "aabb", "Aabb"],
        ["486", "250.01", "V57", "401", "428", "E849"],
        ["1", "2", "3", "4+"],
        ["2011-12", "2012-13"],
        ["1:20", "1:40", "1:80", "1:160"],
        ["<=50K", ">50K"],
        ["aB", "Ab", "ab"],
        ["12345678901234567890", "12345678901234567891"],
    ],
)
def test_levels_that_look_like_something_else(read, cells):
    assert read(column(*cells))["c"] == cells


def test_values_at_a_limit_are_numbers_with_a_note(read):
    assert read(column("<0.01", "<0.01", "<0.01", "0.4", ">200"))["c"] == [0.01] * 3 + [0.4, 200]
    assert "4 value(s) such as '<0.01' are taken at their limit" in read.notes


def test_doubtful_columns_come_in_one_message(read):
    said = r"(?s)3 columns.*'a', row 3: 'x'.*'b', row 4: 'tbc'.*'d', row 2.*day first"
    with pytest.raises(UserError, match=said):
        read("a,b,d,y\n1,1,01/02/2024,0\nx,2,01/03/2024,1\n3,tbc,01/04/2024,0\n")


@pytest.mark.parametrize("padding", ["", ",,"])
@pytest.mark.parametrize("gap", ["", "\n\n"])
def test_remarks_around_an_export_are_skipped_with_a_note(read, padding, gap):
    rows = "id,x,y\n7,0.5,0\n9,1.5,1\n8,2.5,0\n"
    found = read(f"See the offer{padding}\n{rows}{gap}Total funded in code 1: 46{padding}\n")
    assert found["x"] == [0.5, 1.5, 2.5]
    assert "1 line(s) of remarks" in read.notes


def test_a_row_of_dashes_is_no_class_and_a_row_of_blanks_is_a_row(read):
    assert read("x,y\n-,-\n1,0\n2,1\n3,0\n")["y"] == [0, 1, 0]
    assert "Row 2 was skipped" in read.notes
    assert read("x,y\n1,0\nNA,NA\n3,1\n")["x"] == [1, None, 3]


def test_a_slip_does_not_make_the_first_row_a_header(read):
    with pytest.raises(UserError, match="row 1: 'about 3' is not a number"):
        read("about 3,7,0\n" + "".join(f"{n},{n},{n % 2}\n" for n in range(20)), target=2)


def test_a_point_that_may_be_for_thousands_is_a_question(read):
    content = "c;y\n1.787;0\n950;1\n"
    with pytest.raises(UserError, match=r"row 2: in '1\.787' the point.*Set decimal"):
        read(content)
    assert read(content, decimal=",")["c"] == [1787, 950]
    assert read(content, decimal=".")["c"] == [1.787, 950]


def test_a_header_one_name_short(read):
    expected = {"dose": [0.5, 1.5], "y": [1, 0]}
    assert read('"dose"\t"y"\n"4"\t0.5\t1\n"17"\t1.5\t0\n') == expected
    assert "Row names" in read.notes
    assert read("dose,y\n0.5,1,\n1.5,0,\n") == expected
    with pytest.raises(UserError, match="Name every column"):
        read("dose,y\n0.25,1,3\n1.75,0,4\n")


@pytest.mark.parametrize("seed", range(30))
def test_the_quick_reader_agrees_with_the_careful_one(read, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    usual = [["1", "20", "-3"], ["0.5", "1.25", "1e-05"], ["a", "b c"], ["2,5", "7"]]
    rare = ["", "NA", " ", "1.234", "12345678901234567891", "-", " 4 ", "+5", '"6"', "nan"]
    columns = [rng.choice(usual[rng.integers(4)], 400).astype(object) for _ in range(3)]
    for cells in columns:
        cells[rng.integers(400)] = rng.choice(rare)
    content = "a;b;id;y\n" + "".join(";".join(row) + ";0\n" for row in zip(*columns, strict=True))

    def outcome():
        try:
            return read(content)
        except UserError as question:
            return str(question)

    with monkeypatch.context() as patched:
        patched.delattr(delimited.body, "table_from_rows")
        quick = outcome()
    monkeypatch.setattr(delimited, "read_bulk", lambda *_: None)
    assert quick == outcome()


def test_too_many_columns_are_refused_before_the_rows_are_read(read):
    names = ",".join(f"x{n}" for n in range(limits.ENCODED_COLUMNS + 4))
    with pytest.raises(UserError, match="20,004 columns are past the limit"):
        read(f"{names}\n" * 4 + "a damaged,row\n")


def arff(rows, kind="{a,b}"):
    return f"@relation r\n@attribute x numeric\n@ATTRIBUTE 'y' {kind} % why\n@data\n% c\n{rows}\n"


@pytest.mark.parametrize(
    ("rows", "kind", "expected"),
    [
        ("0,a % checked\n2,b", "{a,b}", ["a", "b"]),
        ("0,'a b'\n2,\"c\"", "{'a b', c}", ["a b", "c"]),
        ("0\ta\n2 b", "{a,b}", ["a", "b"]),
        ("0,'O\\'Neil, J'\n2,'5%'", "{'O\\'Neil, J','5%'}", ["O'Neil, J", "5%"]),
        ("0,NA\n2,?", "{NA,EU}", ["NA", None]),
        ("0,yes\n2,Yes", "{yes,Yes}", ["yes", "Yes"]),
        ("{}\n{0 2, 1 'a'}", "{b,a}", ["b", "a"]),
        ("0,15-01-02\n2,16-03-04", 'date "yy-MM-dd"', days("2015-01-02", "2016-03-04")),
        ("0,19700102\n2,?", "date yyyyMMdd", [1, None]),
        ("0,1970-02T12\n2,?", "date \"yyyy-MM'T'HH\"", [31.5, None]),
        ("0,1970-01-02T12:00:00\n2,?", "date", [1.5, None]),
        ("0,'x, z'\n2,w", "string", ["x, z", "w"]),
    ],
)
def test_arff(read, rows, kind, expected):
    assert read(arff(rows, kind), "d.arff") == {"x": [0, 2], "y": expected}


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("1,a,{2}", "row weights"),
        ("{0 1}, {2}", "row weights"),
        ("1,c", "'c' is not among"),
        ("1,'a", "a quote is not closed"),
        ("1", "1 value"),
        ("{5 1}", "a sparse row"),
    ],
)
def test_arff_that_is_refused(read, row, said):
    with pytest.raises(UserError, match=f"row 7: {said}"):
        read(arff(f"0,b\n{row}"), "d.arff")


def test_only_keel_inputs_are_features(read):
    names = "".join(f"@attribute {name} real [0, 9]\n" for name in ("x", "unused", "y2", "y"))
    content = f"@relation r\n{names}@inputs x\n@outputs y2, y\n@data\n1, 2, 3, 0\n4, 5, 6, 1\n"
    assert read(content, "d.dat") == {"x": [1, 4]}
    assert read(content, "d.dat", keep=["y2"]) == {"x": [1, 4], "y2": [3, 6]}


@pytest.mark.parametrize("kind", ["dta", "sav", "xpt"])
def test_stata_spss_and_sas(read, tmp_path, kind):
    frame = pd.DataFrame({"x": [1.5, np.nan], "t": ["a", "b"], "age": [40, 99], "y": [0, 1]})
    frame["d"] = [datetime.date(1970, 1, 3), datetime.date(1969, 12, 31)]
    labels = {"y": {0: "well", 1: "ill"}, "age": {99: "refused"}}
    if kind == "xpt":
        pyreadstat.write_xport(frame, tmp_path / "d.xpt")
    else:
        write = getattr(pyreadstat, f"write_{kind}")
        write(frame, tmp_path / f"d.{kind}", variable_value_labels=labels)
    y = [0, 1] if kind == "xpt" else ["well", "ill"]
    expected = {"x": [1.5, None], "t": ["a", "b"], "age": [40, 99], "y": y, "d": [2, -1]}
    assert read(None, f"d.{kind}") == expected
    assert kind == "xpt" or "'refused'" in read.notes


def archive(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        for name, text in members.items():
            file.writestr(name, text)
    return content.getvalue()


def test_an_archive_gives_the_table_that_holds_the_target(read):
    members = {"set/data.csv": column(1, 2), "codes.csv": "code,meaning\n1,one\n" * 9, ".x": "y"}
    assert read(archive(members), "d.zip")["c"] == [1, 2]
    assert "'set/data.csv'" in read.notes
    with pytest.raises(UserError, match=r"'set/data\.csv', 'more\.csv' could be"):
        read(archive(members | {"more.csv": column(3, 4)}), "d.zip")


def test_parquet_types(read):
    frame = pd.DataFrame(
        {
            "k": [0, 7],
            "price": [Decimal("1.234"), Decimal("20.000")],
            "wait": pd.to_timedelta([90, None], unit="s"),
            "clock": [datetime.time(0, 1), datetime.time(1, 0, 1)],
            "until": [datetime.date(9999, 12, 31), datetime.date(1970, 1, 2)],
            "y": np.array([-999.9, 1], dtype="float32"),
        }
    )
    for drop in (True, False):
        assert read(frame.set_index("k", drop=drop).to_parquet(), "d.pq", missing=["-999.9"]) == {
            "k": [0, 7],
            "price": [1.234, 20],
            "wait": [90, None],
            "clock": [60, 3601],
            "until": days("9999-12-31", "1970-01-02"),
            "y": [None, 1],
        }


@pytest.mark.parametrize("sheet", ["Sheet", "Notes"])
def test_a_stray_cell_far_out_takes_no_room(read, tmp_path, monkeypatch, sheet):
    book = openpyxl.Workbook()
    for row in (["x", "d", "y"], [1.5, datetime.date(1970, 1, 3), 0], [2, None, 1]):
        book.active.append(row)
    book.create_sheet("Notes")
    book[sheet]["XFD100000"] = "end"
    book.save(tmp_path / "d.xlsx")
    monkeypatch.delattr(workbooks, "CalamineWorkbook")  # it would ask for 50 GB
    found = read(None, "d.xlsx")
    assert found == {"x": [1.5, 2], "d": [2, None], "y": [0, 1]}


def test_a_test_file_may_spell_a_column_otherwise(read, tmp_path):
    (tmp_path / "t.csv").write_text("y;c\n1;2,5\n0;-\n")
    assert read("c,y\n1.234,0\n0.5,1\n", test_path="t.csv")["c"] == [1.234, 0.5, 2.5, None]
