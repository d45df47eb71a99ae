"""Rewriting every string in a value, however deep it lies."""

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

_SURROGATE = re.compile("[\ud800-\udfff]")


def map_strings[T](value: T, change: Callable[[str], str]) -> T:
    """A copy of a value in which each string, dictionary keys included, has been changed.

    >>> map_strings({"a": [1, ("b",)]}, str.upper)
    {'A': [1, ('B',)]}
    """

    def visit(item: Any) -> Any:
        if isinstance(item, str):
            return change(item)
        if isinstance(item, dict):
            return {visit(key): visit(inner) for key, inner in item.items()}
        if isinstance(item, Struct):
            return replace(item, **{name: visit(inner) for name, inner in asdict(item).items()})
        if isinstance(item, list):
            return list(map(visit, item))
        if isinstance(item, tuple):
            return getattr(item, "_make", tuple)(map(visit, item))
        return item

    changed: T = visit(value)
    return changed


def well_formed(text: str) -> str:
    """Replace lone surrogates, the halves of emoji that a client cut: UTF-8 cannot hold them."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
