"""The built-in datasets."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RealDataset:
    about: str
    source: str  # where it was published
    origin: str  # shared by the sets that were made from the same rows
    paper: str
    files: dict[str, str]
    separator: str = ""
    header: bool = False
    target: int = -1
    drop: int = 0
    positive: str = ""
    labels_apart: bool = False


REAL = {
    name: RealDataset(**{"origin": name} | entry)
    for name, entry in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    ).items()
}
GENERATED = {
    "blobs": "Two overlapping clouds of 25 and 375 points; unscaled and unstratified by default.",
    "classification20": "1,000 rows, 20 columns, 100 minority rows, nearly separable.",
    "blobs3": "Three clouds of 400, 60 and 40 points.",
    "gaussians": "Clouds. params: rows, features, classes, ratio, overlap, noise, seed.",
    "moons": "Interlocking arcs. params as for gaussians.",
    "rings": "Rings around one centre. params as for gaussians.",
}
REMOTE_PREFIXES = ("openml:", "imblearn:")
