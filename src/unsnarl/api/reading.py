"""Getting messages from whatever a caller has."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypedDict, Unpack

from unsnarl import formats, registry
from unsnarl.errors import UsageError
from unsnarl.formats.base import Witness
from unsnarl.notebook import previewed
from unsnarl.scratch import spooled
from unsnarl.types import Message, Receipt

PathLike = str | os.PathLike[str]
#: One path or several, messages, or dictionaries with at least a `text`.
Chat = PathLike | Iterable[PathLike] | Iterable[Message] | Iterable[Mapping[str, Any]]


class Options(TypedDict, total=False):
    """How to read. Each is the command line's option of the same name."""

    format: str | None
    encoding: str | None
    timezone: str | None
    day_first: bool | None
    columns: Mapping[str, str]
    include_system: bool
    include_private: bool
    channels: Sequence[str]
    since: date | str | None
    until: date | str | None
    strict: bool
    pseudonymize: bool
    key: PathLike | None


@previewed
def read(
    chat: Chat, *more: PathLike, receipt: Receipt | None = None, **options: Unpack[Options]
) -> Iterator[Message]:
    """The messages of one or more exports, in time order.

    Pass a `Receipt` to learn what was skipped or guessed; it is complete after the last message.
    """
    if isinstance(chat, str | os.PathLike):
        chat = [chat, *more]
    key = options.get("key")
    if not options.get("pseudonymize"):
        if key:
            raise UsageError("--key has no effect without --pseudonymize. Give both.")
        return _messages(chat, read_options(options), receipt, None)
    from unsnarl.pseudonyms import Census, pseudonymize

    census = Census()
    messages = _messages(chat, read_options(options), receipt, census.note)
    return pseudonymize(messages, Path(key) if key else None, receipt, census)


def read_masked(
    parts: Sequence[tuple[Chat, Options, Receipt | None]], key: PathLike | None, receipt: Receipt
) -> list[Iterator[Message]]:
    """Several chats under one set of pseudonyms. They may be used in any order."""
    from unsnarl.pseudonyms import Census, pseudonymize

    census, sizes = Census(), [0] * len(parts)

    def joined() -> Iterator[Message]:
        for at, (chat, options, own_receipt) in enumerate(parts):
            sources = [chat] if isinstance(chat, str | os.PathLike) else chat
            for message in _messages(sources, read_options(options), own_receipt, census.note):
                sizes[at] += 1
                yield message

    masked = pseudonymize(joined(), Path(key) if key else None, receipt, census)
    # Everything is read before the first message comes out, so the sizes are known by then.
    masked = chain(list(islice(masked, 1)), masked)
    return [*(_set_aside(islice(masked, size)) for size in sizes[:-1]), masked]


def _set_aside(messages: Iterable[Message]) -> Iterator[Message]:
    """Read them to their end now, and give them again from disk."""

    def kept() -> Iterator[Message]:
        with spooled(messages) as spool:
            yield from spool

    again = kept()
    return chain(list(islice(again, 1)), again)


def read_options(options: Options) -> formats.ReadOptions:
    fields: dict[str, Any] = {k: v for k, v in options.items() if k not in ("pseudonymize", "key")}
    for name in ("since", "until"):
        if (time := fields.get(name)) is not None:
            zone, day_first = options.get("timezone"), options.get("day_first")
            fields[name] = formats.parse_time(str(time), zone, day_first)
    channels = options.get("channels", ())
    fields["channels"] = (channels,) if isinstance(channels, str) else tuple(channels)
    fields["columns"] = dict(options.get("columns", {}))
    return formats.ReadOptions(**fields)


def time_order(messages: Sequence[Message]) -> list[int]:
    """A stable order by time. A message with no time stays after the one before it."""
    times, latest = [], datetime.min.replace(tzinfo=UTC)
    for message in messages:
        latest = message.time or latest
        times.append(latest)
    return sorted(range(len(messages)), key=times.__getitem__)


def _messages(
    chat: Iterable[Any],
    options: formats.ReadOptions,
    receipt: Receipt | None,
    witness: Witness | None,
) -> Iterator[Message]:
    entries = iter(chat)
    first = next(entries, None)
    if first is None:
        return iter(())
    entries = chain([first], entries)
    if isinstance(first, str | os.PathLike):
        paths = [os.fspath(path) for path in entries]
        return formats.read(paths, options, receipt, plugins=registry.formats(), witness=witness)
    if isinstance(first, Message):
        if options != formats.ReadOptions(include_system=options.include_system):
            raise UsageError("These messages are already read. Pass the options to unsnarl.read.")
        return entries
    if not isinstance(first, Mapping):
        raise TypeError(f"expected paths, messages or dictionaries, not {type(first).__name__}")
    if not isinstance(chat, Sequence):
        return formats.read_records(entries, options, receipt, witness=witness)
    messages = list(formats.read_records(chat, options, receipt, witness=witness))
    return (messages[at] for at in time_order(messages))
