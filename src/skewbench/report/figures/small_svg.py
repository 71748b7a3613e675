"""Matplotlib's SVG in a fraction of the bytes, with the same picture to a tenth of a point.

A report holds each SVG twice: as a file and inside the page. Most of the bytes are markers, long
paths and repeated styles. Neither scour nor rasterising the markers saves nearly as much.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

_NAMESPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink"}
_HREF = "xlink:href"
_FEWEST_MARKERS = 4  # that are shorter as one path


def small_svg(svg: str) -> bytes:
    root = _parsed(svg)
    shapes = {shape for defs in root.iter("defs") for shape in defs}
    for path in root.iter("path"):
        # A marker's shape is small and stands once, so it keeps another digit.
        path.set("d", _relative(path.get("d", ""), 100 if path in shapes else 10))
    _join_markers(root)
    _share_styles(root)
    root.attrib |= _NAMESPACES
    return ElementTree.tostring(root, "unicode").replace(" />", "/>").encode()


def _parsed(svg: str) -> Element:
    """With plain names, and no white space between the elements."""
    root = ElementTree.fromstring(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", svg))
    for element in root.iter():
        element.tag, element.tail = element.tag.rpartition("}")[2], None
        if element.tag not in ("text", "tspan", "style"):
            element.text = None
        if target := element.attrib.pop(f"{{{_NAMESPACES['xmlns:xlink']}}}href", None):
            element.set(_HREF, target.replace(" ", ""))
        if element.tag in ("g", "image"):
            element.attrib.pop("id", None)
    return root


def _numbers(steps: Iterable[int], scale: int) -> str:
    text = " ".join(f"{step / scale:.10g}" for step in steps)
    return re.sub(r"\b0\.", ".", text).replace(" -", "-")


def _relative(outline: str, scale: int) -> str:
    """Each point as a step from the last. Places are rounded, not steps, so no error adds up."""
    steps: list[tuple[str, list[int]]] = []
    x = y = 0
    start = x, y
    for letter, numbers in re.findall(r"([MLQCz])([^MLQCz]*)", outline):
        places = [round(float(number) * scale) for number in numbers.split()]
        step = [place - (y if n % 2 else x) for n, place in enumerate(places)]
        x, y = places[-2:] or start
        if letter == "M":
            start = x, y
        if letter == "L" and 0 in step:
            letter, step = ("V", step[1:]) if step[0] == 0 else ("H", step[:1])
            if steps and steps[-1][0] == letter and steps[-1][1][0] * step[0] >= 0:
                step[0] += steps.pop()[1][0]
        steps.append((letter, step))
    return "".join(letter.lower() + _numbers(step, scale) for letter, step in steps)


def _join_markers(root: Element) -> None:
    """A run of equal markers becomes one unseen line, with the marker at each corner."""
    markers: dict[tuple[str, str], str] = {}

    def look(element: Element) -> tuple[str, str] | None:
        is_plain = element.tag == "use" and element.attrib.keys() == {_HREF, "x", "y", "style"}
        return (element.attrib[_HREF], element.attrib["style"]) if is_plain else None

    for group in root.findall(".//g"):
        children: list[Element] = []
        for shared, run in groupby(group, look):
            uses = list(run)
            if not shared or len(uses) < _FEWEST_MARKERS:
                children += uses
                continue
            name = markers.setdefault(shared, f"k{len(markers)}")
            points = np.array([[use.attrib["x"], use.attrib["y"]] for use in uses], dtype=float)
            steps = np.diff(np.rint(10 * points), axis=0, prepend=0)
            outline = "m" + _numbers(steps.astype(int).ravel().tolist(), 10)
            children.append(Element("path", d=outline, style=f"fill: none; marker: url(#{name})"))
        group[:] = children
    for (shape, style), name in markers.items():
        marker = Element("marker", id=name, markerUnits="userSpaceOnUse", overflow="visible")
        marker.append(Element("use", {_HREF: shape, "style": style}))
        root.append(marker)


def _share_styles(root: Element) -> None:
    """A style that is used again becomes a class."""
    styled = [element for element in root.iter() if "style" in element.attrib]
    counts = Counter(element.attrib["style"] for element in styled)
    repeated = [style for style, count in counts.items() if count > 1]
    classes = {style: f"s{number}" for number, style in enumerate(repeated)}
    for element in styled:
        if element.attrib["style"] in classes:
            element.set("class", classes[element.attrib.pop("style")])
    sheet = next(root.iter("style"))
    rules = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    sheet.text = re.sub(r"([:;,]) ", r"\1", f"{sheet.text}{rules}")
