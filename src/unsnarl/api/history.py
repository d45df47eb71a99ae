"""What routing is given beside the input: earlier chat, and descriptions of the channels."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from unsnarl.analyses.routing.descriptions import Descriptions, read_descriptions
from unsnarl.analyses.routing.policy import check_budget
from unsnarl.analyses.routing.settings import Channel
from unsnarl.api import tables
from unsnarl.api.reading import Chat, Options, read, read_masked, read_options
from unsnarl.types import Message, Receipt

_FILTERS = ("channels", "since", "until")


class Sources(NamedTuple):
    channels: dict[str, Channel]
    history: Iterator[Message]
    chat: Iterator[Message]


def read_sources(
    chat: Chat, history: Any, about: Descriptions | None, receipt: Receipt, options: Options
) -> Sources:
    """The filters among the options apply to `chat` alone."""
    channels, past = read_descriptions(about), Receipt()
    history = [] if history is None else rows_of(history)
    whole = cast(Options, {k: v for k, v in options.items() if k not in _FILTERS})
    if options.get("pseudonymize"):
        # Reasons quote the history, so one person must have one pseudonym in all three.
        parts = [(_as_messages(channels), Options(), None), (history, whole, past)]
        parts.append((chat, options, receipt))
        notes, earlier, later = read_masked(parts, options.get("key"), receipt)
        channels = _from_messages(notes, channels)
    else:
        earlier, later = (
            read(history, receipt=past, **whole),
            read(chat, receipt=receipt, **options),
        )
    return Sources(channels, _noted(earlier, past, receipt), later)


def take_history(
    chat: Any, reading: Options, options: dict[str, Any], receipt: Receipt
) -> tuple[Any, Options]:
    """Read what `history` and `descriptions` name, in `options`. Gives the input to go with it."""
    if (budget := options.get("budget")) is not None:
        check_budget(budget)
    history, about = options.get("history"), options.get("descriptions")
    if history is None and about is None:
        return chat, reading
    # A table cannot be masked, and is refused later.
    is_masked = reading.get("pseudonymize") and not tables.is_table(chat)
    undated = reading | {"since": None, "until": None}
    sources = read_sources(chat if is_masked else [], history, about, receipt, undated)
    options["descriptions"] = sources.channels
    options["history"] = None if history is None else sources.history
    if not is_masked:
        return chat, reading
    dates = read_options(reading)
    return sources.chat, Options(since=dates.since, until=dates.until)


def rows_of(chat: Any) -> Any:
    return tables.rows(chat) if tables.is_table(chat) else chat


def _as_messages(channels: Mapping[str, Channel]) -> list[Message]:
    """Channels' names and descriptions can name people too."""
    return [
        Message(id="", channel=name, text=about.description or "", attachments=about.keywords)
        for name, about in channels.items()
    ]


def _from_messages(notes: Iterable[Message], channels: Mapping[str, Channel]) -> dict[str, Channel]:
    return {
        note.channel or "": replace(about, description=note.text, keywords=note.attachments)
        for note, about in zip(notes, channels.values(), strict=True)
    }


def _noted(history: Iterable[Message], past: Receipt, receipt: Receipt) -> Iterator[Message]:
    yield from history
    if past.sources:
        counts = {
            "messages": past.messages,
            "left out": sum(past.left_out.values()),
            "skipped": sum(past.skipped.values()),
        }
        shown = (f"{n:,} {what}" for what, n in counts.items() if n or what == "messages")
        receipt.notes.append(f"History: {', '.join(shown)}.")
