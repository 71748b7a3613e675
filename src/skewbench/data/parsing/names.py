"""What a column's name says. Numbers alone cannot tell a day from an age, or a card from a fee."""

import re

_PEOPLE = "patient|subject|customer|client|user|member|person|account|participant"
_NUMBERED = "id|no|nr|nbr|num|number|key"
_POSTAL = {"zip", "zipcode", "postcode", "postal"}
_CODE = re.compile("code|icd|drg|mcc|naics|fips")
_IDENTIFIER = re.compile(
    rf"{_NUMBERED}|uuid|guid|index|unnamed|ref|reference|serial|mrn|ssn"
    rf"|({_PEOPLE}|acct|cust|card|policy|order|invoice|loan|claim|case|ref)({_NUMBERED})"
)
# Such a word alone may head the thing's number, or a count of such things.
_NUMBERED_THING = re.compile(
    rf"{_PEOPLE}|acct|card|phone|telephone|mobile|policy|order|invoice|contract|ticket"
)
_QUANTITY = re.compile(
    r"[a-z]*(amount|amt|balance|price|income|salary|revenue|turnover|profit|betrag|preis)s?"
    r"|(cost|value|total|sum|fee|wage|sale|asset|debt|limit|principal|premium|exposure|budget"
    r"|spend|worth|usd|eur|gbp|population|area|volume|size|byte|count|quantity|qty|weight|height"
    r"|length|distance|duration|age|score|rate|percent|pct|charge|tenure|rank|rating|satisfaction)s?"
)
_TIME_UNIT = re.compile("(year|month|week|day|hour|minute|second)s?")
_REPEATING_THING = re.compile(
    rf"({_PEOPLE}|pat|pt|subj|respondent|individual|child|student|employee|cust|acct|card|cc"
    rf"|household|family|firm|device|machine)({_NUMBERED}|code|name)?|p?id|mrn"
)
_CATEGORY = re.compile(
    "type|category|class|grade|band|product|plan|model|brand|job|role|occupation|industry|sector"
    "|diagnosis|diag|icd|drg|mcc|naics|region|city|town"
)
_TIME = re.compile(
    "(event|transaction|txn|order|survey|fiscal|calendar|unix)?"
    "(t|ts|dt|time|timestamp|timestep|date|day|week|month|quarter|year|yr|period|wave|step)"
    "(id|index|idx|no|nr|num|number)?"
)
_SPAN = "(time|days|weeks|months|years)"
_FOLLOW_UP = re.compile(
    rf"[a-z]{{0,3}}time|days|(fu|follow(up)?|surv(ival)?){_SPAN}?|(os|dfs|pfs|rfs|event|obs){_SPAN}"
    rf"|{_SPAN}(of)?(follow(up)?|to[a-z]+)|tte"
)
_BIRTH = re.compile(r"birth|born|\bdob\b|\byob\b|built")
# R and pandas number the rows as they save them, however the table happened to be sorted.
_ROW_NUMBERS = re.compile(r"row[\W_]?names|unnamed\W*\d+|column[\W_]?0", re.IGNORECASE)


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _ends_in(pattern: re.Pattern[str], name: str) -> bool:
    """The last word says what a column holds: `loan_id`, but `account_balance`."""
    return any(map(pattern.fullmatch, words(name)[-1:]))


def is_code(name: str) -> bool:
    parts = words(name)
    if _POSTAL & set(parts):
        return not _ends_in(_QUANTITY, name)
    return _ends_in(_CODE, name) and not {"lines", "loc"} & set(parts)


def is_id(name: str) -> bool:
    """Whole numbers under such a name are levels even where they repeat."""
    parts = words(name)
    names_people = re.fullmatch(f"({_PEOPLE})({_NUMBERED})?", "".join(parts))
    return parts[-1:] == ["id"] or (len(parts) > 1 and bool(names_people))


def may_be_id(name: str) -> bool:
    return _ends_in(_IDENTIFIER, name)


def is_numbered_thing(name: str) -> bool:
    return _ends_in(_NUMBERED_THING, name)


def is_quantity(name: str) -> bool:
    if may_be_id(name) or is_numbered_thing(name) or is_code(name):
        return False
    return any(map(_QUANTITY.fullmatch, words(name)))


def is_time_unit(name: str) -> bool:
    return any(map(_TIME_UNIT.fullmatch, words(name)))


def is_numbering(name: str) -> bool:
    """`fcode` and `schoolid` as well as `Client No`."""
    return bool(re.search(f"({_NUMBERED}|code)$", "".join(words(name)))) and not is_time(name)


def is_person(name: str) -> bool:
    """Or a card, a firm or a machine."""
    return bool(_REPEATING_THING.fullmatch("".join(words(name))))


def is_category(name: str) -> bool:
    return any(word in _POSTAL or _CATEGORY.fullmatch(word) for word in words(name))


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch("".join(words(name)))) and not re.search(r"\d", name)


def is_follow_up(name: str) -> bool:
    return bool(_FOLLOW_UP.fullmatch("".join(words(name))))


def is_birth(name: str) -> bool:
    return bool(_BIRTH.search(" ".join(words(name))))


def is_row_numbers(name: str) -> bool:
    return bool(_ROW_NUMBERS.fullmatch(name))
