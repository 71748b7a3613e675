"""Finished figures, with what a page needs to show them."""

from matplotlib.figure import Figure

from skewbench.figures.canvas import export
from skewbench.files import json_bytes, slug


class Album:
    def __init__(self, dataset: str = "") -> None:
        self.dataset = dataset
        self.files: dict[str, bytes] = {}
        self.listed: list[dict[str, object]] = []

    def add(self, kind: str, figure: Figure, caption: str, model: str = "", part: str = "") -> None:
        stem = "figures/" + "-".join(
            slug(name) for name in (self.dataset, kind, model, part) if name
        )
        self.files |= {f"{stem}.{suffix}": content for suffix, content in export(figure).items()}
        self.listed.append(
            {
                "dataset": self.dataset,
                "kind": kind,
                "model": model,
                "stem": stem,
                "title": " ".join(figure.get_suptitle().split()),
                "caption": caption,
                "inches": figure.get_size_inches().round(2).tolist(),
            }
        )

    def bundle(self) -> dict[str, bytes]:
        return self.files | {"facts.json": json_bytes(self.listed)}
