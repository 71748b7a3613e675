"""Typed records to JSON values and back."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

Record = TypeVar("Record")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(record: Any) -> Any:
    return _adapter(type(record)).dump_python(record, mode="json")


def from_json(kind: type[Record], value: Any) -> Record:
    record: Record = _adapter(kind).validate_python(value)
    return record
