"""Opening a published report, of any release. It runs none of the study's code."""

import bz2
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skewbench.archive.manifest import Manifest, read_manifest
from skewbench.data.card import Card
from skewbench.errors import UserError
from skewbench.files import Files
from skewbench.json_records import from_json
from skewbench.plugins.sources import project_of
from skewbench.study.load import check_study
from skewbench.study.schema import Study

CARDS = "cards.json"
_KEYS = {"study", "study_folder", "sources", "data", "splits", "versions", "fingerprint", "method"}
# A compact report's bulky files are compressed on disk, and plain in memory and in the fingerprint.
_BULKY = ("tables/", CARDS)
# pandas and R open it directly. On these tables it is a third smaller than gzip, and its bytes do
# not depend on how the library was built, as those of zlib do.
_SUFFIX = ".bz2"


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
        stored = self.files.get(CARDS)
        return None if stored is None else from_json(dict[str, Card], json.loads(stored))


def open_report(folder: Path) -> Report:
    manifest = read_manifest(folder)
    if manifest is None and (folder / "manifest.json").is_file():
        raise UserError(
            f"{folder} has no readable manifest.json: it is damaged, or has a merge conflict. "
            "Restore it, or run the study again."
        )
    if manifest is None or not manifest.keys() >= _KEYS:
        raise UserError(f"{folder} has no readable manifest.json. Give a folder in reports/.")
    present = (name for name in manifest["outputs"] if (folder / name).is_file())
    return Report(folder, manifest, {plain_name(name): _read(folder, name) for name in present})


def _read(folder: Path, name: str) -> bytes:
    content = (folder / name).read_bytes()
    try:
        return content if plain_name(name) == name else bz2.decompress(content)
    except (OSError, ValueError):
        raise UserError(
            f"{folder / name} is damaged. Restore it, or run the study again."
        ) from None


def plain_name(name: str) -> str:
    return name.removesuffix(_SUFFIX) if name.startswith(_BULKY) else name


def compressed(files: Files) -> dict[str, bytes]:
    bulky = {name + _SUFFIX: bz2.compress(files[name]) for name in files if name.startswith(_BULKY)}
    return {name: files[name] for name in files if not name.startswith(_BULKY)} | bulky
