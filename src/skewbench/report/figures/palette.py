"""Colours and signs that figures and pages share. No meaning rests on a colour alone."""

from typing import Any

from skewbench.study.catalogue.methods import FAMILIES

FOCUS = "#B5121B"  # the technique that a study is about, and nothing else
# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
_COLOURS = ("#333333", "#0072B2", "#D55E00", "#CC79A7", "#009E73", "#E69F00", "#56B4E9")
FAMILY_COLOURS = dict(zip(FAMILIES, _COLOURS, strict=True)) | {"focus": FOCUS}
FAMILY_DASHES = dict(
    zip(
        FAMILIES,
        [(), (4, 1), (1, 1), (4, 1, 1, 1), (2, 2), (7, 2), (3, 1, 1, 1, 1, 1)],
        strict=True,
    )
) | {"focus": ()}
VERDICT_SIGNS = {"better": "▲", "worse": "▼", "equivalent": "="}
# For the models of a study, in turn.
SERIES_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
SERIES_MARKERS = "osDv^p"
ACCENT = "#5D3A9B"  # the minority, and the recommended method

_MINORITY, _MAJORITY = (ACCENT, "^"), ("#707070", "o")
_FURTHER = (
    ("#117733", "s"),
    ("#999933", "D"),
    ("#882255", "v"),
    ("#44AA99", "p"),
    ("#332288", "*"),
)


def series_style(n: int) -> dict[str, Any]:
    colour, marker = (each[n % len(each)] for each in (SERIES_COLOURS, SERIES_MARKERS))
    return {"color": colour, "marker": marker, "ms": 3}


def class_styles(class_rows: list[int], minority: int) -> list[tuple[str, str]]:
    """A colour and a marker for each class."""
    others = sorted(set(range(len(class_rows))) - {minority}, key=lambda c: (-class_rows[c], c))
    styles = {minority: _MINORITY, others[0]: _MAJORITY}
    for n, label in enumerate(others[1:]):
        styles[label] = _FURTHER[n % 5][0], _FURTHER[(n + n // 5) % 5][1]
    return [styles[label] for label in range(len(class_rows))]
