"""Files as people save them give the same rows as a clean one, or a message that says why not."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import claims, read, read_frame

from skewbench import limits
from skewbench.errors import UserError

DATA = claims(90)
DATA.loc[[3, 40], "amount"] = np.nan


def csv(**options):
    return DATA.to_csv(index=False, **options)


def lines(change):
    return "\n".join(change(csv().splitlines())) + "\n"


def arff(kind):
    head = (
        f"@relation r\n@attribute amount {kind}\n@attribute age {kind}\n"
        "@attribute region {north, south, zürich}\n@attribute label {fraud, genuine}\n"
    )
    last = "@outputs label" if "[" in kind else "% note"
    return f"{head}{last}\n@data\n{csv(header=False, na_rep='?')}"


SAVED = {
    "tabs.tsv": csv(sep="\t"),
    "bars.txt": csv(sep="|"),
    "european.csv": csv(sep=";", decimal=","),
    "quoted_commas.csv": csv(decimal=","),
    "mark.csv": csv().encode("utf-8-sig"),
    "windows.csv": csv(lineterminator="\r\n").encode("cp1252"),
    "unicode.txt": csv(sep="\t").encode("utf-16"),
    "spaces.csv": csv().replace(",", " , "),
    "question.csv": csv(na_rep="?"),
    "na.csv": csv(na_rep="N/A"),
    "empty_rows.csv": lines(lambda rows: [*rows[:9], "", ",,,", *rows[9:], "", ",,,"]),
    "title.csv": "Claims of 2024\n\n" + csv(),
    "header_above.csv": "X1,X2,X3,Y\n" + csv(),
    "units_below.csv": lines(lambda rows: [rows[0], "EUR,years,,", *rows[1:]]),
    "totals.csv": csv() + "Total,3500,,\n",
    "sep.csv": "sep=;\n" + csv(sep=";"),
    "spellings.csv": csv().replace("fraud", " FRAUD", 2).replace("genuine", "Genuine", 5),
    "row_numbers.csv": DATA.to_csv(),
    "d.csv.gz": gzip.compress(csv().encode()),
    "d.tsv.bz2": bz2.compress(csv(sep="\t").encode()),
    "d.csv.xz": lzma.compress(csv().encode()),
    "d.arff": arff("numeric"),
    "keel.dat": arff("real [0.0, 99.0]"),
}


def assert_clean(found):
    assert found.card.labels == ["fraud", "genuine"]
    assert found.layout.minority == 0
    np.testing.assert_array_equal(found.y, DATA.label == "genuine")
    np.testing.assert_array_equal(found.X[:, :2], DATA[["amount", "age"]])
    np.testing.assert_array_equal(found.X[:, 2:].ravel(), DATA.region.astype("category").cat.codes)
    assert found.layout.categorical == [False, False, True]


@pytest.mark.parametrize("name", SAVED)
def test_text_files(tmp_path, name):
    content = SAVED[name]
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert_clean(read(tmp_path / name))


def test_no_header_parquet_and_zip(tmp_path):
    (tmp_path / "d.csv").write_text(csv(header=False), encoding="utf-8")
    assert_clean(read(tmp_path / "d.csv", target=3))
    DATA.to_parquet(tmp_path / "d.parquet")
    assert_clean(read(tmp_path / "d.parquet"))
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("d.csv", csv())
    assert_clean(read(tmp_path / "d.zip"))


def test_workbooks(tmp_path):
    path = tmp_path / "d.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"column": DATA.columns, "meaning": "text"}).to_excel(book, sheet_name="About")
        DATA.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "Claims of 2024"
    assert_clean(read(path))
    with pd.ExcelWriter(path, mode="a") as book:
        claims(80, 1).to_excel(book, sheet_name="Old", index=False)
    with pytest.raises(UserError, match="Set sheet"):
        read(path)
    assert_clean(read(path, sheet="Data"))


@pytest.mark.parametrize("style", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
def test_dates_and_booleans(tmp_path, style):
    days = pd.date_range("1970-01-11", periods=90)
    found = read_frame(tmp_path, DATA.assign(day=days.strftime(style), old=DATA.age > 40))
    assert found.X[:, 3].tolist() == list(range(10, 100))
    assert found.X[:, 4].tolist() == (DATA.age > 40).tolist()


def test_yes_is_one_label_however_it_is_typed(tmp_path):
    typed = np.where(
        DATA.label == "fraud", np.resize(["Yes", "yes", " YES", "Yes", "yes "], 90), "No"
    )
    found = read_frame(tmp_path, DATA.assign(label=typed), minority=True)
    assert (found.card.class_rows, found.layout.minority) == ([75, 15], 1)


def changed(column, value):
    return DATA.astype({column: object}).assign(
        **{column: lambda d: d[column].mask(d.index == 5, value)}
    )


@pytest.mark.parametrize(
    ("frame", "keys", "said"),
    [
        (DATA.assign(label="genuine"), {}, "only the class 'genuine'"),
        (DATA, {"target": "age"}, "looks continuous"),
        (DATA[DATA.label.ne("fraud") | (DATA.index < 7)], {}, "too few rows of the class 'fraud'"),
        (changed("age", "inf"), {}, "'age', row 7.*infinite"),
        (changed("age", "4O"), {}, "'age', row 7: '4O' is not a number.*missing"),
        (DATA, {"target": "lable"}, "no column 'lable'.*Did you mean 'label'"),
        (DATA, {"drop": ["agee"]}, "drop: there is no column"),
        (DATA, {"minority": "frod"}, "no label 'frod'"),
        (DATA.assign(day=np.resize(["01/02/2024", "03/04/2024"], 90)), {}, "day_first"),
        (DATA[["label"]].assign(a=np.resize(["1,200", "3,400"], 90)), {}, "Set decimal"),
        (DATA[:0], {}, "no data rows"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, frame, keys, said):
    with pytest.raises(UserError, match=rf"d\.csv.*{said}"):
        read_frame(tmp_path, frame, **keys)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("d.csv", b"", "empty"),
        ("d.csv", csv().encode()[:-20], "row 91"),
        ("d.csv.gz", SAVED["d.csv.gz"][:200], "cannot be read"),
        ("d.xlsx", b"not a workbook", "cannot be read"),
        ("d.parquet", b"not parquet", "cannot be read"),
    ],
    ids=range(5),
)
def test_damaged_files(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=said):
        read(tmp_path / name)


@pytest.mark.parametrize(("limit", "value"), [("FILE_BYTES", 1000), ("ENCODED_COLUMNS", 4)])
def test_limits(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    (tmp_path / "d.csv.gz").write_bytes(SAVED["d.csv.gz"])
    with pytest.raises(UserError, match="limit"):
        read(tmp_path / "d.csv.gz")


@pytest.mark.parametrize("cell", ["nor\0th", "north" + " " * 200_000], ids=["null", "very long"])
def test_an_odd_cell_does_not_stop_the_sniffer(tmp_path, cell):
    data = claims()
    clean = read_frame(tmp_path, data)
    data.loc[(data.region == "north").idxmax(), "region"] = cell
    assert (read_frame(tmp_path, data).X == clean.X).all()
