"""Matplotlib's PDF in under half the bytes, with the same picture to a tenth of a point."""

import io
import re
from typing import Any

import numpy as np
from fontTools.ttLib import TTFont
from pypdf import PdfWriter
from pypdf.generic import NameObject, NumberObject

from skewbench.report.figures.small_svg import neighbours_first

# Hints for coarse screens, and rules for setting text, which is set already.
_UNUSED_TABLES = ("cvt ", "fpgm", "prep", "gasp", "GDEF", "GPOS", "GSUB", "MATH")
_LICENCE_TEXT = 13  # among a font's names; the copyright notice and the licence's address stay
_MARKER = rb"1 0 0 1 (\S+) (\S+) cm (/M\d+) Do\n"


def small_pdf(pdf: bytes) -> bytes:
    document = PdfWriter(clone_from=io.BytesIO(pdf))
    page: Any = document.pages[0]
    drawing = re.sub(rb"(?:%b)+" % _MARKER, _short_steps, page["/Contents"].get_data())
    page["/Contents"].set_data(re.sub(rb"(?m)^[-\d. ]+ [mlc]$", _tenths, drawing))
    for font in page["/Resources"]["/Font"].values():
        for part in font.get_object().get("/DescendantFonts", ()):
            _strip(part.get_object()["/FontDescriptor"]["/FontFile2"])
    output = io.BytesIO()
    document.write(output)
    return output.getvalue()


def _tenths(line: re.Match[bytes]) -> bytes:
    *numbers, operator = line[0].split()
    return b" ".join([*(_number(float(number)) for number in numbers), operator])


def _number(value: float) -> bytes:
    return (b"%.1f" % value).removesuffix(b".0")


def _short_steps(run: re.Match[bytes]) -> bytes:
    """Each marker is placed by a step from the last. Places are rounded, so no error adds up."""
    xs, ys, names = zip(*re.findall(_MARKER, run[0]), strict=True)
    places = np.array([xs, ys], dtype=float).T.cumsum(axis=0)
    if len(set(names)) > 1:
        return run[0]
    steps = np.diff(neighbours_first(places).round(1), axis=0, prepend=0).tolist()
    return b"".join(b"1 0 0 1 %b %b cm %b Do\n" % (*map(_number, step), names[0]) for step in steps)


def _strip(stream: Any) -> None:
    font, output = TTFont(io.BytesIO(stream.get_data()), recalcTimestamp=False), io.BytesIO()
    font.recalcBBoxes = False
    font["glyf"].removeHinting()
    font["name"].removeNames(nameID=_LICENCE_TEXT)
    for table in _UNUSED_TABLES:
        if table in font:
            del font[table]
    font.save(output)
    stream.set_data(output.getvalue())
    stream[NameObject("/Length1")] = NumberObject(output.tell())
