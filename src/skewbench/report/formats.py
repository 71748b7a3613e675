"""A template environment for each format. Each escapes every value in its own way."""

import json
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skewbench import HOME
from skewbench.report import escaping, packing, words
from skewbench.tables.titles import entry_title

_ANGLED = {
    f"{kind}_{side}_string": mark
    for kind, marks in (
        ("block", ("<%", "%>")),
        ("variable", ("<<", ">>")),
        ("comment", ("<#", "#>")),
    )
    for side, mark in zip(("start", "end"), marks, strict=True)
}
_FORMATS: dict[str, dict[str, Any]] = {
    "html": {"autoescape": True},
    "markdown": {"finalize": escaping.markdown},
    "latex": {"finalize": escaping.latex, **_ANGLED},
    "yaml": {"finalize": lambda value: json.dumps(value, ensure_ascii=False)},
}


def environment(name: str) -> Environment:
    made = Environment(
        loader=FileSystemLoader(HOME / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **_FORMATS[name],
    )
    made.filters |= {
        "bibtex": escaping.bibtex,
        "key": escaping.latex_key,
        "capital": words.capital,
        "amount": words.amount,
        "listed": words.listed,
        "entry_title": entry_title,
        "in_address": packing.in_address,
        "packed": packing.packed,
    }
    return made
