"""The zip files that hold a report's parts until they are published together."""

import json
from collections.abc import Iterable
from pathlib import Path

from skewbench.data.card import Card
from skewbench.files import Files, read_bundle
from skewbench.json_records import from_json


def read_tables_bundle(path: Path) -> tuple[dict[str, bytes], dict[str, Card]]:
    files = read_bundle(path)
    cards = json.loads(files.pop("facts.json"))
    return files, {name: from_json(Card, card) for name, card in cards.items()}


def files_in(bundles: Iterable[Files]) -> dict[str, bytes]:
    """Without facts.json, in which a bundle describes its datasets or figures."""
    return {name: each[name] for each in bundles for name in each if name != "facts.json"}
