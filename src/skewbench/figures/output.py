"""Collecting finished figures as files."""

from typing import Any

from matplotlib.figure import Figure

from skewbench.figures.canvas import export
from skewbench.figures.listing import Listed
from skewbench.files import json_bytes, slug
from skewbench.records import to_json


class FigureFiles:
    def __init__(self, dataset: str = "") -> None:
        self.dataset = dataset
        self.files: dict[str, bytes] = {}
        self.listed: list[Listed] = []

    def add(
        self,
        kind: str,
        figure: Figure,
        model: str = "",
        technique: str = "",
        part: int = 1,
        **facts: Any,
    ) -> None:
        names = (self.dataset, kind, model, technique, str(part) if part > 1 else "")
        stem = "figures/" + "-".join(slug(name) for name in names if name)
        self.files |= {f"{stem}.{suffix}": content for suffix, content in export(figure).items()}
        title = " ".join(figure.get_suptitle().split())
        inches = round(figure.get_figwidth(), 2), round(figure.get_figheight(), 2)
        self.listed.append(Listed(self.dataset, kind, model, technique, stem, title, inches, facts))

    def bundle(self) -> dict[str, bytes]:
        return self.files | {"facts.json": json_bytes([to_json(each) for each in self.listed])}
