"""What a column's name says. Numbers alone cannot tell a day from an age, or a card from a fee."""

import re
from functools import partial

_PEOPLE = "patient|subject|customer|client|user|member|person|account|participant"
_NUMBERED = "id|no|nr|nbr|num|number|key"
_POSTAL = "zip|zipcode|postcode|postal"
_QUANTITY = (
    r"[a-z]*(amount|amt|balance|price|income|salary|revenue|turnover|profit|betrag|preis)s?"
    r"|(cost|value|total|sum|fee|wage|sale|asset|debt|limit|principal|premium|exposure|budget"
    r"|spend|worth|usd|eur|gbp|population|area|volume|size|byte|count|quantity|qty|weight|height"
    r"|length|distance|duration|age|score|rate|percent|pct|charge|tenure|rank|rating|satisfaction)s?"
)
_TIME = (
    "(event|transaction|txn|order|survey|fiscal|calendar|unix)?"
    "(t|ts|dt|time|timestamp|timestep|date|day|week|month|quarter|year|yr|period|wave|step)"
    "(id|index|idx|no|nr|num|number)?"
)
_SPAN = "(time|days|weeks|months|years)"


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _ends_in(pattern: str, name: str) -> bool:
    """The last word says what a column holds: `loan_id`, but `account_balance`."""
    return any(re.fullmatch(pattern, word) for word in words(name)[-1:])


def _has_word(pattern: str, name: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words(name))


def _spells(pattern: str, name: str) -> bool:
    """With its words run together."""
    return bool(re.fullmatch(pattern, "".join(words(name))))


may_be_id = partial(
    _ends_in,
    rf"{_NUMBERED}|uuid|guid|index|unnamed|ref|reference|serial|mrn|ssn"
    rf"|({_PEOPLE}|acct|cust|card|policy|order|invoice|loan|claim|case|ref)({_NUMBERED})",
)
# Such a word alone may head the thing's number, or a count of such things.
is_numbered_thing = partial(
    _ends_in, rf"{_PEOPLE}|acct|card|phone|telephone|mobile|policy|order|invoice|contract|ticket"
)
is_time_unit = partial(_has_word, "(year|month|week|day|hour|minute|second)s?")
is_category = partial(
    _has_word,
    "type|category|class|grade|band|product|plan|model|brand|job|role|occupation|industry|sector"
    f"|diagnosis|diag|icd|drg|mcc|naics|region|city|town|{_POSTAL}",
)
# Or a card, a firm or a machine.
is_person = partial(
    _spells,
    rf"({_PEOPLE}|pat|pt|subj|respondent|individual|child|student|employee|cust|acct|card|cc"
    rf"|household|family|firm|device|machine)({_NUMBERED}|code|name)?|p?id|mrn",
)
is_follow_up = partial(
    _spells,
    rf"[a-z]{{0,3}}time|days|(fu|follow(up)?|surv(ival)?){_SPAN}?|(os|dfs|pfs|rfs|event|obs){_SPAN}"
    rf"|{_SPAN}(of)?(follow(up)?|to[a-z]+)|tte",
)


def is_code(name: str) -> bool:
    if _has_word(_POSTAL, name):
        return not _ends_in(_QUANTITY, name)
    return _ends_in("code|icd|drg|mcc|naics|fips", name) and not _has_word("lines|loc", name)


def is_id(name: str) -> bool:
    """Whole numbers under such a name are levels even where they repeat."""
    names_people = _spells(f"({_PEOPLE})({_NUMBERED})?", name)
    return _ends_in("id", name) or (len(words(name)) > 1 and names_people)


def is_quantity(name: str) -> bool:
    if may_be_id(name) or is_numbered_thing(name) or is_code(name):
        return False
    return _has_word(_QUANTITY, name)


def is_numbering(name: str) -> bool:
    """`fcode` and `schoolid` as well as `Client No`."""
    return _spells(f".*({_NUMBERED}|code)", name) and not is_time(name)


def is_time(name: str) -> bool:
    return _spells(_TIME, name) and not re.search(r"\d", name)


def is_birth(name: str) -> bool:
    return _has_word(".*(birth|born|built).*|dob|yob", name)


def is_row_numbers(name: str) -> bool:
    """R and pandas number the rows as they save them, however the table happened to be sorted."""
    return bool(re.fullmatch(r"row[\W_]?names|unnamed\W*\d+|column[\W_]?0", name, re.IGNORECASE))
