"""A pandas or Arrow table goes in, and comes out with a column for each result."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from msgspec import to_builtins
from msgspec.structs import asdict, replace

from unsnarl import formats
from unsnarl.api.reading import Options, read_options, time_order
from unsnarl.errors import UsageError
from unsnarl.types import Analyzed, Message, Receipt


class Table(Protocol):
    @property
    def columns(self) -> Any: ...


def is_table(value: object) -> bool:
    return _is_arrow(value) or hasattr(value, "assign")


def annotate(
    table: Any,
    run: Callable[[Iterable[Message]], Iterator[Analyzed]],
    options: Options,
    receipt: Receipt | None,
) -> Any:
    """Rows keep their order and index, whatever their order in time."""
    if any(options.get(name) for name in ("channels", "since", "until", "pseudonymize")):
        raise UsageError(
            "A table comes back with its own rows and cells, so it cannot be filtered or "
            "pseudonymized. Pass its rows as a list of dictionaries instead."
        )
    every_row = replace(read_options(options), include_system=True, strict=True)
    messages = list(formats.read_records(rows(table), every_row, receipt))
    order = time_order(messages)
    columns: dict[str, list[Any]] = {}
    if "id" not in _names(table):
        # `parent` and `thread` mean nothing without the ids that they refer to.
        columns["id"] = [message.id for message in messages]
    for at, result in zip(order, run(messages[at] for at in order), strict=True):
        for annotation in result.annotations:
            for name, value in asdict(annotation).items():
                if name not in columns:
                    columns[name] = [None] * len(messages)
                columns[name][at] = to_builtins(value)
    return with_columns(table, columns)


def rows(table: Any) -> list[dict[str, Any]]:
    return list(table.to_pylist() if _is_arrow(table) else table.to_dict("records"))


def with_columns(table: Any, columns: dict[str, list[Any]]) -> Any:
    if not _is_arrow(table):
        return table.assign(**columns)
    table = table.drop_columns([name for name in _names(table) if name in columns])
    for name, values in columns.items():
        table = table.append_column(name, [values])
    return table


def _names(table: Any) -> list[str]:
    return list(table.column_names if _is_arrow(table) else table.columns)


def _is_arrow(value: object) -> bool:
    return hasattr(value, "append_column")
