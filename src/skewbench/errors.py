"""The one error type that users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UserError(Exception):
    """A mistake that the user can mend. It is printed as one message, with no traceback."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the first few."""
    names = list(choices)
    if close := get_close_matches(str(word), names, n=1):
        return f"Did you mean {close[0]!r}?"
    if not names:
        return ""
    more = ", ..." if len(names) > 25 else "."
    return "Choose from: " + ", ".join(name[:40] for name in names[:25]) + more


def describe(error: BaseException) -> str:
    """Someone else's exception on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:400]


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put the place of a mistake in front of its message."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{where}: {error}") from None
