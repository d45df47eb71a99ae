"""Who is opening a conversation, and who has been around, from what the platform recorded."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

from unsnarl.types import Message

#: Someone who wrote in the channel this recently is taken to be going on, not starting.
_PAUSE_SECONDS = 6 * 3600
_VETERAN_MESSAGES = 50
_REMEMBERED = 50_000


class Visit(NamedTuple):
    opens: bool
    veteran: bool


class Visits:
    """Needs no inferred links, so routing runs alone, and gives the same scores in `analyze`."""

    def __init__(self) -> None:
        self._threads: OrderedDict[Hashable, bool] = OrderedDict()
        self._last_spoke: OrderedDict[Hashable, float] = OrderedDict()
        self._messages: OrderedDict[Hashable, int] = OrderedDict()

    def look(self, message: Message) -> Visit:
        person, channel = message.person, message.channel
        opens = not (
            message.reply_to
            or message.system
            or message.bot
            or message.text.startswith("@")
            or (message.root not in (None, message.id) and (channel, message.root) in self._threads)
        )
        if opens and message.time and (last := self._last_spoke.get((channel, person))):
            opens = abs(message.time.timestamp() - last) > _PAUSE_SECONDS
        return Visit(opens, self._messages.get(person, 0) >= _VETERAN_MESSAGES)

    def note(self, message: Message) -> Visit:
        """Like `look`, and the message is remembered."""
        visit, person = self.look(message), message.person
        if visit.opens or message.root:
            _remember(self._threads, (message.channel, message.root or message.id), True)
        if person and not message.system:
            _remember(self._messages, person, self._messages.get(person, 0) + 1)
            if message.time:
                _remember(self._last_spoke, (message.channel, person), message.time.timestamp())
        return visit


def _remember[Value](latest: OrderedDict[Hashable, Value], key: Hashable, value: Value) -> None:
    latest[key] = value
    latest.move_to_end(key)
    if len(latest) > _REMEMBERED:
        latest.popitem(last=False)
