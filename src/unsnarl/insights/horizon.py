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
    """The extent of a stream: its first and latest times, and the length of each channel."""

    def __init__(self) -> None:
        self._start: datetime | None = None
        self._end: datetime | None = None
        self._lengths: Counter[str | None] = Counter()

    def add(self, message: Message) -> int:
        """Count a message, and return its rank in its channel."""
        if message.time and (self._end is None or message.time > self._end):
            self._start, self._end = self._start or message.time, message.time
        if not message.system:
            self._lengths[message.channel] += 1
        return self._lengths[message.channel]

    def outlasts(self, channel: str | None, rank: int, time: datetime | None) -> bool:
        """Whether the stream went on for long enough after a message to show its replies."""
        if self._lengths[channel] - rank >= SCROLLBACK:
            return True
        return bool(time and self._end and self._end - time >= PATIENCE)

    def remarks_on(self, since: datetime | None, until: datetime | None) -> list[str]:
        """For the receipt, if a period misses the stream altogether."""
        if self._start is None or self._end is None:
            return ["The input has no times to choose a period by"] if since or until else []
        if (since and since > self._end) or (until and until <= self._start):
            span = f"{self._start.date()} to {self._end.date()}"
            return [f"The input runs from {span}, so nothing is in the period"]
        return []
