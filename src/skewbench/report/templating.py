"""The templates of each format. Each format escapes every value in its own way."""

import json
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from skewbench import HOME, __version__
from skewbench.report import escaping, packing, words
from skewbench.report.blocks import Block
from skewbench.report.context import Context

_ANGLED = {
    **{"block_start_string": "<%", "block_end_string": "%>"},
    **{"variable_start_string": "<<", "variable_end_string": ">>"},
    **{"comment_start_string": "<#", "comment_end_string": "#>"},
}
_FORMATS: dict[str, dict[str, Any]] = {
    "html": {"autoescape": True},
    "markdown": {"finalize": escaping.markdown},
    "latex": {"finalize": escaping.latex, **_ANGLED},
    "yaml": {"finalize": lambda value: json.dumps(value, ensure_ascii=False)},
}
_BLOCKS = {"html": "html/blocks.html", "markdown": "blocks.md", "latex": "latex/blocks.tex"}


class Templates:
    """In them, `render(blocks)` runs the macro that has the name of each block's class."""

    def __init__(self, format_name: str, report: Context, **shared: Any) -> None:
        self._format, study = format_name, report.results.study
        self._environment = made = Environment(
            loader=FileSystemLoader(HOME / "templates"),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            **_FORMATS[format_name],
        )
        made.filters |= {
            "bibtex": escaping.bibtex,
            "key": escaping.latex_key,
            "capital": words.capital,
            "listed": words.listed,
            "in_address": packing.in_address,
            "packed": packing.packed,
        }
        made.globals |= shared | {
            "report": report,
            "study": study,
            "title": study.title or study.name,
            "titles": report.results.titles,
            "version": __version__,
            "fingerprint": report.fingerprint,
            "caption": lambda figure: report.say.captions.caption(figure),
            "render": self._render,
        }

    def fill(self, name: str, **values: Any) -> str:
        return self._environment.get_template(name).render(values)

    def _render(self, blocks: Iterable[Block]) -> Markup:
        macros = self._environment.get_template(_BLOCKS[self._format]).module
        return Markup("".join(getattr(macros, type(block).__name__)(block) for block in blocks))
