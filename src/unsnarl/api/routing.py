"""Which channel a message belongs in: for a whole chat, or message by message."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar, Unpack, cast, overload

from msgspec.structs import replace

from unsnarl.analyses.routing.descriptions import Descriptions, read_descriptions
from unsnarl.analyses.routing.methods import Routing
from unsnarl.analyses.routing.policy import BUDGET, MAX_CHANNELS, check_budget, openers_needed
from unsnarl.analyses.routing.router import Router
from unsnarl.analyses.routing.settings import Channel
from unsnarl.api import tables
from unsnarl.api.analysis import AnalysisOptions, analyze
from unsnarl.api.reading import Chat, Options, read, read_masked, read_options
from unsnarl.errors import ModelError
from unsnarl.loading import Plan
from unsnarl.types import Analyzed, LeftAlone, Message, Receipt, Route

_Table = TypeVar("_Table", bound=tables.Table)
_FILTERS = ("channels", "since", "until")


class RouteOptions(AnalysisOptions, total=False):
    #: Chat to learn from first. All of it counts as past, and the filters do not apply to it.
    history: Chat | tables.Table | None
    #: Learn from the input too, each message after it is scored. With no history, it always does.
    learn: bool
    #: The share of rightly placed openers that may get a suggestion. By default, 0.01.
    budget: float | None
    #: What each channel is for: a dictionary, or a YAML or JSON file.
    descriptions: Descriptions | None


@overload
def route(chat: _Table, **options: Unpack[RouteOptions]) -> _Table: ...
@overload
def route(chat: Chat, **options: Unpack[RouteOptions]) -> Iterator[Analyzed]: ...
def route(chat: Any, **options: Any) -> Any:
    """Score each message for every channel, and suggest a better one where it is misplaced.

    >>> about = {"pets": "dogs and cats", "linux": "kernels, drivers and the shell"}
    >>> (result,) = route([{"text": "my puppy chews everything"}], descriptions=about)
    >>> max(result.channel_scores, key=result.channel_scores.get)
    'pets'
    """
    receipt = options["receipt"] = options.get("receipt") or Receipt()
    if (budget := options.get("budget")) is not None:
        check_budget(budget)
    channels = options["descriptions"] = read_descriptions(options.get("descriptions"))
    reading = cast(Options, {k: options[k] for k in Options.__annotations__ if k in options})
    history, past = _rows(options.get("history")), Receipt()
    unfiltered = cast(Options, {k: v for k, v in reading.items() if k not in _FILTERS})
    dates, is_table = read_options(reading), tables.is_table(chat)
    if not is_table:
        # What was said before the period is still learned from.
        options["since"] = options["until"] = reading["since"] = reading["until"] = None

    if reading.get("pseudonymize") and not is_table and (history is not None or channels):
        # Reasons quote the history, so one person must have one pseudonym in both.
        parts: list[tuple[Chat, Options, Receipt | None]]
        parts = [(as_messages(channels), Options(), None), (history or [], unfiltered, past)]
        parts.append((chat, reading, receipt))
        notes, earlier, chat = read_masked(parts, reading.get("key"), receipt)
        options = {name: value for name, value in options.items() if name not in reading}
        options["descriptions"] = from_messages(notes, channels)
        options["history"] = None if history is None else earlier
    elif history is not None:
        options["history"] = read(history, receipt=past, **unfiltered)
    results = analyze(chat, ["routing"], **options)
    _note_history(past, receipt)
    if is_table:
        return results
    if dates.since or dates.until:
        results = _between(results, dates.since, dates.until)
    return _tallied(results, receipt, budget or BUDGET)


def router(
    history: Chat | tables.Table | None = None,
    *,
    budget: float | None = None,
    descriptions: Descriptions | None = None,
    model: str | Path | None = None,
    method: str | None = None,
    encoder: str | None = None,
) -> Router:
    """A router to drive yourself. The same history always gives the same router."""
    if budget is not None:
        check_budget(budget)
    plan = Plan(
        ["routing"],
        model=model,
        method=method,
        encoder=encoder,
        history=None if history is None else read(_rows(history)),
        budget=budget,
        descriptions=read_descriptions(descriptions),
    )
    chosen, setup = plan.steps["routing"]
    if isinstance(analysis := chosen.start(setup), Routing):
        return analysis.router
    raise ModelError(f"The model {setup.model.name} offers no router. Use unsnarl.route.")


def _rows(chat: Any) -> Any:
    return tables.rows(chat) if tables.is_table(chat) else chat


def as_messages(channels: Mapping[str, Channel]) -> list[Message]:
    """Channels' names and descriptions can name people too."""
    return [
        Message(id="", channel=name, text=about.description or "", attachments=about.keywords)
        for name, about in channels.items()
    ]


def from_messages(notes: Iterable[Message], channels: Mapping[str, Channel]) -> dict[str, Channel]:
    return {
        note.channel or "": replace(about, description=note.text, keywords=note.attachments)
        for note, about in zip(notes, channels.values(), strict=True)
    }


def _note_history(past: Receipt, receipt: Receipt) -> None:
    if past.sources:
        counts = {
            "messages": past.messages,
            "left out": sum(past.left_out.values()),
            "skipped": sum(past.skipped.values()),
        }
        shown = (f"{n:,} {what}" for what, n in counts.items() if n or what == "messages")
        receipt.notes.append(f"History: {', '.join(shown)}.")


def _between(
    results: Iterable[Analyzed], since: datetime | None, until: datetime | None
) -> Iterator[Analyzed]:
    for result in results:
        if (
            (time := result.message.time)
            and time >= (since or time)
            and not (until and time >= until)
        ):
            yield result


def _tallied(results: Iterable[Analyzed], receipt: Receipt, budget: float) -> Iterator[Analyzed]:
    outcomes, known = Counter[LeftAlone | None](), 0
    for result in results:
        found = result.get(Route)
        outcomes[found.left_alone] += 1
        known = len(found.channel_scores)
        yield result
    openers, early = outcomes.total() - outcomes["reply"], outcomes["too little history"]
    receipt.notes.append(
        f"Suggested another channel for {outcomes[None]:,} of {openers:,} openers."
    )
    if known < 2:
        receipt.notes.append("Routing needs two channels or more. Give a workspace as --history.")
    elif early:
        receipt.notes.append(
            f"{early:,} openers came too early to be judged: a budget of {100 * budget:g}% needs "
            f"{openers_needed(budget):,} earlier ones. Give more --history, or a larger --budget."
        )
    if beyond := outcomes["too many channels"]:
        receipt.notes.append(
            f"{beyond:,} openers were not judged: routing knows only the first {MAX_CHANNELS} "
            "channels to appear. Choose others by naming them in --descriptions."
        )
