"""From chat, or its results, to what a reader wants of it: conversations, chunks and questions."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Unpack, cast, get_args

from unsnarl import insights, output
from unsnarl.api import tables
from unsnarl.api.analysis import AnalysisOptions, analyze
from unsnarl.api.reading import Chat, read_options
from unsnarl.errors import UsageError
from unsnarl.formats.writers import documents
from unsnarl.insights import Argument, Conversation, Question, channels
from unsnarl.insights.ledger import Status
from unsnarl.notebook import previewed
from unsnarl.text.sizes import Limits, SizeUnit
from unsnarl.types import Analyzed

#: Anything that `analyze` takes, or what it yields.
Source = Chat | tables.Table | Iterable[Analyzed]


@previewed
def conversations(chat: Source, **options: Unpack[AnalysisOptions]) -> Iterator[Conversation]:
    """Each conversation with its title, in the order in which they began."""
    return insights.conversations(_results(chat, ["threads"], options))


@previewed
def arguments(chat: Source, **options: Unpack[AnalysisOptions]) -> Iterator[Argument]:
    """Each conversation with the replies that take a side, and its confirmed answers."""
    return insights.arguments(_results(chat, ["stance"], options))


@previewed
def chunks(
    chat: Source,
    max_size: int | None = 2000,
    *,
    min_size: int | None = None,
    size_unit: SizeUnit | None = None,
    tokenizer: str | None = None,
    **options: Unpack[AnalysisOptions],
) -> Iterator[documents.Document]:
    """Conversations as dictionaries for a search index, cut at their topics and to `max_size`.

    Sizes are those of each `text`, in characters unless `tokenizer` names whose tokens to count.

    >>> chat = [
    ...     {"author": "ada", "text": "how do I reset my password?"},
    ...     {"author": "cy", "text": "@ada run passwd"},
    ... ]
    >>> [chunk["text"] for chunk in chunks(chat, max_size=40)]
    ['ada: how do I reset my password?', 'cy: @ada run passwd']
    """
    limits = Limits(min_size, max_size, size_unit, tokenizer)
    return output.documents_of(_results(chat, ["segments"], options), limits)


@previewed
def questions(
    chat: Source, status: Status | Sequence[Status] = (), **options: Unpack[AnalysisOptions]
) -> Iterator[Question]:
    """The questions, or those of some `status`, in the order in which they were asked.

    `since` and `until` choose them by when they were asked. An answer counts whenever it came.
    """
    wanted = {status} if isinstance(status, str) else set(status)
    if unknown := wanted.difference(get_args(Status)):
        raise UsageError(
            f"There is no status {min(unknown)!r}. Choose from: {', '.join(get_args(Status))}."
        )
    dates = {name: options.pop(name, None) for name in ("since", "until")}  # type: ignore[misc]
    how_to_read = {name: options.get(name) for name in ("timezone", "day_first")}
    period = read_options(cast(Any, dates | how_to_read))
    results = _results(chat, ["threads"], options, also_ours={*how_to_read, "receipt"})
    found = insights.questions(results, period.since, period.until, options.get("receipt"))
    return (question for question in found if not wanted or question.status in wanted)


def channel_health(chat: Source, **options: Unpack[AnalysisOptions]) -> channels.Health:
    """Each channel's keywords and overlaps, and advice on merging or splitting them."""
    return channels.channel_health(_results(chat, ["threads", "routing"], options))


def _results(
    chat: Any, tasks: list[str], options: AnalysisOptions, also_ours: Collection[str] = ()
) -> Iterable[Analyzed]:
    """Run the analyses that are needed, unless these are results already."""
    if tables.is_table(chat):
        chat = tables.rows(chat)
    if isinstance(chat, str | os.PathLike):
        first = []
    elif isinstance(chat, Sequence):
        first = list(chat[:1])
    else:
        rest = iter(chat)
        first = list(islice(rest, 1))
        chat = chain(first, rest)
    if not (first and isinstance(first[0], Analyzed)):
        return analyze(cast(Chat, chat), tasks, **options)
    if unused := options.keys() - also_ours:
        raise UsageError(f"These messages are already analysed. Give {min(unused)} to analyze.")
    return cast(Iterable[Analyzed], chat)
