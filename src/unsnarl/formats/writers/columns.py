"""Results as a flat table, for CSV and Parquet: a column for each field that any result has."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Literal

from msgspec import Struct, inspect
from msgspec.structs import asdict

from unsnarl.formats.writers.jsonl import to_json
from unsnarl.formats.writers.scratch import Spool
from unsnarl.types import Analyzed, Message

#: What a column holds. `json` is any nested value, written as JSON text.
Kind = Literal["text", "integer", "number", "boolean", "time", "texts", "json"]
Row = dict[str, Any]

_KINDS: dict[type[inspect.Type], Kind] = {
    inspect.StrType: "text",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DateTimeType: "time",
}


@contextmanager
def table(results: Iterable[Analyzed]) -> Iterator[tuple[dict[str, Kind], Iterable[Row]]]:
    """The columns and the rows. A row lacks the columns of annotations that it does not carry.

    The last result may be the first to carry some annotation, so rows wait on disk until then.
    """
    structs: dict[type[Struct], None] = {Message: None}

    def rows() -> Iterator[Row]:
        for result in results:
            row = asdict(result.message)
            for annotation in result.annotations:
                structs[type(annotation)] = None
                row.update(asdict(annotation))
            yield row

    with closing(Spool(rows())) as spool:
        yield {name: kind for struct in structs for name, kind in _columns(struct)}, spool


def json_cell(value: Any) -> str:
    return to_json(value).decode()


def _columns(struct: type[Struct]) -> Iterator[tuple[str, Kind]]:
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)
    return ((field.name, _kind(field.type)) for field in described.fields)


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
