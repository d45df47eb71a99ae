"""From a stream of linked messages to whole conversations."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import msgspec

from unsnarl.insights.horizon import Horizon, Outlasted
from unsnarl.insights.shelf import Row, shelved
from unsnarl.insights.titles import conversation_title
from unsnarl.notebook import Shown, table
from unsnarl.types import Analyzed, Link, Receipt


class Conversation(Shown, msgspec.Struct, frozen=True, kw_only=True):
    """The messages of one channel that share a thread."""

    #: `Link.thread`: normally the id of its first message. Unique within its channel.
    id: str
    channel: str | None
    title: str
    #: In input order.
    messages: list[Analyzed]
    #: Authors' names, in the order in which they first spoke.
    people: list[str]
    start: datetime | None
    end: datetime | None
    #: Where each message stood in the input, from 0.
    positions: list[int]

    def _cells_(self) -> dict[str, Any]:
        known = {name: getattr(self, name) for name in ("id", "channel", "start", "title")}
        return known | {"messages": len(self.messages), "people": len(self.people)}

    def _repr_html_(self) -> str:
        return table(self.messages, self.title)


def conversations(results: Iterable[Analyzed]) -> Iterator[Conversation]:
    """Gather results into conversations, in the order in which these began.

    A reply may come at any distance, so the input is read to its end first. It waits on disk:
    memory holds one conversation at a time.
    """
    with shelved(results) as shelf:
        yield from map(conversation_of, shelf.by_conversation())


def conversation_of(rows: list[Row]) -> Conversation:
    results = [row.result for row in rows]
    title = conversation_title([result.message for result in results])
    return gathered(results, [row.position for row in rows], title)


def select(
    results: Iterable[Analyzed],
    since: datetime | None = None,
    until: datetime | None = None,
    receipt: Receipt | None = None,
) -> Iterator[Analyzed]:
    """Keep, in order, every message of each conversation that has one in [since, until).

    A conversation with no times at all is in no period. A question just before `until` does not
    become "too recent" for being near the cut.
    """
    if since is None and until is None:
        yield from results
        return
    with shelved(results) as shelf:
        if receipt:
            receipt.notes += shelf.horizon.remarks_on(since, until)
        cut, ranks = Horizon(), Horizon()
        for row in shelf.touching(since, until):
            cut.add(row.result.message)
        for _, rank, result in shelf.touching(since, until):
            channel, time = result.message.channel, result.message.time
            is_near_cut = not cut.outlasts(channel, ranks.add(result.message), time)
            if is_near_cut and shelf.horizon.outlasts(channel, rank, time):
                yield Analyzed(result.message, (*result.annotations, Outlasted()))
            else:
                yield result


def gathered(results: list[Analyzed], positions: list[int], title: str) -> Conversation:
    messages = [result.message for result in results]
    times = [message.time for message in messages if message.time]
    return Conversation(
        id=results[0].get(Link).thread,
        channel=messages[0].channel,
        title=title,
        messages=results,
        people=list(dict.fromkeys(message.author for message in messages if message.author)),
        start=min(times, default=None),
        end=max(times, default=None),
        positions=positions,
    )
