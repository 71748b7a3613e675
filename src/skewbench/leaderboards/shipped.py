"""The leaderboards that come with skewbench, and their versions. shipped.toml lists them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Version:
    version: int
    scores: str
    fingerprints: list[str]
    release: str
    folder: str = ""


SHIPPED = {
    name: {entry["version"]: Version(**entry) for entry in entries}
    for name, entries in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items()
}
