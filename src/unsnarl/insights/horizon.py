"""Where an export ends, which decides whether silence after a message means anything."""

from collections import Counter
from datetime import datetime, timedelta

from unsnarl.types import Annotation, Message

#: A message has had its chance of a reply once the export goes on for this long after it,
PATIENCE = timedelta(hours=24)
#: or once this many later messages have pushed it out of sight in its channel.
SCROLLBACK = 50


class Outlasted(Annotation, frozen=True):
    """Marks a message that had its chance of a reply in a part of the export that was cut off.

    It has no fields, so it adds nothing to any output.
    """


class Horizon:
    """The end of a stream: its latest time, and the length of each channel."""

    def __init__(self) -> None:
        self._end: datetime | None = None
        self._lengths: Counter[str | None] = Counter()

    def add(self, message: Message) -> int:
        """Count a message, and return its rank in its channel."""
        if message.time and (self._end is None or message.time > self._end):
            self._end = message.time
        if not message.system:
            self._lengths[message.channel] += 1
        return self._lengths[message.channel]

    def outlasts(self, channel: str | None, rank: int, time: datetime | None) -> bool:
        """Whether the stream went on for long enough after a message to show its replies."""
        if self._lengths[channel] - rank >= SCROLLBACK:
            return True
        return bool(time and self._end and self._end - time >= PATIENCE)
