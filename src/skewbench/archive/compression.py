"""A compact report's bulky files on disk. In memory, and for the fingerprint, they are plain."""

import bz2
from collections.abc import Mapping
from pathlib import Path

from skewbench.errors import UserError

# pandas and R open it directly. On these tables it is a third smaller than gzip, and its bytes do
# not depend on how the library was built, as those of zlib do.
_SUFFIX = ".bz2"
_BULKY = ("tables/", "cards.json")


def plain_name(name: str) -> str:
    return name.removesuffix(_SUFFIX) if name.startswith(_BULKY) else name


def compressed(files: Mapping[str, bytes]) -> dict[str, bytes]:
    stored = dict(files)
    for name in files:
        if name.startswith(_BULKY):
            stored[name + _SUFFIX] = bz2.compress(stored.pop(name))
    return stored


def expanded(stored: Mapping[str, bytes], folder: Path) -> dict[str, bytes]:
    files = {}
    for name, content in stored.items():
        try:
            files[plain_name(name)] = (
                content if plain_name(name) == name else bz2.decompress(content)
            )
        except (OSError, ValueError):
            raise UserError(
                f"{folder / name} is damaged. Restore it, or run the study again."
            ) from None
    return files
