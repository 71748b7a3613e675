"""Replacing a report in one step, and keeping whatever the user put in its folder."""

import ctypes
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from skewbench.errors import UserError
from skewbench.files import checksum, digest, json_bytes
from skewbench.workflow.manifest import Manifest, altered_outputs, read_manifest

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def replace_report(report: Path, files: Mapping[str, bytes], manifest: Manifest) -> str:
    """Returns the checksum of the manifest that is in place afterwards."""
    report = report.resolve()
    staging, previous = (report.with_name(f".{report.name}.{role}") for role in ("new", "old"))
    if previous.is_dir() and not report.exists():
        previous.rename(report)
    if report.exists() and not report.is_dir():
        raise UserError(f"{report} is a file, where the report's folder belongs. Move it.")
    old = read_manifest(report)
    altered = altered_outputs(report, old) if old else []
    # Asking for the tables alone must not take the pages from a report that is up to date.
    if old and not altered and old == manifest | {"outputs": old["outputs"] | manifest["outputs"]}:
        return checksum(report / "manifest.json")
    files = {**files, "manifest.json": json_bytes(manifest)}
    try:
        for leftover in (staging, previous):
            shutil.rmtree(leftover, ignore_errors=True)
        for name, content in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            with (staging / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        ours = {*old["outputs"], "manifest.json"} if old else set()
        _keep_users_files(report, staging, ours.difference(altered), {*files, *altered})
        _swap(staging, report, previous)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    shutil.rmtree(previous, ignore_errors=True)
    return digest(files["manifest.json"])


def _keep_users_files(report: Path, staging: Path, untouched: set[str], replaced: set[str]) -> None:
    for path in sorted(report.rglob("*")):
        name = path.relative_to(report).as_posix()
        if name in untouched:
            continue
        target = staging / name
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                target.mkdir(parents=True, exist_ok=True)
            continue
        if name in replaced or target.exists():
            version = checksum(path)[:8] if path.is_file() else "links"
            target = report.parent / ".kept" / report.name / version / name
            print(f"{name} was not as skewbench wrote it. Your version is kept as {target}")
            if os.path.lexists(target):
                continue
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, target, follow_symlinks=False)


def _swap(staging: Path, report: Path, previous: Path) -> None:
    exchange = getattr(ctypes.CDLL(None), "renameat2", None)
    if exchange and not exchange(
        _AT_FDCWD, bytes(staging), _AT_FDCWD, bytes(report), _RENAME_EXCHANGE
    ):
        return
    # Where the system cannot exchange folders, a kill between these two steps is undone next time.
    if report.exists():
        report.rename(previous)
    staging.rename(report)
