"""Made-up tables, each with one kind of leak or with something that only resembles one.

Column names are neutral, so that only the data can tell. benchmarks/leaks.py has real tables.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from skewbench.data.leaks.findings import UndecidedColumnsError
from skewbench.data.parsing.table import from_frame
from skewbench.data.prepare import prepare_table
from skewbench.study.load import check_study


def prepared(frame, **keys):
    entry = {"name": "d", "path": "d.csv", "target": "y"} | keys
    spec = check_study({"name": "s", "datasets": [entry]}, "s").datasets[0]
    return prepare_table(from_frame(frame, "d.csv"), "y", len(frame), spec)


def questions(frame, **keys):
    """Each undecided column, with the key that is its safe choice."""
    try:
        prepared(frame, **keys)
    except UndecidedColumnsError as stop:
        return {finding.column: finding.key for finding in stop.findings}
    return {}


def plain(rng, rows=1500, effect=0.0):
    a, b = rng.normal(size=(2, rows)).round(3)
    y = rng.random(rows) < expit(a - 2.4 + effect)
    kind = rng.choice(["red", "green", "blue"], rows)
    age = rng.integers(18, 80, rows)
    return pd.DataFrame({"a": a, "b": b, "kind": kind, "age": age, "y": y.astype(int)})


def with_column(make, rows=1500):
    def table(rng):
        frame = plain(rng, rows)
        y = frame.y.to_numpy() == 1
        return frame.assign(c=make(rng, y, y & (rng.random(rows) < 0.3), rows))

    return table


def causes(rng):
    frame = plain(rng, 400)
    rare = np.flatnonzero(frame.y)
    return frame.assign(**{c: frame.index.isin(rare[n::4]) * 1 for n, c in enumerate("cdef")})


def three_classes(rng, leak):
    frame = plain(rng)
    frame["y"] = np.where(frame.y, 1, np.where(frame.b + rng.normal(size=1500) > 2.3, 2, 0))
    marked = (frame.y == leak) & (rng.random(1500) < 0.6)
    return frame.assign(c=np.where(marked, rng.random(1500), np.nan)) if leak else frame


SPELLINGS = {
    "counted": lambda rng, count: np.arange(1, count + 1),
    "coded": lambda rng, count: np.array([f"M{n:02}" for n in range(count)]),
    "long": lambda rng, count: rng.integers(10**8, 10**9, count),
    "hashed": lambda rng, count: np.array([rng.bytes(8).hex() for _ in range(count)]),
    "words": lambda rng, count: np.array(
        ["".join(rng.choice(list("abcdefgh"), 7)) for _ in range(count)]
    ),
}


def people(rng, count, each, spelling, traits=False, in_blocks=False):
    who = rng.integers(count, size=count * each)
    who = np.sort(who) if in_blocks else who
    prone = rng.permutation(count) < max(2, count // 5)
    effect = rng.normal(0, 1.3, count) if traits else np.where(prone, 4.2, -1)
    frame = plain(rng, len(who), effect[who]).assign(c=SPELLINGS[spelling](rng, count)[who])
    if traits:
        frame["age"] = rng.integers(18, 80, count)[who]
        frame["height"] = rng.normal(170, 9, count).round(1)[who]
    return frame


def cards(rng):
    owner = rng.integers(200, size=350)
    card = rng.integers(350, size=3000)
    frame = plain(rng, 3000, rng.normal(0, 1.5, 350)[card])
    return frame.assign(c=SPELLINGS["coded"](rng, 200)[owner[card]], d=4 * 10**15 + card * 7919)


def cases_first(rng):
    who = np.repeat(np.arange(1, 61), 5)
    return plain(rng, 300).assign(c=who, y=(who <= 12) * 1)


def both_eyes(rng):
    who = np.repeat(np.arange(200), 2)
    frame = plain(rng, 400, rng.normal(1, 3, 200)[who])
    return frame.assign(c=who * 7 + 5, age=rng.integers(1, 50, 200)[who])


def respelt(rng, spell):
    frame = people(rng, 80, 6, "counted").assign(c=lambda frame: spell(rng, 81)[frame.c])
    return frame.assign(y=frame.groupby("c").y.transform("first"))


def birthdays(rng, count):
    days = pd.to_timedelta(rng.integers(18_000, size=count), "D")
    return (pd.Timestamp("1940-01-01") + days).strftime("%F")


def graded_outcome(rng):
    grade = rng.integers(1, 7, 300)
    words = np.array(["", "1 dead", "2 worse", "3 poor", "4 same", "5 better", "6 well"])
    return plain(rng, 300).assign(c=grade, d=words[grade], y=(grade < 3) * 1)


def pure_top_of_scale(rng):
    frame = plain(rng, 700, 1.5)
    sick = rng.choice(10, 700, p=[0.05, 0.05, 0.1, 0.1, 0.1, 0.1, 0.08, 0.08, 0.02, 0.32])
    return frame.assign(c=1 + np.where(frame.y, sick, rng.poisson(0.8, 700)))


def category(rng, count, spelling, spread=1.0):
    level = rng.integers(count, size=3000)
    frame = plain(rng, 3000, rng.normal(0, spread, count)[level])
    return frame.assign(c=SPELLINGS[spelling](rng, count)[level])


def category_with_parent(rng):
    frame = category(rng, 60, "words")
    return frame.assign(d=frame.c.str[0])


def age_with_bands(rng):
    age = rng.integers(18, 80, 1500)
    frame = plain(rng, 1500, (age - 60) / 5)
    return frame.assign(age=age, born=2020 - age, band=[f"{n}0-{n}9" for n in age // 10])


CLOCKS = {
    "dates": lambda t: (pd.Timestamp("2023-01-01") + pd.to_timedelta(t * 700, "D")).strftime("%F"),
    "seconds": lambda t: (1.7e9 + t * 3e7).round(),
    "hours": lambda t: (t * 900).round(2),
    "counter": lambda t: np.arange(len(t)),
    "tickets": lambda t: [f"T{n}" for n in range(len(t))],
    "quarters": lambda t: [f"{2018 + n // 4}Q{n % 4 + 1}" for n in (t * 24).astype(int)],
    "Stata's months": lambda t: [f"{2022 + n // 12}m{n % 12 + 1}" for n in (t * 24).astype(int)],
    "serial days": lambda t: (44_197 + t * 700).round(3),
    "stamps": lambda t: pd.to_datetime(1.7e9 + t * 3e7, unit="s").strftime("%Y%m%d%H%M%S"),
    "log lines": lambda t: pd.to_datetime(1.7e9 + t * 3e7, unit="s").strftime("%a %b %d %T UTC %Y"),
    "months": lambda t: [f"{2022 + n // 12}-{n % 12 + 1:02}" for n in (t * 24).astype(int)],
}


def timed(rng, clock, change, shuffled=False):
    t = np.sort(rng.random(2000))
    if change == "bursts":
        starts = (np.arange(6) + 0.7 * rng.random(6)) / 6
        near = ((t[:, None] > starts) & (t[:, None] < starts + 0.02)).any(axis=1)
        frame = plain(rng, 2000, np.where(near, 2.5, -1))
    else:
        frame = plain(rng, 2000, 2 * (t - 0.5) * (change == "drift"))
    if change == "meaning":
        frame["a"] *= np.where(t < 0.5, 1, -1)
    frame["c"] = CLOCKS[clock](t)
    return frame.sample(frac=1, random_state=rng) if shuffled else frame


def visits_in_runs(rng):
    frame = people(rng, 100, 8, "coded", in_blocks=True)
    return frame.assign(d=CLOCKS["dates"](np.linspace(0, 1, 800)))


def sorted_by(rng, column):
    frame = plain(rng)
    frame.loc[(frame.kind == "red") & (rng.random(1500) < 0.2), "y"] = 1
    return frame.sort_values(column).assign(c=range(1500))


def births(rng):
    days = rng.integers(22_000, size=1500)
    born = pd.Timestamp("1940-01-01") + pd.to_timedelta(days, "D")
    return plain(rng, 1500, 1 - days / 9000).assign(c=born.strftime("%F"))


def jagged_count(rng):
    count = rng.geometric(0.04, 3000)
    return plain(rng, 3000, rng.normal(0, 2, count.max() + 1)[count]).assign(c=count)


def repeated_amounts(rng):
    level = rng.integers(300, size=1500)
    frame = plain(rng, 1500, rng.normal(0, 2, 300)[level])
    return frame.assign(c=rng.lognormal(4, 1, 300).round(2)[level])


def bumpy_fee(rng):
    fee = rng.uniform(20, 120, 2000).round(2)
    return plain(rng, 2000, 2 * np.sin(fee / 4)).assign(c=fee)


def shuffled_ids(rng):
    number = rng.integers(7 * 10**8, 8 * 10**8, 2000)
    return plain(rng, 2000, 1.5 * (number < 7.3e8)).assign(c=number)


def sorted_by_age(rng):
    age = np.sort(rng.integers(18, 80, 1500))
    return plain(rng, 1500, (age - 60) / 10).drop(columns="age").assign(c=age)


def low_share(rng, top):
    share = rng.beta(1.2, 1.2, 1500)
    return plain(rng, 1500, 3.5 - 9 * share).assign(c=(top * share).round(3))


def finer_class(rng):
    kind = rng.choice(5, 1000, p=[0.3, 0.3, 0.25, 0.1, 0.05])
    frame = plain(rng, 1000).assign(y=((kind > 2) ^ (rng.random(1000) < 0.005)) * 1, c=kind + 1)
    return frame.assign(**{name: (kind == n) * 1 for n, name in enumerate("defgh")})


def follow_up(rng):
    """The label is an early death; `d` is a death at any time."""
    death, last_seen = rng.lognormal(5.5, 2, 1500), rng.uniform(400, 2000, 1500)
    frame = plain(rng).assign(c=np.minimum(death, last_seen).round(), d=(death < last_seen) * 1)
    return frame.assign(y=(death < rng.uniform(5, 80, 1500)) * 1)


def oversampled(rng):
    frame = timed(rng, "dates", "none").assign(d=rng.integers(10_000, size=2000))
    return pd.concat([frame, *[frame[frame.y == 1]] * 4])


OUTCOMES = {
    "whole class": lambda rng, y, part, n: y * 9 + rng.normal(size=n),
    "flag for a part": lambda rng, y, part, n: part * 1,
    "flag with strays": lambda rng, y, part, n: (rng.random(n) < np.where(y, 0.7, 0.004)) * 1,
    "level for a part": lambda rng, y, part, n: np.where(part, "x", rng.choice(list("pqr"), n)),
    "status": lambda rng, y, part, n: np.where(
        y, rng.choice(list("abcd"), n), rng.choice(list("efghij"), n)
    ),
    "amount for a part": lambda rng, y, part, n: part * rng.lognormal(5, 1, n),
    "filled in": lambda rng, y, part, n: np.where(part, rng.normal(size=n), np.nan),
    "blank": lambda rng, y, part, n: np.where(part, np.nan, rng.normal(size=n)),
    "filled in for others": lambda rng, y, part, n: np.where(
        ~y & (rng.random(n) < 0.6), rng.normal(size=n), np.nan
    ),
    "sentinel": lambda rng, y, part, n: np.where(part, -1, rng.lognormal(3, 1, n)),
    "near zero": lambda rng, y, part, n: np.where(
        y | (rng.random(n) < 0.025), rng.random(n), rng.lognormal(7, 1, n)
    ),
    "near zero for a part": lambda rng, y, part, n: np.where(
        part, rng.normal(0, 0.01, n), rng.gamma(3, 30, n)
    ),
    "zero, with strays": lambda rng, y, part, n: np.where(
        y | (rng.random(n) < 0.04), 0, rng.lognormal(3, 1, n)
    ),
    "hours, none in the class": lambda rng, y, part, n: ~y * rng.integers(1, 300, n) * 8,
    "past a limit": lambda rng, y, part, n: np.where(
        part, rng.integers(90, 200, n), rng.integers(60, size=n)
    ),
}
PREDICTORS = {
    "normal, AUC 0.96": lambda rng, y, part, n: 2.5 * y + rng.normal(size=n),
    "normal, AUC 0.976": lambda rng, y, part, n: 2.8 * y + rng.normal(size=n),
    "lognormal, low": lambda rng, y, part, n: rng.lognormal(-2.5 * y),
    "lognormal, high": lambda rng, y, part, n: rng.lognormal(2.5 * y),
    "count": lambda rng, y, part, n: rng.poisson(1 + 4 * y),
    "scale of five": lambda rng, y, part, n: (2 + 2 * y + rng.normal(size=n)).round().clip(1, 5),
    "scale of ten": lambda rng, y, part, n: (3 + 4 * y + rng.normal(0, 2, n)).round().clip(1, 10),
    "test result": lambda rng, y, part, n: (rng.random(n) < np.where(y, 0.85, 0.05)) * 1,
    "often blank": lambda rng, y, part, n: np.where(rng.random(n) < 0.2 + 0.5 * y, np.nan, 1.5),
    "postal code": lambda rng, y, part, n: rng.choice(rng.integers(90_000, 96_000, 300), n),
}
DROP, GROUP, TIME = {"c": "drop"}, {"c": "group"}, {"c": "time"}

# Each kind's name, a function from a generator to its table, and the right questions.
KINDS = {
    **{f"outcome: {name}": (with_column(make), DROP) for name, make in OUTCOMES.items()},
    "outcome: a grade in words and numbers": (graded_outcome, dict.fromkeys("cd", "drop")),
    "outcome: a finer class, and its flags": (finer_class, dict.fromkeys("cdefgh", "drop")),
    "outcome: a follow-up time, and how it ended": (follow_up, dict.fromkeys("cd", "drop")),
    "outcome: four causes": (causes, dict.fromkeys("cdef", "drop")),
    **{f"outcome: class {n} of three": (partial(three_classes, leak=n), DROP) for n in (1, 2)},
    **{
        f"entity: {count} {spelling}{', traits' if traits else ''}": (
            partial(people, count=count, each=each, spelling=spelling, traits=traits),
            GROUP,
        )
        for count, each in ((10, 60), (60, 10), (500, 4))
        for spelling in SPELLINGS
        for traits in (False, True)
        if count > 10 or (spelling != "words" and not traits)  # else they pass for categories
    },
    "entity: 5 coded": (partial(people, count=5, each=100, spelling="coded"), GROUP),
    "entity: card within customer": (cards, {"c": "group", "d": "drop"}),
    "entity: two rows each, and an age from 1": (both_eyes, GROUP),
    "entity: only a date of birth": (partial(respelt, spell=birthdays), GROUP),
    "entity: cases first": (cases_first, GROUP),
    "entity: visits in runs": (visits_in_runs, GROUP),
    **{
        f"time: {change} along {clock}": (partial(timed, clock=clock, change=change), TIME)
        for clock in ("dates", "hours", "counter")
        for change in ("drift", "bursts", "meaning")
        if clock != "counter" or change == "bursts"  # row numbers need a large gap
    },
    **{
        f"time: bursts along shuffled {clock}": (
            partial(timed, clock=clock, change="bursts", shuffled=True),
            TIME,
        )
        for clock in CLOCKS
        if clock not in ("hours", "counter", "tickets")  # shuffled, these are plain numbers
    },
    **{f"none: {name}": (with_column(make), {}) for name, make in PREDICTORS.items()},
    **{
        f"none: {count} {spelling} categories": (
            partial(category, count=count, spelling=spelling),
            {},
        )
        for count in (5, 12, 50, 400)
        for spelling in ("words", "coded", "counted")
    },
    **{f"none: steady {c}": (partial(timed, clock=c, change="none"), {}) for c in list(CLOCKS)[:4]},
    **{f"none: sorted by {c}": (partial(sorted_by, column=c), {}) for c in ("y", "a", "kind")},
    "none: the pure top of a scale": (pure_top_of_scale, {}),
    "none: three classes": (partial(three_classes, leak=0), {}),
    "none: category with a parent": (category_with_parent, {}),
    "none: age with bands": (age_with_bands, {}),
    "none: categories sorted by label": (
        lambda rng: category(rng, 50, "coded").sort_values("y"),
        {},
    ),
    "none: a few products with very strong effects": (
        partial(category, count=15, spelling="words", spread=2.5),
        {},
    ),
    "none: a count with jagged effects": (jagged_count, {}),
    "none: an amount that repeats": (repeated_amounts, {}),
    "none: a fee that the risk rises and falls with": (bumpy_fee, {}),
    "none: a shuffled client number": (shuffled_ids, {}),
    "none: sorted by age": (sorted_by_age, {}),
    **{f"none: a score of 0 to {top}": (partial(low_share, top=top), {}) for top in (1, 100)},
    "none: births": (births, {}),
    "none: oversampled": (oversampled, {}),
}
