"""What a column's name says about its numbers."""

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
    r"|length|distance|duration|age|score|rate|percent|pct)s?"
)
_TIME_UNIT = re.compile("(year|month|week|day|hour|minute|second)s?")


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _ends_in(pattern: re.Pattern[str], name: str) -> bool:
    """The last word says what a column holds: `loan_id`, but `account_balance`."""
    return any(map(pattern.fullmatch, words(name)[-1:]))


def names_a_code(name: str) -> bool:
    parts = words(name)
    if _POSTAL & set(parts):
        return not _ends_in(_QUANTITY, name)
    return _ends_in(_CODE, name) and not {"lines", "loc"} & set(parts)


def names_an_id(name: str) -> bool:
    """Whole numbers under such a name are levels even where they repeat."""
    parts = words(name)
    names_people = re.fullmatch(f"({_PEOPLE})({_NUMBERED})?", "".join(parts))
    return parts[-1:] == ["id"] or (len(parts) > 1 and bool(names_people))


def may_name_an_id(name: str) -> bool:
    return _ends_in(_IDENTIFIER, name)


def names_a_numbered_thing(name: str) -> bool:
    return _ends_in(_NUMBERED_THING, name)


def names_a_quantity(name: str) -> bool:
    if may_name_an_id(name) or names_a_numbered_thing(name) or names_a_code(name):
        return False
    return any(map(_QUANTITY.fullmatch, words(name)))


def names_a_time_unit(name: str) -> bool:
    return any(map(_TIME_UNIT.fullmatch, words(name)))
