"""Bytes to text."""

from charset_normalizer import from_bytes

from skewbench.errors import UserError


def decode(content: bytes, where: str, encoding: str | None = None) -> str:
    # With few candidates and no limit on "mess", unusual but valid UTF-8 is never passed over.
    candidates = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(content, cp_isolation=candidates, threshold=1e9).best()
    if match is None:
        raise UserError(
            f"{where}: not text in {', '.join(candidates)}. Save it as UTF-8, "
            "or name a data file's encoding with the key encoding."
        )
    return str(match)
