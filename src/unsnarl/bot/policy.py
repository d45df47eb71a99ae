"""Whom the bot would tell what. It knows no platform, no store and no clock."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from unsnarl.analyses.contract import Item, Setup, prepare
from unsnarl.analyses.routing.blend import Blend
from unsnarl.analyses.routing.router import Router
from unsnarl.analyses.routing.settings import Channel, Settings
from unsnarl.bot.memory import Answered, Memory
from unsnarl.errors import UsageError
from unsnarl.insights.remark import Remark
from unsnarl.loading import Plan
from unsnarl.text.encoder import Floats
from unsnarl.types import Analyzed, Link, Message, Route

DAY = timedelta(days=1)
#: The share of openers that may be pointed elsewhere. It is twice `route`'s, since a live history
#: holds the misplaced ones too, and they use it up.
_BUDGET = 0.02
#: Each multiplies the budget.
LEVELS = {"off": 0.0, "low": 0.5, "normal": 1.0, "high": 2.0}
#: With descriptions alone, how much likelier another channel must be, in log-odds.
_DESCRIBED_MARGIN = 3.0
#: As a cosine.
_NEAR_COPY = 0.75


class Advice(NamedTuple):
    """Either a better channel with the words that point to it, or an earlier answer."""

    message: Message
    suggest: str | None = None
    words: tuple[str, ...] = ()
    earlier: Answered | None = None

    @property
    def reveals(self) -> str | None:
        """The channel that the author must be able to see."""
        return self.earlier.question.channel if self.earlier else self.suggest


class Told(NamedTuple):
    """What the limits need to know of a nudge."""

    time: datetime
    person: str | None
    channel: str | None


@dataclass(frozen=True)
class Limits:
    """They run on the messages' own times, so a replay meets them as the live chat did."""

    cool_down: timedelta = DAY
    #: Nudges in one channel in any 24 hours.
    channel_cap: int = 3

    def __post_init__(self) -> None:
        if self.cool_down < timedelta(0) or self.channel_cap < 1:
            raise UsageError("--cool-down is 0 or more hours, and --channel-cap is 1 or more.")

    @property
    def reach(self) -> timedelta:
        """Nudges further apart than this have no bearing on each other."""
        return max(self.cool_down, DAY)

    def allow(self, new: Told, earlier: Collection[Told]) -> bool:
        own = (old for old in earlier if new.person is not None and old.person == new.person)
        if any(abs(new.time - old.time) < self.cool_down for old in own):
            return False
        nearby = (old for old in earlier if abs(new.time - old.time) < DAY)
        return sum(old.channel == new.channel for old in nearby) < self.channel_cap


def plan() -> Plan:
    """The models that a policy needs."""
    return Plan(["threads", "routing"], live=True)


class Policy:
    """One workspace. Messages come in time order, and the size of a batch changes nothing."""

    def __init__(
        self, models: Plan, *, learns_words: bool = True, sensitivity: float = 1.0
    ) -> None:
        method, setup = models.steps["threads"]
        self._threads, self._encoder = method.start(setup), setup.encoder
        self._router = _router(models.steps["routing"].setup, learns_words)
        self._sensitivity, self._channels = sensitivity, dict[str, Channel]()
        self._vouched = defaultdict[str | None, list[Floats]](list)
        self.memory = Memory()
        #: How many messages it has weighed. All others were replies, bots' posts or the like.
        self.openers = 0

    @property
    def openers_missing(self) -> int:
        return self._router.openers_missing

    def describe(self, channels: Mapping[str, Channel]) -> None:
        for name, channel in channels.items():
            if self._channels.get(name) != channel:
                self._channels[name] = channel
                scaled = channel.sensitivity * self._sensitivity
                self._router.describe(name, replace(channel, sensitivity=scaled))

    def learn(self, messages: Sequence[Message]) -> None:
        """Take in messages about which nobody is to be nudged."""
        self.hear(messages, [False] * len(messages))

    def settle(self) -> None:
        """The history has ended."""
        self._router.settle()

    def hear(self, messages: Sequence[Message], are_due: Sequence[bool]) -> list[Advice]:
        """Weigh each message that is due a decision, and only then learn from it."""
        items, advice, learned = prepare(messages, self._encoder), [], 0
        for at, (item, link) in enumerate(zip(items, self._threads.feed(items), strict=True)):
            message = item.message
            if message.channel and message.channel not in self._channels:
                self._router.learn_items(items[learned:at])
                self.describe({message.channel: Channel()})
                learned = at
            opens = isinstance(link, Link) and _opens(message, link)
            asks = opens and _asks(message)
            if opens and are_due[at] and "edited" not in message.meta:
                self._router.learn_items(items[learned:at])
                self.openers, learned = self.openers + 1, at + 1
                advice.append(self._advice(item, self._router.feed_opener(item), asks))
            self.memory.add(Analyzed(message, (link,)), item.vector if asks else None)
        self._router.learn_items(items[learned:])
        return [each for each in advice if each]

    def belongs(self, message: Message) -> None:
        """One example seldom outweighs a history, so its near copies are exempt as well."""
        self._router.belongs(message)
        self._vouched[message.channel].append(prepare([message], self._encoder)[0].vector)

    def moved(self, message: Message, channel: str) -> None:
        """It is an example of its new channel, and waits for no answer in the old one."""
        self.memory.forget([message.id])
        self._router.learn([Message(id=message.id, channel=channel, text=message.text)])

    def forget(self, ids: Collection[str]) -> None:
        """They are never quoted again. Only a new policy has unlearned their words."""
        self.memory.forget(ids)
        self._router.forget(ids)

    def places_for(self, text: str, channels: Iterable[str]) -> list[tuple[str, tuple[str, ...]]]:
        """Those of some channels that a question could go in, best first, each with its words."""
        message = Message(id="", text=text)
        scores = self._router.route(message, opens=True).channel_scores
        best = sorted(scores.keys() & set(channels), key=lambda name: (-scores[name], name))[:3]
        likely = (name for name in best if 4 * scores[name] >= scores[best[0]])
        reasons = ((name, self._router.explain(message, name).words) for name in likely)
        return [(name, words) for name, words in reasons if words]

    def _advice(self, item: Item, route: Route, asks: bool) -> Advice | None:
        message = item.message
        if not self._channels.get(message.channel or "", Channel()).sensitivity * self._sensitivity:
            return None
        belongs = any(each @ item.vector >= _NEAR_COPY for each in self._vouched[message.channel])
        if route.suggest and route.suggest_reason and not belongs:
            return Advice(message, route.suggest, route.suggest_reason.words)
        earlier = self.memory.answered_before(message, item.vector) if asks else None
        return Advice(message, earlier=earlier) if earlier else None


def _router(setup: Setup, learns_words: bool) -> Router:
    settings = setup.model.settings(Settings)
    if not learns_words:
        # With a fixed margin nothing is fitted to messages, not even a threshold.
        settings = replace(settings, margin=_DESCRIBED_MARGIN, echo_weight=0)
    router = Router(
        Blend(setup, settings), setup.encoder, settings, _BUDGET if learns_words else None
    )
    router.learns_words = learns_words
    return router


def _opens(message: Message, link: Link) -> bool:
    is_spoken = not (message.bot or message.system)
    return is_spoken and link.parent == message.id and not message.text.startswith("@")


def _asks(message: Message) -> bool:
    remark = Remark(message.text, ())
    return remark.may_ask and remark.has_subject
