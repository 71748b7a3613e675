"""A test file's own way of writing numbers and dates outranks the training file's."""

import numpy as np
import pandas as pd
import pytest
from helpers import read

from skewbench.data.frames import read_rows
from skewbench.errors import UserError


def visits(seed, rows=120):
    rng = np.random.default_rng(seed)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(700, size=rows), "D")
    return pd.DataFrame(
        {
            "weight": rng.normal(80, 9, rows).round(2),
            "level": rng.uniform(1, 2, rows).round(3),
            "steps": rng.integers(500, 3000, rows),
            "seen": days,
            "y": np.arange(rows) % 5 == 0,
        }
    )


STYLES = {
    "English": {"date_format": "%m/%d/%Y"},
    "German": {"date_format": "%d/%m/%Y", "sep": ";", "decimal": ","},
}


def save(frame, path, style):
    mark = "." if style == "German" else ","
    steps = [f"{count:,}".replace(",", mark) for count in frame.steps]
    frame.assign(steps=steps).to_csv(path, index=False, **STYLES[style])


@pytest.mark.parametrize("training", STYLES)
@pytest.mark.parametrize("test", STYLES)
def test_each_file_is_read_in_its_own_style(tmp_path, training, test):
    save(visits(0), tmp_path / "a.csv", training)
    save(visits(1), tmp_path / "b.csv", test)
    found = read(tmp_path / "a.csv", target="y", test_path="b.csv")
    both = pd.concat([visits(0), visits(1)])
    both["seen"] = (both.seen - pd.Timestamp("1970-01-01")).dt.days
    np.testing.assert_allclose(found.X, both.drop(columns="y"))


def test_another_currency_or_unit_is_refused_by_name(tmp_path):
    frame = visits(0)[["steps", "weight", "y"]]
    frame = frame.assign(
        steps="$" + frame.steps.astype(str), weight=frame.weight.astype(str) + " kg"
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    layout = read(tmp_path / "a.csv", target="y").layout
    assert read_rows(frame.assign(steps="950"), layout)[0, 0] == 950
    with pytest.raises(UserError, match=r"'£950' is in another currency than the column's \$"):
        read_rows(frame.assign(steps="£950"), layout)
    with pytest.raises(UserError, match="'185 lb' has another unit than the column's 'kg'"):
        read_rows(frame.assign(weight="185 lb"), layout)


@pytest.mark.parametrize(("factor", "is_told"), [(1, False), (88.4, True)])
def test_a_column_in_other_units_is_named(tmp_path, factor, is_told):
    save(visits(0), tmp_path / "a.csv", "English")
    save(visits(1).assign(level=visits(1).level * factor), tmp_path / "b.csv", "English")
    notes = read(tmp_path / "a.csv", target="y", test_path="b.csv").card.notes
    told = [note.split(":")[1] for note in notes if "far outside" in note]
    assert told == [" Column 'level'"] * is_told
