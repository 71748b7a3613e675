"""What would inflate a score stops a study, and what only resembles that does not."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, read, read_frame
from leaky_tables import CLOCKS, KINDS, cards, people, plain, prepared, questions, timed
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from skewbench.data.leaks.quick_model import _auc_within_folds
from skewbench.data.leaks.tally import auc_alone, tally_sides
from skewbench.errors import UserError


def rng(seed=0):
    return np.random.default_rng(seed)


def kinds(found):
    return {column.column: column.kind for column in found.card.columns}


def everything_wrong():
    frame = cards(rng()).sort_values("y", kind="stable").reset_index(drop=True)
    when = np.where(frame.y, rng(1).beta(2, 1, len(frame)), rng(2).random(len(frame)))
    return frame.assign(e=CLOCKS["dates"](when), f=np.where(frame.y & (frame.b > 0), "yes", ""))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_judged_rightly_on_most_draws(kind):
    make, expected = KINDS[kind]
    first, second = (questions(make(rng(seed))) == expected for seed in range(2))
    assert (first and second) or ((first or second) and questions(make(rng(2))) == expected)


def test_one_message_names_every_column_and_its_keys():
    with pytest.raises(UserError) as stop:
        prepared(everything_wrong())
    for part in ("group: c", "drop: [d]", "time: e", "drop: [f]", "keep: [f]", "time: false"):
        assert part in str(stop.value)


@pytest.mark.parametrize(
    ("keys", "features"),
    [
        ({"group": "c", "time": "e", "drop": ["d", "f"]}, ""),
        ({"group": "d", "time": "e", "drop": ["c"], "keep": ["f"]}, "f"),
        ({"group": False, "time": False, "drop": ["f"]}, "cde"),
        ({"keep": list("cdef")}, "cdef"),
        ({"drop": list("cdef")}, ""),
    ],
)
def test_the_keys_settle_it(keys, features):
    found = prepared(everything_wrong(), **keys)
    assert found.card.feature_names == ["a", "b", "kind", "age", *features]


def test_a_second_key_is_asked_about_only_if_the_group_leaves_it_a_leak():
    assert questions(cards(rng()), group="c") == {}  # no tested card has been met
    frame = people(rng(), 100, 12, "coded").assign(d=rng(1).integers(400, size=1200))
    assert questions(frame, group="d") == {"c": "drop"}


def stated_scores(frame):
    with pytest.raises(UserError) as stop:
        prepared(frame)
    found = re.findall(r"ROC AUC of (\d\.\d+) .*?, and (\d\.\d+)", str(stop.value))
    assert len(found) == len(stop.value.findings)
    return [tuple(map(float, pair)) for pair in found]


def test_each_question_states_two_scores():
    assert all(leaky > safe for leaky, safe in stated_scores(everything_wrong()))


def test_the_two_scores_are_near_those_of_a_plain_script():
    frame = people(rng(), 100, 20, "coded")
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["c"]), ("passthrough", ["a"])
    )
    model = make_pipeline(columns, LogisticRegression())
    expected = [
        cross_val_score(model, frame, frame.y, groups=groups, cv=folds, scoring="roc_auc").mean()
        for folds, groups in ((KFold(4), None), (GroupKFold(4), frame.c))
    ]
    assert stated_scores(frame)[0] == pytest.approx(expected, abs=0.06)


def test_the_quick_score_and_its_error_are_the_auc_and_delongs():
    y = (rng().random(400) < 0.2) * 1
    risk = (rng(1).normal(size=400) + y).round(1)
    found = _auc_within_folds(y, [(np.arange(400), np.column_stack([-risk, risk]))])
    wins = np.sign(risk[y == 1, None] - risk[y == 0]) / 2 + 0.5
    variance = sum(wins.mean(axis=a).var() / wins.shape[1 - a] for a in (0, 1))
    assert found.auc == pytest.approx(roc_auc_score(y, risk))
    assert found.influence @ found.influence == pytest.approx(variance)


def test_a_column_that_adds_nothing_to_an_easy_problem_is_no_question():
    y = np.arange(300) < 50
    frame = pd.DataFrame(rng().normal(size=(300, 12)) + 2 * y[:, None]).add_prefix("m")
    assert questions(frame.assign(c=rng(1).normal(size=300) + 9 * y, y=y)) == {}


@pytest.mark.parametrize("name", ["Product code", "town", "Sector"])
def test_a_named_category_is_no_person(name):
    frame = people(rng(), 60, 10, "coded")
    assert questions(frame.rename(columns={"c": name})) == {}


@pytest.mark.parametrize("name", ["age", "Price"])
def test_a_quantity_is_no_time_even_in_a_file_sorted_by_it(name):
    assert questions(timed(rng(), "hours", "bursts").rename(columns={"c": name})) == {}


def test_people_are_found_with_a_time_or_a_test_file(tmp_path):
    frame = people(rng(), 40, 10, "counted").assign(t=range(400))
    assert questions(frame, time="t") == {"c": "group"}
    frame[300:].to_csv(tmp_path / "test.csv", index=False)
    with pytest.raises(UserError, match="group: c"):
        read_frame(tmp_path, frame[:300], target="y", test_path="test.csv")


def test_a_column_of_folds_is_no_question():
    assert questions(people(rng(), 5, 100, "coded"), split={"by": "c"}) == {}


def test_a_name_can_add_a_question():
    frame = plain(rng()).assign(c=rng(1).integers(70, size=1500))
    assert questions(frame) == {}
    for name in ("PatientID", "id"):
        assert questions(frame.rename(columns={"c": name})) == {name: "group"}


def test_a_name_can_show_the_time_in_a_shuffled_file():
    frame = timed(rng(), "hours", "drift", shuffled=True)
    assert questions(frame) == {}
    assert questions(frame.rename(columns={"c": "Time"})) == {"Time": "time"}


@pytest.mark.parametrize("name", ["time", "futime", "OS_MONTHS", "Follow-up days", "v7"])
@pytest.mark.parametrize("in_order", [False, True])
def test_a_follow_up_time_is_dropped_and_is_no_clock(name, in_order):
    event, censoring = rng(1).exponential(600, 600), rng(2).uniform(400, 700, 600)
    frame = plain(rng(), 600).assign(c=np.minimum(event, censoring).round(), y=event < censoring)
    frame = frame.sort_values("c") if in_order else frame
    assert questions(frame.rename(columns={"c": name})) == {name: "drop"}


def test_a_falling_rate_along_a_column_named_time_is_drift():
    frame = timed(rng(), "hours", "drift")
    assert questions(frame.assign(time=900 - frame.pop("c"))) == {"time": "time"}


def test_a_time_that_says_nothing_of_the_label_is_no_follow_up():
    assert questions(plain(rng()).assign(time=rng(1).exponential(900, 1500))) == {}


@pytest.mark.parametrize("name", ["rownames", "Unnamed: 0", "column_0"])
def test_saved_row_numbers_change_nothing(name):
    assert questions(timed(rng(), "counter", "drift").rename(columns={"c": name})) == {}


def test_a_counter_is_no_clock_in_a_file_sorted_by_person():
    frame = people(rng(), 200, 5, "coded", in_blocks=True)
    frame = frame.assign(share=frame.groupby("c").y.transform("mean")).sort_values(["share", "c"])
    assert questions(frame.drop(columns="share").assign(d=range(1000))) == {"c": "group"}


def test_months_without_a_leading_zero_are_tested_in_their_order():
    frame = timed(rng(), "Stata's months", "drift")
    (fold,) = prepared(frame, time="c").folds
    assert fold.train.max() < fold.test.min()


def test_time_with_group_tests_later_rows_of_other_people():
    frame = people(rng(), 40, 20, "coded").assign(t=range(800))
    for fold in prepared(frame, group="c", time="t", split={"folds": 4}).folds:
        assert frame.t[fold.train].max() < frame.t[fold.test].min()
        assert not set(frame.c[fold.train]) & set(frame.c[fold.test])


def test_a_counter_with_a_prefix_is_ordered_by_its_number():
    (fold,) = prepared(timed(rng(), "tickets", "drift"), time="c").folds
    assert sorted(fold.test) == list(range(1400, 2000))


def test_a_few_rows_without_a_time_are_left_out_and_many_are_refused():
    frame = timed(rng(), "dates", "drift")
    frame.loc[:19, "c"] = ""
    assert questions(frame) == {"c": "time"}
    found = prepared(frame, time="c")
    assert found.positions.tolist() == list(range(20, 2000))
    assert "Rows left out for having no time: 20." in found.card.notes
    frame.loc[:500, "c"] = ""
    with pytest.raises(UserError, match="is empty in row 1"):
        prepared(frame, time="c")


def test_a_long_unique_number_is_left_out_unless_kept():
    frame = plain(rng()).assign(
        c=rng(1).integers(7 * 10**8, 8 * 10**8, 1500), d=rng(2).lognormal(15, 1, 1500).round()
    )
    assert [kinds(prepared(frame))[name] for name in "cd"] == ["identifier", "numeric"]
    assert kinds(prepared(frame, keep=["c"]))["c"] == "numeric"


def test_a_kept_column_has_no_other_role():
    with pytest.raises(UserError, match="keep: 'a' has another role"):
        prepared(plain(rng()), keep=["a"], drop=["a"])


def test_a_sample_neither_hides_a_leak_nor_makes_one():
    rows, draw = 250_000, rng(3)
    who = draw.integers(50_000, size=rows)
    y = draw.random(rows) < np.where(draw.random(50_000) < 0.004, 0.5, 0.002)[who]
    frame = pd.DataFrame(
        {
            "a": draw.normal(size=rows),
            # Among equally many rows of each class, this one would look nearly pure.
            "strong": (draw.random(rows) < np.where(y, 0.4, 0.01)) * 1,
            "leak": y * (draw.random(rows) < 0.2) * 1,
            "who": who,
            "height": draw.normal(size=50_000)[who],
            "weight": draw.normal(size=50_000)[who],
            "y": y * 1,
        }
    )
    assert questions(frame) == {"leak": "drop", "who": "group"}


def test_many_columns_of_noise_raise_no_question():
    draw = rng()
    noise = np.hstack([draw.integers(40, size=(150, 300)), draw.random((150, 300)) < 0.03])
    assert questions(pd.DataFrame(noise).assign(y=np.arange(150) % 10 == 0)) == {}


def test_the_auc_of_a_column_is_scikit_learns():
    y = rng().random(500) < 0.2
    values = (rng(1).normal(size=500) + y).round(1)
    (tally,) = tally_sides(values, {"1": y})
    assert auc_alone(tally, ordered=True) == pytest.approx(roc_auc_score(y, values))


def test_the_example_raises_no_question():
    found = read(ROOT / "examples/claims/claims.csv", target="is_fraud", group="customer")
    assert found.card.feature_names == ["amount", "days_insured", "channel", "police_report"]
