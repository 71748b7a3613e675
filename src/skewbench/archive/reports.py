"""Opening a published report, of any release. It runs none of the study's code."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skewbench.archive.compression import expanded
from skewbench.archive.manifest import Manifest, read_manifest
from skewbench.data.card import Card
from skewbench.errors import UserError
from skewbench.plugins.sources import project_of
from skewbench.records import from_json
from skewbench.study.load import check_study
from skewbench.study.schema import Study

CARDS = "cards.json"
_NEEDED = {
    "study",
    "study_folder",
    "sources",
    "data",
    "splits",
    "versions",
    "fingerprint",
    "method",
}


@dataclass(frozen=True)
class Report:
    folder: Path
    manifest: Manifest
    files: dict[str, bytes]  # those of the manifest that are there; compressed ones are expanded

    @cached_property
    def study(self) -> Study:
        return check_study(self.manifest["study"], str(self.folder / "manifest.json"))

    @property
    def study_folder(self) -> Path:
        """For a study without files, it is the project that holds the report, if there is one."""
        if relative := self.manifest["study_folder"]:
            return (self.folder.resolve() / relative).resolve()
        return (project_of(self.folder) or self.folder).resolve()

    @cached_property
    def cards(self) -> dict[str, Card] | None:
        """None in a report of format version 1."""
        if CARDS not in self.files:
            return None
        return {name: from_json(Card, card) for name, card in json.loads(self.files[CARDS]).items()}


def open_report(folder: Path) -> Report:
    manifest = read_manifest(folder)
    if manifest is None and (folder / "manifest.json").is_file():
        raise UserError(
            f"{folder} has no readable manifest.json: it is damaged, or has a merge conflict. "
            "Restore it, or run the study again."
        )
    if manifest is None or not manifest.keys() >= _NEEDED:
        raise UserError(f"{folder} has no readable manifest.json. Give a folder in reports/.")
    present = (name for name in manifest["outputs"] if (folder / name).is_file())
    stored = {name: (folder / name).read_bytes() for name in present}
    return Report(folder, manifest, expanded(stored, folder))
