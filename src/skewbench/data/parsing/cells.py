"""A column's cells as plain values: which are blank, and which spellings are one level."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd

from skewbench.arrays import Array

BLANKS = {"", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "<null>", "<na>", "\\n", "#n/a"}
BLANKS |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# Among words these can be real answers; among numbers and dates they cannot.
BLANKS_AMONG_NUMBERS = {"none", "missing", "unknown", "-", "--", "\u2013", "\u2014", "."}

_ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "1"), "yes")
_ANSWERS |= dict.fromkeys(("no", "n", "false", "f", "0"), "no")
_OPPOSITES = {"y": "n", "n": "y", "t": "f", "f": "t", "1": "0", "0": "1"}
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)")
_RESPELT_NUMBER = re.compile(r"[+-]?(\d+\.\d*(e[+-]\d+)?|\de[+-]\d+|\d+,0{1,2})|\+\d+", re.I)
_DOTTED = re.compile(r"\d+\.\d+")
_LETTERED = re.compile(r"[A-Za-z]+\d")
_GENOTYPE = re.compile(r"(([a-z])[/|]?\2 ?)+")


def is_blank(cell: str) -> bool:
    return cell.lower() in BLANKS or cell.lower() in BLANKS_AMONG_NUMBERS


def text_or_floats(column: pd.Series) -> pd.Series:
    """Any column as floats or, where floats would lose something, as text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object).infer_objects()
    kind = column.dtype.kind
    if kind == "m":
        return column.dt.total_seconds().astype(float)
    if kind == "f" or (kind in "iu" and not (column.abs() > 2**53).any()):
        return column.astype(float)
    if column.dtype == object:
        column = column.map(as_text, na_action="ignore")
    return column.astype("str").fillna("").str.strip()


def as_text(cell: object) -> str:
    if isinstance(cell, Decimal) and abs(float(cell)) < 2**53:
        cell = float(cell)
    if isinstance(cell, float):
        # An exponent keeps a true 1.234 from being read as a thousands point.
        return str(int(cell)) if cell.is_integer() else np.format_float_scientific(cell, trim="0")
    return str(cell).strip()


@dataclass(frozen=True)
class Distinct:
    """A column's distinct texts, so that each is read once."""

    texts: list[str]
    codes: Array  # each row's place in `texts`, or -1 where it is missing
    rows: pd.Index

    @classmethod
    def of(cls, cells: pd.Series, missing: Sequence[str], blanks: set[str] = BLANKS) -> "Distinct":
        if cells.dtype.kind == "f":
            codes, numbers = pd.factorize(without_sentinels(cells.to_numpy(), missing))
            return cls([spelling(number) for number in numbers.tolist()], codes, cells.index)
        codes, found = pd.factorize(cells.array)
        texts, listed = found.tolist(), set(map(_missing_key, missing))
        kept = [
            text.lower() not in blanks and not (listed and _missing_key(text) in listed)
            for text in texts
        ]
        places = np.append(np.where(kept, np.cumsum(kept, dtype=int) - 1, -1), -1)
        texts = [text for text, keep in zip(texts, kept, strict=True) if keep]
        return cls(texts, places[codes], cells.index)

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def share(self, chosen: Iterable[object]) -> float:
        """The share of the filled rows whose text is chosen."""
        counts = self.counts
        return float(counts[np.fromiter(map(bool, chosen), bool)].sum() / max(counts.sum(), 1))

    def spread(self, values: Sequence[float] | Array) -> Array:
        """From a value for each text to a value for each row."""
        return np.append(np.asarray(values, dtype=float), np.nan)[self.codes]

    def first(self, place: int) -> str:
        """Where a text first stands, for a message."""
        return f"row {self.rows[(self.codes == place).argmax()]}: {self.texts[place][:40]!r}"


def _missing_key(text: str) -> str:
    """`n.k.` is `n.k`, but the slip `2.5.` must not take every 2.5 with it."""
    key = spelling(text).casefold()
    return key.removesuffix(".") if key[-2:-1].isalpha() else key


def without_sentinels(numbers: Array, missing: Sequence[str]) -> Array:
    keys = [_missing_key(word).replace(",", ".") for word in missing]
    listed = [float(key) for key in keys if _NUMBER.fullmatch(key)]
    if not listed:
        return numbers
    # A file of 32-bit floats holds -999.9 as -999.9000244.
    with np.errstate(over="ignore"):
        rounded = np.array(listed, dtype=np.float32)
    return np.where(np.isin(numbers, [*listed, *rounded.tolist()]), np.nan, numbers)


def is_verbatim(cells: pd.Series) -> bool:
    """A table holds a column as categories only where the file spells its levels out."""
    return isinstance(cells.dtype, pd.CategoricalDtype)


def without_blanks(cells: pd.Series, missing: Sequence[str]) -> pd.Series:
    if cells.dtype.kind == "f":
        return cells.mask(np.isnan(without_sentinels(cells.to_numpy(), missing)))
    return cells.mask(Distinct.of(cells, missing, {""} if is_verbatim(cells) else BLANKS).codes < 0)


def spelling(value: object) -> str:
    """A category's text, tidied. 12.0 is 12, and 012 stays as it is."""
    text = unicodedata.normalize("NFKC", str(value)).replace("\x00", "").replace("\u2212", "-")
    text = " ".join(text.split())
    if _RESPELT_NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        return str(int(number)) if number.is_integer() else repr(number)
    return text


def _code_spelling(text: str) -> str:
    """As `spelling`, but 301.10 keeps its zero."""
    return text if _DOTTED.fullmatch(text) else spelling(text)


def typed_texts(levels: list[str]) -> Array:
    """Levels as booleans or whole numbers, where writing those gives the same texts."""
    if levels == ["False", "True"]:
        return np.array([False, True])
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", level) for level in levels):
        return np.array([int(level) for level in levels])
    return np.array(levels, dtype=object)


def level_key(value: object) -> str:
    return spelling(value).casefold().removesuffix(".")


def find_levels(found: Distinct, verbatim: bool) -> tuple[list[str], bool, int]:
    """The levels in order, whether case tells them apart, and how many spellings were merged."""
    texts = [spelling(text) for text in found.texts]
    if _zeros_matter(found.texts, texts):
        texts = [_code_spelling(text) for text in found.texts]
    keys = [text.casefold().removesuffix(".") for text in texts]
    case_matters = len(set(keys)) < len(set(texts)) and (verbatim or _case_matters(texts, keys))
    if case_matters:
        keys = texts
    elif not verbatim and _are_two_answers(set(keys)):
        keys = [_ANSWERS[key] for key in keys]
    votes: Counter[tuple[str, str]] = Counter()
    for key, text, count in zip(keys, texts, found.counts.tolist(), strict=True):
        votes[key, text] += count
    shown: dict[str, str] = {}
    for key, text in votes:
        if key not in shown or (-votes[key, text], text) < (-votes[key, shown[key]], shown[key]):
            shown[key] = text
    merged = len(votes) - len(shown)
    if all(map(_NUMBER.fullmatch, shown)):
        order = sorted(shown, key=lambda key: (float(key), key))
    else:
        # Where spellings were mixed, which of them was the most common must not decide the order.
        order = sorted(shown, key=None if merged else shown.__getitem__)
    return [shown[key] for key in order], case_matters, merged


def _are_two_answers(keys: set[str]) -> bool:
    """`yes`, `Y`, `no` and `FALSE` are. In `Y`, `N`, `T` and `0`, nothing says what `T` means."""
    if len(keys) <= 2 or {_ANSWERS.get(key) for key in keys} != {"yes", "no"}:
        return False
    initials = {key[0] for key in keys if len(key) > 1}
    return all(
        _OPPOSITES[key] in keys or key in initials or (key.isdigit() and initials)
        for key in keys & _OPPOSITES.keys()
    )


def _zeros_matter(written: list[str], tidied: list[str]) -> bool:
    """301.1 beside 301.10 is another code. 1.0 beside 1 is not, except among codes like V57."""
    if len(set(tidied)) == len(tidied):
        return False
    counts = Counter(map(spelling, set(map(_code_spelling, written))))
    clashes = [text for text, count in counts.items() if count > 1]
    has_letters = any(map(_LETTERED.match, tidied))
    return any(has_letters or "." in text for text in clashes)


def _case_matters(texts: list[str], keys: list[str]) -> bool:
    """`Yes` and `YES` are one answer typed twice. `AA`, `Aa` and `aa` are three genotypes."""
    spellings: dict[str, set[str]] = {}
    for key, text in zip(keys, texts, strict=True):
        spellings.setdefault(key, set()).add(text.removesuffix("."))
    clashes = {key: seen for key, seen in spellings.items() if len(seen) > 1}
    if not clashes or clashes.keys() & _ANSWERS.keys():
        return False
    if len(spellings) == 1 and len(keys[0]) <= 2:
        return True
    if all(map(_GENOTYPE.fullmatch, clashes)):
        return any(seen - {key, key.upper()} for key, seen in clashes.items())
    return any(_are_codes(key, seen) for key, seen in clashes.items() if " " not in key)


def _are_codes(key: str, spellings: set[str]) -> bool:
    """Nobody types one word as both `aB` and `Ab`, or as both `xYz` and `XyZ`."""
    mixed = spellings - {key, key.upper()}
    if len(key) > 2:
        mixed -= {key.title(), key.capitalize()}
    return len({text[1:] for text in mixed}) > 1


def level_codes(texts: list[str], levels: Sequence[str], case_matters: bool) -> list[int]:
    """Each text's place among the levels, or `len(levels)` if it is none of them."""
    codes = dict.fromkeys(texts, len(levels))
    unmatched = texts
    looser = (spelling,) if case_matters else (_code_key, level_key, _number_key, _answer_key)
    for key in (str, _code_spelling, *looser):
        places = {key(level): place for place, level in enumerate(levels)}
        if len(places) < len(levels) or (key is _answer_key and places.keys() - {"yes", "no"}):
            continue
        codes |= {text: places.get(key(text), len(levels)) for text in unmatched}
        unmatched = [text for text in unmatched if codes[text] == len(levels)]
        if not unmatched:
            break
    return [codes[text] for text in texts]


def _code_key(text: str) -> str:
    """Without the apostrophe by which a CSV file stops a formula."""
    return _code_spelling(text).casefold().removesuffix(".").removeprefix("'")


def _number_key(text: str) -> str:
    """Spreadsheets and pandas drop the zeros of 01234, and may change a decimal mark."""
    text = re.sub(r"^0+(?=\d+(\.\d+)?$)", "", text)
    return level_key(re.sub(r"^(-?\d+),(\d{1,2}|\d{4,})$", r"\1.\2", text))


def are_answers(texts: list[str]) -> bool:
    """Whether all are ways to say yes or no."""
    return all(map(_answer_key, texts))


def _answer_key(text: str) -> str:
    return _ANSWERS.get(level_key(text), "")
