"""Cuts a stream into partitions, which the per-channel analyses can take in any order, anywhere.

The cuts depend on the messages alone. One core works through the very partitions that a cluster
would, and that is why they give the same results.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import chain, islice
from typing import NamedTuple

from msgspec.structs import replace

from unsnarl.analyses.recall import Key, Recall
from unsnarl.text.tokens import MAX_CHARACTERS
from unsnarl.types import Message

#: A partition answers for at most this many messages: of several channels, or of part of one.
PARTITION = 4096
#: The stream is dealt out a round at a time, which ends at so many messages or characters.
ROUND, ROUND_CHARACTERS = 32_768, 8_000_000
#: A partition first reads what was said just before in each of its rooms: a little in any case,
#: and more if it was said lately.
LEAST_WARM_UP, WARM_UP, LATELY = 12, 128, timedelta(hours=3)
#: And it reads on in each room, though no further than this into the next round.
LOOK_AHEAD, OVERLAP = 32, 2048


class Partition(NamedTuple):
    #: In the order of the stream: its own messages, and others for context.
    messages: list[Message]
    #: Where its own are in `messages`.
    own: list[int]


class Round(NamedTuple):
    messages: list[Message]
    partitions: list[Partition]
    #: The partition that answers for each message.
    owners: list[int]


def rounds(messages: Iterable[Message]) -> Iterator[Round]:
    stream = iter(messages)
    distant = Recall[tuple[int, Message]](PARTITION)
    start, past, coming = 0, list[Message](), list[Message]()
    while True:
        waiting = iter(coming)
        if not (present := list(_one_round(chain(waiting, stream)))):
            return
        coming = list(islice(chain(waiting, stream), OVERLAP))
        yield _Dealer(past, present, coming, start, distant).deal()
        for position, message in enumerate(past if coming else (), start):
            gist = replace(message, text=message.text[:MAX_CHARACTERS], meta={})
            distant[message.channel, message.id] = position, gist
        start, past = start + len(past), present


def _one_round(stream: Iterator[Message]) -> Iterator[Message]:
    characters = 0
    for message in islice(stream, ROUND):
        yield message
        characters += len(message.text)
        if characters >= ROUND_CHARACTERS:
            return


class _Dealer:
    """Knows a message by its place in three rounds laid end to end. Older places are negative."""

    def __init__(
        self,
        past: list[Message],
        present: list[Message],
        coming: list[Message],
        start: int,
        distant: Recall[tuple[int, Message]],
    ) -> None:
        self._present, self._start, self._distant = present, start, distant
        self._places = range(len(past), len(past) + len(present))
        self._held = held = past + present + coming
        self._by_id = {(held[at].channel, held[at].id): at for at in range(self._places.stop)}
        self._room_of = list(map(_room, held))
        self._rooms = defaultdict[Key, list[int]](list)
        for at, message in enumerate(held):
            if not message.system:
                self._rooms[self._room_of[at]].append(at)

    def deal(self) -> Round:
        shares, owners = list(self._shares()), [0] * len(self._present)
        for number, share in enumerate(shares):
            for at in share:
                owners[at - self._places.start] = number
        return Round(self._present, list(map(self._partition, shares)), owners)

    def _shares(self) -> Iterator[list[int]]:
        """Cut each channel into pieces, and pack those that begin at about the same time."""
        channels = defaultdict[str | None, list[int]](list)
        for at in self._places:
            channels[self._held[at].channel].append(at)
        pieces = sorted(
            places[first : first + PARTITION]
            for places in channels.values()
            for first in range(0, len(places), PARTITION)
        )
        share = list[int]()
        for piece in pieces:
            if len(share) + len(piece) > PARTITION:
                yield sorted(share)
                share = []
            share += piece
        yield sorted(share)

    def _partition(self, own: Sequence[int]) -> Partition:
        read = {at: self._held[at] for at in chain(own, self._neighbours(own))}
        read.update(self._answered(own))
        places, is_own = sorted(read), set(own)
        return Partition(
            [read[at] for at in places], [row for row, at in enumerate(places) if at in is_own]
        )

    def _neighbours(self, own: Sequence[int]) -> Iterator[int]:
        firsts = {self._room_of[at]: at for at in reversed(own)}
        lasts = {self._room_of[at]: at for at in own}
        for room, first in firsts.items():
            places, now = self._rooms[room], self._held[first].time
            begin, end = bisect_left(places, first), bisect_left(places, lasts[room] + 1)
            yield from places[end : end + LOOK_AHEAD]
            for count, at in enumerate(reversed(places[max(begin - WARM_UP, 0) : begin])):
                then = self._held[at].time
                if count >= LEAST_WARM_UP and now and then and now - then > LATELY:
                    break
                yield at

    def _answered(self, own: Sequence[int]) -> Iterator[tuple[int, Message]]:
        """Recorded parents and the openers of recorded threads, however long ago they were."""
        messages = [self._held[at] for at in own]
        for key in {(m.channel, id) for m in messages for id in (m.reply_to, m.root) if id}:
            if (at := self._by_id.get(key)) is not None:
                yield at, self._held[at]
            elif found := self._distant.get(key):
                yield found[0] - self._start, found[1]


def _room(message: Message) -> Key:
    """A channel's top level, or one recorded thread in it."""
    return message.channel, None if message.root == message.id else message.root
