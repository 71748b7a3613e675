"""manifest.json: all that is needed to compute a report again, and to tell whether it is intact."""

import json
import os
import platform
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from skewbench import __version__
from skewbench.data.card import Card
from skewbench.errors import UserError
from skewbench.files import checksum, digest, fingerprint
from skewbench.study.sources import NUMERICAL, versions
from skewbench.workflow.plan import READERS, RENDERERS, Plan, code_keys

FORMAT_VERSION = 1
Manifest = dict[str, Any]


def report_fingerprint(files: Mapping[str, bytes]) -> str:
    """It covers the tables alone, so restyling a report does not change what was cited."""
    return fingerprint(
        {name: digest(file) for name, file in files.items() if name.endswith(".csv")}
    )


def make_manifest(plan: Plan, cards: Mapping[str, Card], files: Mapping[str, bytes]) -> Manifest:
    has_files = any(
        not name.startswith("package ") for found in plan.sources.values() for name in found
    )
    folder = Path(os.path.relpath(plan.folder, plan.report.resolve())).as_posix()
    return {
        "format_version": FORMAT_VERSION,
        "fingerprint": report_fingerprint(files),
        "study": plan.study.resolved(),
        "study_folder": folder if has_files else None,
        "sources": plan.sources,
        "data": {name: card.checksums.data for name, card in cards.items()},
        "splits": {name: card.checksums.splits for name, card in cards.items()},
        "code": code_keys(),
        "versions": versions(*NUMERICAL.values(), *READERS, *RENDERERS)
        | {"skewbench": __version__, "python": ".".join(platform.python_version_tuple()[:2])},
        "outputs": {name: digest(content) for name, content in files.items()},
    }


def read_manifest(report: Path) -> Manifest | None:
    """None where there is no readable manifest."""
    try:
        manifest = json.loads((report / "manifest.json").read_bytes())
        version, outputs = int(manifest["format_version"]), dict(manifest["outputs"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if version > FORMAT_VERSION:
        raise UserError(f"{report} has format version {version}, from a later skewbench. Upgrade.")
    inside = all(
        not name.startswith("/") and ".." not in PurePosixPath(name).parts for name in outputs
    )
    return manifest if inside else None


def altered_outputs(report: Path, manifest: Manifest) -> list[str]:
    return [
        name
        for name, expected in manifest["outputs"].items()
        if not (report / name).is_file() or checksum(report / name) != expected
    ]
