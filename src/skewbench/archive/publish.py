"""Replacing a report in one step, and keeping whatever the user put in its folder."""

import ctypes
import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from skewbench.archive.kept_code import KeptCode
from skewbench.archive.manifest import Manifest, altered_outputs, make_manifest, read_manifest
from skewbench.archive.reports import CARDS, compressed
from skewbench.archive.requirements import pinned
from skewbench.data.card import Card
from skewbench.errors import UserError
from skewbench.files import Files, checksum, fingerprint, json_bytes
from skewbench.json_records import to_json
from skewbench.study.schema import Study

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
REQUIREMENTS = "requirements.txt"
LOOKS_LIKE_OURS = re.compile(
    r"tables/[a-z_]+\.csv(\.bz2)?|figures/[a-z0-9_-]+\.(svg|pdf)|latex/[a-z0-9_-]+\.(tex|csv)"
    r"|index\.html|report\.md|methods\.md|references\.bib|CITATION\.cff"
)


def publish(
    report: Path,
    study: Study,
    study_folder: Path,
    cards: Mapping[str, Card],
    files: Files,
    sources: Mapping[str, Mapping[str, str]] | None = None,  # each entry's files' checksums
    imported: Iterable[str] = (),
    code: KeptCode | None = None,
    from_python: bool = False,
) -> list[str]:
    """`files` are the tables, figures and pages; `imported`, the modules that plug-ins need.

    Returns what the user must be told.
    """
    described = {name: to_json(card) for name, card in cards.items()}
    files = {**files, CARDS: json_bytes(described), REQUIREMENTS: pinned(study, imported)}
    code = code or KeptCode()
    files |= code.in_report
    stored = compressed(files) if study.detail == "compact" else files
    report = report.resolve()
    relative = Path(os.path.relpath(study_folder.resolve(), report)).as_posix()
    manifest = make_manifest(study, cards, files, stored) | code.in_manifest
    manifest["study_folder"] = relative if sources or study.published_folder else None
    manifest |= {"sources": sources or {}, "from_python": from_python}
    with _alone_in(report.parent):
        return code.notices(read_manifest(report)) + _replace(report, stored, manifest)


def copy_report(source: Path, report: Path) -> list[str]:
    """With whatever the user keeps in it. Returns what the user must be told."""
    paths = (path for path in source.rglob("*") if path.is_file())
    files = {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}
    report = report.resolve()
    with _alone_in(report.parent):
        return _replace(report, files, json.loads(files["manifest.json"]))


def require_place_for_report(folder: Path) -> None:
    """For a folder that the user names, as publishing puts another folder in its place."""
    if Path.cwd().is_relative_to(folder.resolve()):
        why = "the report would take the place of the working directory"
    elif folder.exists() and not folder.is_dir():
        why = "it is a file"
    elif folder.exists() and any(folder.iterdir()) and not read_manifest(folder):
        why = "it holds other things, and no report"
    else:
        return
    raise UserError(f"{folder}: {why}. Give the report a folder of its own, such as reports/mine.")


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Lock it, as a run for both the tables and the pages has two jobs that publish."""
    folder.mkdir(parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # a network file system may not lock a folder
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _replace(report: Path, files: Files, manifest: Manifest) -> list[str]:
    staging, previous = (report.with_name(f".{report.name}.{role}") for role in ("new", "old"))
    if previous.is_dir() and not report.exists():
        previous.rename(report)
    if report.exists() and not report.is_dir():
        raise UserError(f"{report} is a file, where the report's folder belongs. Move it.")
    old = read_manifest(report)
    altered = altered_outputs(report, old) if old else []
    # Asking for the tables alone must not take the pages from a report that is up to date.
    only_tables = old and "index.html" in old["outputs"] and "index.html" not in files
    outputs = old["outputs"] | manifest["outputs"] if old and only_tables else manifest["outputs"]
    if not altered and old == manifest | {"outputs": outputs}:
        return []
    files = {**files, "manifest.json": json_bytes(manifest)}
    try:
        for leftover in (staging, previous):
            shutil.rmtree(leftover, ignore_errors=True)
        _write(staging, files)
        ours, said = set(), []
        if old:
            ours = {*old["outputs"], "manifest.json"}.difference(altered)
            if only_tables:
                said.append(
                    "The pages and figures were those of the last tables, so they left the report. "
                    f"They are kept in {_keep_whole(report)}; the target `all` makes new ones."
                )
        elif ours := _ours_without_a_manifest(report):
            said.append(
                "The last report had no readable manifest.json. "
                f"It is kept whole in {_keep_whole(report)}."
            )
        said += _keep_users_files(report, staging, ours, {*files, *altered})
        _swap(staging, report, previous)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    shutil.rmtree(previous, ignore_errors=True)
    return said


def _write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def _ours_without_a_manifest(report: Path) -> set[str]:
    """A manifest with a merge conflict still lists our files. With none, their names tell."""
    names = {path.relative_to(report).as_posix() for path in report.rglob("*") if path.is_file()}
    text = (report / "manifest.json").read_bytes() if "manifest.json" in names else b""
    if b'"outputs"' in text and b"<<<<<<<" in text:
        listed = {name for name in names if json.dumps(name).encode() in text}
    else:
        listed = set(filter(LOOKS_LIKE_OURS.fullmatch, names))
    return listed and listed | names & {"manifest.json", CARDS, REQUIREMENTS}


def _kept(report: Path, version: str) -> Path:
    return report.parent / ".kept" / report.name / version[:8]


def _keep_whole(report: Path) -> Path:
    files = sorted(path for path in report.rglob("*") if path.is_file())
    target = _kept(report, fingerprint([checksum(path) for path in files]))
    if not target.exists():
        partial = target.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        shutil.copytree(report, partial, symlinks=True)
        partial.rename(target)
    return target.relative_to(report.parents[1])


def _keep_users_files(
    report: Path, staging: Path, untouched: set[str], replaced: set[str]
) -> list[str]:
    said = []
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
            target = _kept(report, checksum(path) if path.is_file() else "links") / name
            shown = target.relative_to(report.parents[1])
            said.append(f"{name} was not as skewbench wrote it. Your version is kept as {shown}")
            if os.path.lexists(target):
                continue
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, target, follow_symlinks=False)
    return said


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
