"""An entry's `cite`: one BibTeX entry, read into plain text."""

import calendar
import re
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator

from skewbench import limits

_EXAMPLE = "@article{key, author = {Family, Given}, title = {A title}, year = {2024}}"
_KINDS = (
    *("article", "book", "booklet", "inbook", "incollection", "inproceedings", "conference"),
    *("manual", "mastersthesis", "phdthesis", "proceedings", "techreport", "unpublished"),
)
# Reference managers add others, such as an abstract or the path of a PDF.
_TEXT_FIELDS = (
    *("title", "journal", "booktitle", "howpublished", "school", "institution", "organization"),
    *("publisher", "address", "series", "edition", "chapter", "volume", "number", "pages"),
    *("version", "archiveprefix", "primaryclass", "note", "month", "year"),
)
_ADDRESS_FIELDS = ("doi", "url", "eprint")
# Exports write months without quotes, and not only as BibTeX's three letters.
_MONTHS = {name[:n]: name for name in calendar.month_name[1:] for n in (3, 4, None)}


@dataclass(frozen=True)
class Person:
    family: str
    suffix: str
    given: str


@dataclass(frozen=True)
class Citation:
    kind: str
    key: str
    people: dict[str, list[Person]]  # under "author" and "editor"
    texts: dict[str, str]  # by field, with no LaTeX left in them
    addresses: dict[str, str]


@cache
def read_citation(bibtex: str) -> Citation:
    """Raises a ValueError that says what is wrong."""
    entry = _only_entry(bibtex)
    fields = {name.lower(): value for name, value in entry.fields.items()}
    # biblatex has its own names for these two.
    fields.setdefault("year", fields.get("date", "")[:4])
    fields.setdefault("journal", fields.get("journaltitle", ""))
    texts = {name: text for name in _TEXT_FIELDS if (text := _plain(fields.get(name, "")))}
    people = {
        role: named
        for role in ("author", "editor")
        if (named := [each for each in map(_person, entry.persons.get(role, ())) if each.family])
    }
    for name, is_there in (("author", people), ("title", "title" in texts)):
        if not is_there:
            raise ValueError(f"the BibTeX entry has no {name}; add one, as in {_EXAMPLE}")
    addresses = {
        name: re.sub(r"\\url|[\\{}\s]", "", fields[name])
        for name in _ADDRESS_FIELDS
        if fields.get(name)
    }
    return Citation(
        entry.type if entry.type in _KINDS else "misc", entry.key, people, texts, addresses
    )


def _only_entry(bibtex: str) -> Any:
    # Imported here, as most studies cite nothing and every job loads its study.
    from pybtex.database import parse_string
    from pybtex.exceptions import PybtexError

    if len(bibtex) > limits.CITATION_CHARACTERS:
        raise ValueError(f"past the limit of {limits.CITATION_CHARACTERS:,} characters")
    try:
        entries = list(parse_string(bibtex, "bibtex", macros=_MONTHS).entries.values())
    except PybtexError as error:
        raise ValueError(
            f"not valid BibTeX: {error}. Check its braces and commas, as in {_EXAMPLE}"
        ) from None
    if len(entries) != 1:
        raise ValueError(f"give one whole BibTeX entry, not {len(entries)}, as in {_EXAMPLE}")
    return entries[0]


def _person(name: Any) -> Person:
    parts = (name.prelast_names + name.last_names, name.lineage_names, name.bibtex_first_names)
    return Person(*(_plain(" ".join(part)) for part in parts))


def _plain(latex: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    if r"\today" in latex:
        raise ValueError(r"\today would change the report from day to day; write the date")
    escaped = re.sub(r"\\href\{[^{}]*\}", "", latex)
    escaped = re.sub(
        r"\\url\{([^{}]*)\}|https?://\S+",
        lambda link: (link[1] or link[0]).replace("~", r"\textasciitilde{}"),
        escaped,
    )
    # Exports often leave these signs bare, where they are meant as text.
    escaped = re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", escaped)
    if len(re.findall(r"(?<!\\)\$", escaped)) % 2:
        escaped = re.sub(r"(?<!\\)\$", r"\\$", escaped)
    try:
        text = LatexNodes2Text().latex_to_text(escaped, tolerant_parsing=False)
    except Exception:  # it raises errors of any kind for a command that lacks its arguments
        raise ValueError(f"the LaTeX in {latex[:60]!r} cannot be read; write it as text") from None
    return " ".join(text.split())


def _checked(bibtex: str) -> str:
    read_citation(bibtex)
    return bibtex


BibTeX = Annotated[str, AfterValidator(_checked)]
