"""The zip files that hold a report's parts until they are published together."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from skewbench.data.card import Card
from skewbench.files import read_bundle
from skewbench.records import from_json

Files = Mapping[str, bytes]  # by their paths in the report


def read_tables_bundle(path: Path) -> tuple[dict[str, bytes], dict[str, Card]]:
    files = read_bundle(path)
    cards = json.loads(files.pop("facts.json"))
    return files, {name: from_json(Card, card) for name, card in cards.items()}


def merge_figure_bundles(bundles: Iterable[Files]) -> tuple[dict[str, bytes], list[Any]]:
    """The files, and what a page needs to show them."""
    files: dict[str, bytes] = {}
    listed = []
    for bundle in bundles:
        files |= bundle
        listed += json.loads(files.pop("facts.json"))
    return files, listed
