"""The part of Universal Binary JSON that XGBoost writes. Its own reader trusts every length."""

from typing import Any

import numpy as np

_NUMBERS = {b"i": "i1", b"U": "u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"T": True, b"F": False, b"Z": None}


class Reader:
    """Raises ValueError or KeyError for bytes that are not whole."""

    def __init__(self, content: bytes) -> None:
        self._content, self._place = content, 0

    def value(self) -> Any:
        mark = self._take(1)
        if mark == b"{":
            found = {}
            while not self._skip(b"}"):
                key = self._text()
                if key in found:
                    raise ValueError(f"{key} is there twice")
                found[key] = self.value()
            return found
        if mark == b"[":
            kind = self._take(1) if self._skip(b"$") else None
            if not self._skip(b"#"):
                raise ValueError("a list has no length")
            count = self._length()
            return self._numbers(kind, count) if kind else [self.value() for _ in range(count)]
        if mark == b"S":
            return self._text()
        return _CONSTANTS[mark] if mark in _CONSTANTS else self._numbers(mark, 1).item()

    def _length(self) -> int:
        if not self._skip(b"L") or (length := int.from_bytes(self._take(8))) > len(self._content):
            raise ValueError("a length is wrong")
        return length

    def _text(self) -> str:
        return self._take(self._length()).decode()

    def _numbers(self, mark: bytes, count: int) -> Any:
        kind = np.dtype(_NUMBERS[mark])
        return np.frombuffer(self._take(count * kind.itemsize), kind)

    def _skip(self, mark: bytes) -> bool:
        is_next = self._content.startswith(mark, self._place)
        self._place += is_next
        return is_next

    def _take(self, count: int) -> bytes:
        start, self._place = self._place, self._place + count
        if self._place > len(self._content):
            raise ValueError("it ends too soon")
        return self._content[start : self._place]
