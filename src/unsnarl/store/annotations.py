"""Annotations as they are stored: by the name of their type, so that any analysis fits."""

import heapq
from collections.abc import Iterable
from functools import cache
from typing import Any

import msgspec

from unsnarl.formats.writers.jsonl import to_plain
from unsnarl.types import Annotation, annotation_types

#: A score for every channel would be most of a large workspace's store.
MOST_SCORES = 10

#: The name of each annotation's type, to its fields.
Fields = dict[str, dict[str, Any]]


class _StandIn(Annotation, frozen=True):
    """Keeps the types made here from being found by name among the installed ones."""


def to_fields(annotations: Iterable[Annotation]) -> Fields:
    fields: Fields = {type(each).__name__: to_plain(each) for each in annotations}
    for own in fields.values():
        if len(scores := own.get("channel_scores") or {}) > MOST_SCORES:
            likeliest = heapq.nlargest(MOST_SCORES, scores, key=scores.__getitem__)
            own["channel_scores"] = {channel: scores[channel] for channel in likeliest}
    return fields


def from_fields(fields: Fields) -> tuple[Annotation, ...]:
    return tuple(_annotation(name, own) for name, own in fields.items())


def field(fields: Fields, kind: str, name: str) -> Any:
    """None if that analysis was not run."""
    return fields[kind].get(name) if kind in fields else None


def reasons(fields: Fields) -> list[dict[str, Any]]:
    """The only part of a prediction that quotes other messages."""
    return [reason for own in fields.values() if (reason := own.get("suggest_reason"))]


def _annotation(name: str, fields: dict[str, Any]) -> Annotation:
    """If its plugin is gone, or its type has changed since, it still gives the same output."""
    if (kind := _installed(name)) and fields.keys() <= set(kind.__struct_fields__):
        try:
            return msgspec.convert(fields, kind)
        except msgspec.ValidationError:
            pass
    return _stand_in(name, tuple(fields))(**fields)


@cache
def _installed(name: str) -> type[Annotation] | None:
    return annotation_types().get(name)


@cache
def _stand_in(name: str, fields: tuple[str, ...]) -> type[Annotation]:
    # Results are pickled on their way to a report, and this type cannot be found by its name.
    methods = {"__reduce__": lambda own: (_annotation, (name, msgspec.structs.asdict(own)))}
    kind = msgspec.defstruct(
        name, fields, bases=(_StandIn,), module=__name__, namespace=methods, frozen=True
    )
    assert issubclass(kind, Annotation)
    return kind
