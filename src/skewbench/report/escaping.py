"""Users' text as plain text in each format. The templates pass every value through one of these."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from skewbench.files import slug

_GREEK = "αβγδεζηθκλμνξπρστφχψωΓΔΘΛΞΠΣΦΨΩ"
_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
LATEX_SIGNS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "▲": r"\ensuremath{\bigtriangleup}",
    "▼": r"\ensuremath{\bigtriangledown}",
    "±": r"\ensuremath{\pm}",
    "×": r"\ensuremath{\times}",
    "“": "``",
    "”": "''",
    "’": "'",
    "–": r"\textendash{}",
    **{c: rf"\ensuremath{{\{name}}}" for c, name in zip(_GREEK, _COMMANDS.split(), strict=True)},
}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"


def printable(value: Any) -> str:
    return "".join(c if c.isprintable() else " " for c in str(value))


def markdown(value: Any) -> str:
    if isinstance(value, Markup):
        return value
    # An underscore inside a word is plain already, and names are full of them.
    text = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(value))
    text = re.sub(r"^(?:(\d+)(?=[.)] )|(?=[-+] ))", r"\1\\", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex(value: Any) -> str:
    return value if isinstance(value, Markup) else _latex_text(str(value))


@lru_cache(maxsize=65_536)  # large tables repeat their cells
def _latex_text(text: str) -> str:
    text = "".join(LATEX_SIGNS.get(c) or _latex_letter(c) for c in printable(text))
    text = re.sub(r"(?<![^ (])-(?=\d)", r"\\ensuremath{-}", text)
    return re.sub(r"-(?=-)", "-{}", text)


def _latex_letter(letter: str) -> str:
    parts = unicodedata.normalize("NFD", letter)
    accented = ord(letter) < 0x180 and len(parts) == 2 and parts[1] in _ACCENTS
    if letter.isascii() or accented or letter in "ßøØæÆœŒłŁ":
        return letter
    # pdfLaTeX stops at a letter that it has no font for; XeLaTeX and LuaLaTeX take any.
    return rf"{{\ifdefined\Umathcode {letter}\else(U+{ord(letter):04X})\fi}}"


def latex_key(name: str) -> Markup:
    """What stands for a name in a macro's arguments."""
    is_plain = re.fullmatch(r"[\w.,=+\[\]-]+( [\w.,=+\[\]-]+)*", name, re.ASCII)
    return Markup(name if is_plain else slug(name))


def bibtex(text: str) -> Markup:
    """BibTeX sorts and shortens by bytes, so accents are written as commands."""
    commands = dict(zip(_ACCENTS, ("`", "'", "^", "~", '"', "r ", "v ", "c "), strict=True))
    parts = unicodedata.normalize("NFD", text)
    return Markup(re.sub(f"(.)([{_ACCENTS}])", lambda m: f"{{\\{commands[m[2]]}{m[1]}}}", parts))
