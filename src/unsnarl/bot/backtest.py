"""What the bot would have said, had it been listening to an export."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from unsnarl.analyses.routing.settings import Channel
from unsnarl.bot.policy import Advice, Limits, Policy, Told
from unsnarl.store.rows import batches
from unsnarl.types import Message

_ROUTES_SHOWN = 10


class Backtest:
    def __init__(self, policy: Policy, limits: Limits, channels: Mapping[str, Channel]) -> None:
        policy.describe(channels)
        self._policy, self._limits = policy, limits
        self._told = deque[Told]()
        self._messages = self._held_back = self._timeless = 0
        #: By the channel posted in, and the one suggested if any.
        self._nudges = Counter[tuple[str | None, str | None]]()

    def learn(self, history: Iterable[Message]) -> None:
        for batch in batches(history):
            self._policy.learn(batch)
        self._policy.settle()

    def nudges(self, messages: Iterable[Message]) -> Iterator[dict[str, Any]]:
        for batch in batches(messages):
            self._messages += len(batch)
            for advice in self._policy.hear(batch, [True] * len(batch)):
                if self._is_allowed(advice.message):
                    self._nudges[advice.message.channel, advice.suggest] += 1
                    yield _record(advice)

    def summary(self) -> Iterator[tuple[str, str]]:
        """Lines, each with its heading. Call it once `nudges` has run out."""
        total, rate = self._nudges.total(), 1000 * self._nudges.total() / max(self._messages, 1)
        yield "Heard", f"{self._messages:,} messages, of which {self._policy.openers:,} openers"
        yield "Nudged", f"{total:,}, or {rate:.1f} in 1,000 messages"
        for (posted, suggest), count in self._nudges.most_common(_ROUTES_SHOWN):
            outcome = f"to #{suggest}" if suggest else "answered before"
            yield "", f"{count:,} {f'in #{posted} ' if posted else ''}{outcome}"
        if self._held_back:
            yield "Withheld", f"{self._held_back:,} more, by the cool-down or a channel's cap"
        if self._timeless:
            yield "Note", f"{self._timeless:,} nudged messages have no time, so no limit applied"
        if missing := self._policy.openers_missing:
            yield (
                "Note",
                (
                    f"It suggests no channel before it has read {missing:,} more openers, in two "
                    "channels or more. Give an earlier export as --history."
                ),
            )

    def _is_allowed(self, message: Message) -> bool:
        if message.time is None:
            self._timeless += 1
            return True
        while self._told and message.time - self._told[0].time > self._limits.reach:
            self._told.popleft()
        new = Told(message.time, message.person, message.channel)
        if is_allowed := self._limits.allow(new, self._told):
            self._told.append(new)
        self._held_back += not is_allowed
        return is_allowed


def _record(advice: Advice) -> dict[str, Any]:
    message, earlier = advice.message, advice.earlier
    return {
        "id": message.id,
        "channel": message.channel,
        "time": message.time and message.time.isoformat().replace("+00:00", "Z"),
        "author": message.author,
        "text": message.text,
        "suggest": advice.suggest,
        "words": advice.words,
        "asked_before": earlier and earlier.question.id,
        "answer": earlier and earlier.answer.id,
    }
