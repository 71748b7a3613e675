"""Columns that stand for a person, card or machine whose rows repeat.

No single sign tells such a key from an ordinary category. Three are weighed together: how the
values are written, whether other columns stay fixed within a value, and how far labels agree there.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.data.columns import Column
from skewbench.data.leaks.findings import Finding
from skewbench.data.leaks.forms import Form, form_of
from skewbench.data.leaks.repeats import Repeats
from skewbench.data.table import row_codes

_FALSE_ALARMS = 0.001
_MOST_ROWS = 200_000
_MOST_CANDIDATES = 40
_MOST_TRAITS_TRIED = 300
_SMALL_LEVEL = 12  # rows
# By whether the values look like codes: for small levels, for many levels, and for few.
_LEAST_AGREEMENT = {True: (0.15, 0.2, 0.25), False: (0.2, 0.3, 0.35)}
# A name can add a question, where the data show nothing. It never removes one.
_PERSON = re.compile(
    r"(patient|subject|customer|client|user|member|person|account|participant)"
    r"[\W_]*(id|no|nr|nbr|num|number|key)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Candidate:
    repeats: Repeats
    form: Form
    traits: list[Column]

    @property
    def column(self) -> Column:
        return self.repeats.column


def find_entities(suspects: list[Column], columns: list[Column], y: Array) -> list[Finding]:
    """The key to group by comes first, unless the study has one. Further keys are to be dropped."""
    candidates = _candidates(suspects, columns, y)
    keys = [c for c in candidates if _is_key(c, c.repeats, c.traits, len(suspects))]
    given = next((column for column in columns if column.kind == "group"), None)
    if given:
        main = Repeats(given, y, _whole_levels(given.values))
    elif keys:
        main = max(keys, key=lambda c: (min(c.form, Form.COUNTED), c.repeats.agreement)).repeats
    else:
        return []
    keys = [
        c for c in candidates if c.repeats is main or _is_further_key(c, main, y, len(suspects))
    ]
    group = None
    if not given:
        # Grouping by customer keeps each card on one side too.
        around = [key for key in keys if key.repeats is main or main.fixes(key.column)]
        group = min(around, key=lambda key: (key.repeats.levels, -key.form))
    return [
        Finding(key.column.name, "entity", "group" if key is group else "drop", _evidence(key))
        for key in sorted(keys, key=lambda key: key is not group)
    ]


def _candidates(suspects: list[Column], columns: list[Column], y: Array) -> list[Candidate]:
    found = []
    for column in suspects:
        repeats = Repeats(column, y, _whole_levels(column.values))
        if repeats.even_levels < 2.5 or len(repeats.rows) - repeats.levels < 10:
            continue
        form = form_of(column)
        if form is not None and (form != Form.MEASURED or _is_fingerprint(repeats)):
            found.append((repeats, form))
        # Trimmed as it grows, so that memory does not follow the number of columns.
        found.sort(key=lambda pair: (not _is_named(pair[0]), pair[1] < Form.CODE, pair[0].p_value))
        del found[_MOST_CANDIDATES:]
    others = [column for column in columns if column.kind != "time"][:_MOST_TRAITS_TRIED]
    return [Candidate(repeats, form, _traits(repeats, form, others)) for repeats, form in found]


def _traits(repeats: Repeats, form: Form, others: list[Column]) -> list[Column]:
    traits = [c for c in others if c is not repeats.column and repeats.has_trait(c)]
    # One measurement often narrows down another, as an area does a width.
    traits = [trait for trait in traits if form > Form.QUANTITY or repeats.fixes(trait)]
    return [trait for trait in traits if not _is_recoding(trait, repeats)]


def _is_recoding(other: Column, repeats: Repeats) -> bool:
    """Whether it is the same few levels again, as a scale is given in words and in numbers."""
    if repeats.levels > 10 or other.distinct != repeats.levels:
        return False
    return {form_of(other), form_of(repeats.column)} == {Form.WORD, Form.COUNTED}


def _is_fingerprint(repeats: Repeats) -> bool:
    """Where no column names the person, an exact height or a date of birth may stand in."""
    return repeats.even_levels >= 15 and repeats.agreement >= 0.4 and not repeats.follows_the_value


def _whole_levels(values: Array) -> Array:
    """A sample of a long column's rows. Where levels are many it takes whole ones."""
    if len(values) <= _MOST_ROWS:
        return np.arange(len(values))
    rng, share = np.random.default_rng(0), _MOST_ROWS / len(values)
    rows = np.flatnonzero(rng.random(len(values)) < share)
    if len(pd.unique(values[rows])) * share < 200:
        return rows
    return np.flatnonzero(pd.util.hash_array(values) < share * 2.0**64)


def _is_named(repeats: Repeats) -> bool:
    if repeats.column.name.lower() == "id":
        return True
    match = _PERSON.fullmatch(repeats.column.name)
    return bool(match and (match[2] or repeats.levels >= 20))


def _is_key(candidate: Candidate, repeats: Repeats, traits: list[Column], tried: int) -> bool:
    form = candidate.form
    signs = len(traits) + (repeats.p_value < 0.01)
    if form == Form.MEASURED:
        return repeats.p_value < _FALSE_ALARMS / tried and _is_fingerprint(repeats)
    if _is_named(candidate.repeats) or (form == Form.OPAQUE and signs):
        return True
    if signs >= 2 and (form >= Form.COUNTED or repeats.in_blocks) and _has_small_levels(repeats):
        return True
    if form >= Form.COUNTED and repeats.even_levels >= 7 and (len(traits) >= 3 or repeats.has_runs):
        return True
    # A category has a parent category; it takes a person to have an age and a height.
    measured = sum(trait.kind != "categorical" for trait in traits)
    if form >= Form.COUNTED and measured and repeats.even_levels >= (100 if measured == 1 else 15):
        return True
    if form == Form.WORD and measured >= 2 and _has_small_levels(repeats):
        return True
    labels_agree = repeats.p_value < 0.01 and repeats.agreement >= 0.03
    if len(traits) >= 2 and labels_agree and repeats.even_levels >= 3.5:
        return True
    return repeats.p_value < _FALSE_ALARMS / tried and _labels_tell(form, repeats, bool(traits))


def _has_small_levels(repeats: Repeats) -> bool:
    return repeats.even_levels >= 15 and len(repeats.rows) <= _SMALL_LEVEL * repeats.levels


def _labels_tell(form: Form, repeats: Repeats, has_trait: bool) -> bool:
    """Whether labels agree within a value more than ordinary categories of this form let them."""
    levels, agreement = repeats.even_levels, repeats.agreement
    if levels < 3.5:
        return False
    if has_trait or repeats.in_blocks:
        if levels < 7 and (agreement > 0.9 or (agreement >= 0.5 and not repeats.follows_the_value)):
            return True
    elif repeats.levels <= 15 and repeats.rare_levels_are_small:
        return False  # a status that gives the label away, which the check of outcomes finds
    if form in (Form.QUANTITY, Form.COUNTED) and repeats.follows_the_value:
        # Cases numbered before controls look like a trend.
        return form == Form.COUNTED and agreement > 0.9 and repeats.in_blocks
    if levels < 7 and form < Form.CODE:
        return form == Form.COUNTED and levels >= 0.9 * repeats.levels and agreement >= 0.4
    small, many, few = _LEAST_AGREEMENT[form >= Form.COUNTED]
    if _has_small_levels(repeats) or (has_trait and form >= Form.COUNTED):
        return agreement >= small
    return agreement >= (many if levels >= 20 else few)


def _is_further_key(candidate: Candidate, main: Repeats, y: Array, tried: int) -> bool:
    repeats, form = candidate.repeats, candidate.form
    if main.fixes(candidate.column):
        # Another name for the main key, or the owner of a few.
        if repeats.levels >= 0.95 * main.levels and form > Form.QUANTITY:
            return True
        # An age is counted from 1 too, but has nothing of its own, and no file is in its order.
        is_owner = form > Form.COUNTED or (
            form == Form.COUNTED and (candidate.traits or repeats.in_blocks or _is_named(repeats))
        )
        if is_owner and repeats.levels >= max(15, main.levels / 5):
            return True
    elif repeats.fixes(main.column):
        return form >= Form.COUNTED or _is_key(candidate, repeats, [], tried)
    # A trait repeats the labels of its person. So count each person once at each value.
    pairs = row_codes([main.column.values[repeats.rows], repeats.codes])
    once = repeats.rows[np.sort(np.unique(pairs, return_index=True)[1])]
    return _is_key(candidate, Repeats(candidate.column, y, once), [], tried)


def _evidence(key: Candidate) -> str:
    column, repeats = key.column, key.repeats
    rows = np.count_nonzero(~np.isnan(column.values))
    signs = [f"{column.distinct:,} values in {rows:,} rows"]
    if key.traits:
        signs.append(f"it goes with {', '.join(repr(trait.name) for trait in key.traits[:3])}")
    if repeats.p_value < 0.01:
        signs.append(f"labels agree within a value, with a correlation of {repeats.agreement:.2f}")
    elif repeats.has_runs:
        signs.append("rare labels come in runs within a value")
    return f"looks like a person, card or machine that repeats ({'; '.join(signs)})"
