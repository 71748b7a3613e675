"""What text in cells means: a blank, a number, a date or a category."""

import re
import unicodedata
import warnings
from collections import Counter

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.errors import UserError

BLANKS = {"", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "<null>", "<na>", "\\n", "#n/a"}
BLANKS |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# Among words these can be real answers; among numbers they cannot.
BLANKS_AMONG_NUMBERS = {"none", "missing", "unknown", "-", "--", "\u2013", "\u2014", "."}

_PLAIN = r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf|infinity))"
_WHOLE = r"-?(0|[1-9][0-9]{0,14})"
_GROUPED = {
    ".": r"[+-]?[1-9]\d{0,2}((,\d{2,3})*,\d{3}|([ '’]\d{3})+)(\.\d*)?",
    ",": r"[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?",
}
_COMMA = r"[+-]?\d*,\d+([eE][+-]?\d+)?"
_ONLY = {
    ".": r"[+-]?(\d*\.(\d{1,2}|\d{4,})|(0|\d{4,})\.\d+|[\d,]+,\d{3}\.\d+|\d+(,\d{3}){2,})",
    ",": r"[+-]?(\d*,(\d{1,2}|\d{4,})|(0|\d{4,}),\d+|[\d. ]+[. ]\d{3},\d+)",
}
_CURRENCY = r"[$€£¥₹]"
_DATE = (
    r"(\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](\d{2}|\d{4})"
    r"|\d{1,2}[ -][A-Za-z]{3,9}\.?[ -]\d{2,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4})([ T]\d.*)?"
)
_TRUTH = dict.fromkeys(("yes", "y", "true", "t", "1"), "yes") | dict.fromkeys(
    ("no", "n", "false", "f", "0"), "no"
)


def is_blank(cell: str) -> bool:
    return cell.lower() in BLANKS or cell.lower() in BLANKS_AMONG_NUMBERS


def looks_numeric(cell: str) -> bool:
    pattern = rf"[-+−(]?{_CURRENCY}? ?[-+]?[.,]?\d[\d.,'\s]*([eE][+-]?\d+)?[-)]? ?(%|{_CURRENCY})?"
    return bool(re.fullmatch(pattern, cell))


def plain_numbers(cells: pd.Series, decimal: str | None) -> pd.Series:
    """Most columns hold only numbers with one reading. As floats, they skip every later check."""
    pattern = _WHOLE if decimal == "," else rf"{_WHOLE}(\.\d+(e[+-]\d+)?)?"
    if cells.dtype.kind == "f" or not cells.str.fullmatch(pattern).all():
        return cells
    return cells.astype("float64[pyarrow]").astype(float)


def without_blanks(cells: pd.Series, missing: list[str]) -> pd.Series:
    if cells.dtype.kind == "f":
        if not missing:
            return cells
        return cells.mask(cells.isin(pd.to_numeric(pd.Series(missing), errors="coerce")))
    return cells.mask(cells.str.lower().isin(BLANKS | {word.lower() for word in missing}))


def decimal_marks(cells: pd.Series) -> set[str]:
    """The decimal marks that these cells prove to be in use."""
    if cells.dtype.kind == "f" or cells.iloc[:2000].str.fullmatch(_WHOLE).all():
        return set()
    text = _bare(cells.head(2000).dropna())
    if not text.str.fullmatch(r"[+-]?[\d.,' ]+").mean() > 0.5:
        return set()
    return {mark for mark, pattern in _ONLY.items() if text.str.fullmatch(pattern).any()}


def read_numbers(cells: pd.Series, decimal: str | None, where: str) -> tuple[pd.Series, pd.Series]:
    """The numbers, and the cells that are neither a number nor a blank."""
    if cells.dtype.kind == "f":
        return cells, cells.iloc[:0]
    text = cells.mask(cells.str.lower().isin(BLANKS_AMONG_NUMBERS))
    readable = text.str.fullmatch(_PLAIN)
    if decimal == "," or not (readable | text.isna()).all():
        text = _plain_spelling(_bare(text), decimal, where)
        readable = text.str.fullmatch(_PLAIN)
    numbers = text.where(readable).str.lstrip("+").astype("float64[pyarrow]").astype(float)
    return numbers, cells[~readable & text.notna()]


def _bare(text: pd.Series) -> pd.Series:
    """Without currency signs, a unit that all share, and accountants' ways to write minus."""
    text = text.str.normalize("NFKC").str.replace("\u2212", "-")
    text = text.str.replace(rf" ?{_CURRENCY} ?", "", regex=True)
    unit = re.fullmatch(
        r"[-+(]?[\d., ]*\d\)?( ?%| ?[^\W\d][^\d]{0,11})", next(iter(text.dropna()), "")
    )
    if unit and text.dropna().str.endswith(unit[1]).all():
        text = text.str.removesuffix(unit[1])
    text = text.str.replace(r"^\(([\d., ]+)\)$", r"-\1", regex=True)
    return text.str.replace(r"^([\d., ]+)-$", r"-\1", regex=True)


def _plain_spelling(text: pd.Series, decimal: str | None, where: str) -> pd.Series:
    either = text.str.fullmatch(_GROUPED["."]) & text.str.fullmatch(_COMMA)
    if decimal is None and text.str.fullmatch(_ONLY[","]).any():
        decimal = ","
    if decimal is None and either.any() and not text.str.fullmatch(_ONLY["."]).any():
        row = either.idxmax()
        raise UserError(
            f"{where}, row {row}: in {text[row]!r} the comma could mark decimals or thousands. "
            "Set decimal: ',' or decimal: '.'."
        )
    mark = decimal or "."
    grouped = text.str.fullmatch(_GROUPED[mark])
    text = text.mask(grouped, text.str.replace(rf"[^\d{mark}+-]", "", regex=True))
    if mark == ",":
        text = text.mask(text.str.fullmatch(_COMMA), text.str.replace(",", "."))
    return text


def read_dates(cells: pd.Series, day_first: bool | None, where: str) -> pd.Series | None:
    """Days since 1970, or None if the cells are not dates."""
    if cells.dtype.kind == "f":
        return None
    text = cells[~cells.str.lower().isin(BLANKS_AMONG_NUMBERS)].dropna()
    if not text.str.fullmatch(_DATE).mean() > 0.8:
        return None
    parts = text.str.extract(r"^(\d{1,2})([-/.])(\d{1,2})[-/.]").dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if len(parts) and day_first is None:
        day_first = bool((first > 12).any() or (parts[1] == ".").all())
        if not day_first and not (second > 12).any() and (first != second).any():
            row = (first != second).idxmax()
            raise UserError(
                f"{where}, row {row}: {text[row]!r} could be day first or month first. "
                "Set day_first: true or day_first: false."
            )
    mixed_up = parts.index[(second if day_first else first) > 12]
    with warnings.catch_warnings(action="ignore"):
        moments = pd.concat(
            pd.to_datetime(part, format="mixed", dayfirst=leads, utc=True, errors="coerce")
            for part, leads in (
                (text[parts.index], bool(day_first)),
                (text.drop(parts.index), False),
            )
        )
    if moments.isna().mean() > 0.5:
        return None
    for row in (*mixed_up, *moments.index[moments.isna()]):
        raise UserError(
            f"{where}, row {row}: {text[row]!r} does not read as a date like the others. "
            "Mend it, list it under missing, or set day_first."
        )
    days = (moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return days.reindex(cells.index)


def spelling(value: object) -> str:
    """A category's text, tidied. 12.0 is 12, and 012 stays as it is."""
    text = unicodedata.normalize("NFKC", str(value)).replace("\x00", "").replace("\u2212", "-")
    text = " ".join(text.split())
    if re.fullmatch(r"[+-]?\d+,0+", text):
        text = text.replace(",", ".")
    if re.fullmatch(r"[+-]?(\d+\.\d*(e[+-]\d+)?|\de[+-]\d+)|\+\d+", text, re.IGNORECASE):
        number = float(text)
        return str(int(number)) if number.is_integer() else repr(number)
    return text


def level_key(value: object) -> str:
    return spelling(value).casefold().removesuffix(".")


def read_levels(cells: pd.Series) -> tuple[Array, list[str], int]:
    """Codes in the sorted order of the levels, the levels, and how many spellings were merged."""
    codes, found = pd.factorize(cells)
    texts = [spelling(value) for value in found.tolist()]
    keys = [text.casefold().removesuffix(".") for text in texts]
    if len(set(keys)) > 2 and _TRUTH.keys() >= set(keys) and len({_TRUTH[k] for k in keys}) == 2:
        keys = [_TRUTH[key] for key in keys]
    votes: dict[str, Counter[str]] = {}
    for key, text, count in zip(keys, texts, np.bincount(codes[codes >= 0]), strict=True):
        votes.setdefault(key, Counter())[text] += count
    shown = {key: min(seen, key=lambda text: (-seen[text], text)) for key, seen in votes.items()}
    merged = len(set(texts)) - len(shown)
    if all(re.fullmatch(_PLAIN, key) for key in shown):
        order = sorted(shown, key=lambda key: (float(key), key))
    else:
        # Where spellings were mixed, which of them was the most common must not decide the order.
        order = sorted(shown, key=None if merged else shown.__getitem__)
    position = {key: index for index, key in enumerate(order)}
    recoded = np.array([*(position[key] for key in keys), np.nan])[codes]
    return recoded, [shown[key] for key in order], merged
