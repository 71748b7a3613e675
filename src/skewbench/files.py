"""Checksums, safe names, and files that are either whole or absent."""

import hashlib
import json
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

Files = Mapping[str, bytes]  # contents by relative path


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def current_checksum(path: str) -> str:
    """The file is read again only once the system has seen it change."""
    status = os.stat(path)
    return _checksum_at(path, status.st_ino, status.st_size, status.st_ctime_ns)


@cache
def _checksum_at(path: str, *version: int) -> str:
    return checksum(Path(path))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def fingerprint(*parts: Any) -> str:
    """A short hash of JSON values that ignores the order of keys."""
    return digest(json.dumps(parts, sort_keys=True).encode())[:16]


def json_bytes(value: Any) -> bytes:
    return (json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def slug(name: str) -> str:
    """A file name for any text. Different texts get different names, whatever the file system."""
    plain = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:48]
    return plain if plain == name else f"{plain or 'x'}-{fingerprint(name)[:6]}"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, then rename, so that no reader meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value).encode())


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_bundle(path: Path, members: Files) -> None:
    """Several files as one zip file, which cannot be read by mistake once cut or damaged."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as bundle:
        for name, content in members.items():
            bundle.writestr(name, content)


def read_bundle(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def read_facts(path: Path) -> Any:
    """The JSON part of a bundle, without its arrays."""
    with zipfile.ZipFile(path) as bundle:
        return json.loads(bundle.read("facts.json"))
