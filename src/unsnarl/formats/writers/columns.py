"""Results as a flat table, for CSV and Parquet: a column for each field that any result has."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import batched, starmap
from typing import Any, Literal

from msgspec import Struct, inspect
from msgspec.structs import astuple

from unsnarl.formats.writers.jsonl import to_json
from unsnarl.scratch import spooled
from unsnarl.types import Analyzed, Message

#: What a column holds. `json` is any nested value, written as JSON text.
Kind = Literal["text", "integer", "number", "boolean", "time", "texts", "json"]

_BATCH = 500
_KINDS: dict[type[inspect.Type], Kind] = {
    inspect.StrType: "text",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DateTimeType: "time",
}


@contextmanager
def table[C](
    results: Iterable[Analyzed], column: Callable[[Kind, Sequence[Any]], C]
) -> Iterator[tuple[dict[str, Kind], Iterator[list[C]]]]:
    """The names and kinds of the columns, and batches of rows, each as a list of columns.

    `column` builds one from its values, of which an absent one is None. The last result may be
    the first to carry some annotation, so batches wait on disk until then.
    """
    kinds = dict(_kinds(Message))

    def batches() -> Iterator[tuple[int, dict[str, C]]]:
        for group in batched(results, _BATCH):
            built = {}
            for struct, rows in _by_type(group).items():
                kinds.update(own := _kinds(struct))
                for name, values in zip(own, zip(*rows, strict=True), strict=True):
                    built[name] = column(own[name], values)
            yield len(group), built

    def filled(size: int, built: dict[str, C]) -> list[C]:
        absent = [None] * size
        return [built[name] if name in built else column(kinds[name], absent) for name in kinds]

    with spooled(batches(), 1) as spool:
        yield kinds, starmap(filled, spool)


def json_cell(value: Any) -> str:
    return "{}" if isinstance(value, dict) and not value else to_json(value).decode()


def _by_type(results: Sequence[Analyzed]) -> dict[type[Struct], list[tuple[Any, ...]]]:
    """The fields of each type of part, in a row for every result."""
    rows: dict[type[Struct], list[tuple[Any, ...]]] = {}
    for at, result in enumerate(results):
        for part in (result.message, *result.annotations):
            if (struct := type(part)) not in rows:
                rows[struct] = [(None,) * len(struct.__struct_fields__)] * len(results)
            rows[struct][at] = astuple(part)
    return rows


@cache
def _kinds(struct: type[Struct]) -> dict[str, Kind]:
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)
    return {field.name: _kind(field.type) for field in described.fields}


def _kind(declared: inspect.Type) -> Kind:
    match declared:
        case inspect.UnionType(types=options):
            kinds = {_kind(one) for one in options if not isinstance(one, inspect.NoneType)}
            return kinds.pop() if len(kinds) == 1 else "json"
        case inspect.LiteralType(values=values) if all(isinstance(one, str) for one in values):
            return "text"
        case inspect.CollectionType(item_type=inspect.StrType()):
            return "texts"
    return _KINDS.get(type(declared), "json")
