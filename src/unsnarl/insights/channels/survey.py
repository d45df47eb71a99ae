"""Follows routed messages, and sums up the health of their channels."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import compress, pairwise
from typing import NamedTuple

from msgspec import Struct

from unsnarl.insights.channels import shape
from unsnarl.insights.channels.keywords import Usage, topic_words
from unsnarl.insights.prose import name_words
from unsnarl.text.encoder import Floats, static_encoder
from unsnarl.text.tokens import tokenize
from unsnarl.types import Analyzed, Link, Reason, Route, first_of

#: For each channel, at most this many conversations are kept, and this much of the start of each.
_SAMPLE, _CHARACTERS = 512, 400
_FEWEST_WORDS, _MISPLACED, _PERIODS = 3, 200, 4
#: Two channels overlap if each has this many openers, and this share of them fit the other best.
_OVERLAP_OPENERS, _OVERLAP = 20, 0.12


class Topic(Struct, frozen=True):
    #: Of the channel's conversations.
    share: float
    words: list[str]


class Period(Struct, frozen=True):
    start: datetime | None
    end: datetime | None
    words: list[str]
    #: From 0, on the same subjects as the first period, to 1, with nothing in common.
    drift: float


class ChannelHealth(Struct, frozen=True):
    name: str
    messages: int
    about: list[str]
    #: A row of the confusion matrix: how many of its openers fitted each channel best.
    fits: dict[str, int]
    #: Its two topics, if they are so far apart that it could be split.
    topics: list[Topic]
    #: Equal shares of its conversations, oldest first. Empty if there are too few.
    periods: list[Period]


class Overlap(Struct, frozen=True):
    """Two channels that could be merged, and the share of each's openers that fit the other."""

    channels: tuple[str, str]
    shares: tuple[float, float]


class Misplaced(Struct, frozen=True):
    #: Its place in the input, from 0.
    position: int
    id: str
    suggest: str
    #: The probability of the suggested channel, and of its own.
    score: float
    own_score: float
    reason: Reason | None


class Health(Struct, frozen=True):
    #: The busiest first.
    channels: list[ChannelHealth]
    overlaps: list[Overlap]
    #: The likeliest first.
    misplaced: list[Misplaced]
    #: Openers that came before there was enough history to judge them.
    too_early: int
    #: Openers in channels that the router had no room for.
    beyond_limit: int


class _Start(NamedTuple):
    time: datetime | None
    text: str


class _Channel:
    def __init__(self) -> None:
        self.messages = 0
        self.fits = Counter[str]()
        #: Conversations spread evenly over the channel's life: one in every `_stride`.
        self.sample: dict[str, _Start] = {}
        self.people: set[str] = set()
        self._conversations, self._stride = 0, 1

    def add(self, result: Analyzed, thread: str, starts: bool) -> None:
        message = result.message
        self.messages += 1
        if starts and thread not in self.sample:
            if self._conversations % self._stride == 0:
                if len(self.sample) == _SAMPLE:
                    self.sample, self._stride = dict([*self.sample.items()][::2]), 2 * self._stride
                self.sample[thread] = _Start(message.time, "")
            self._conversations += 1
        if (kept := self.sample.get(thread)) and len(kept.text) < _CHARACTERS:
            self.sample[thread] = _Start(kept.time, f"{kept.text}\n{message.text}"[:_CHARACTERS])
            if message.author and len(self.people) < 10 * _SAMPLE:
                self.people.add(message.author)


class ChannelSurvey:
    """Pass results through `watch`, then read `health`. Its memory is bounded."""

    def __init__(self) -> None:
        self._channels: dict[str, _Channel] = defaultdict(_Channel)
        self._misplaced: list[tuple[float, int, Misplaced]] = []
        self._too_early = self._beyond_limit = 0

    def watch(self, results: Iterable[Analyzed]) -> Iterator[Analyzed]:
        for position, result in enumerate(results):
            route, message = first_of(Route, result.annotations), result.message
            if route and not (message.system or message.bot):
                self._note(position, result, route, first_of(Link, result.annotations))
            yield result

    def health(self) -> Health:
        names = name_words(person for own in self._channels.values() for person in own.people)
        busiest = sorted(self._channels.items(), key=lambda pair: -pair[1].messages)
        samples = {name: _Sample(channel.sample.values(), names) for name, channel in busiest}
        workspace = Usage(words for sample in samples.values() for words in sample.all_words)
        channels = [
            ChannelHealth(
                name=name,
                messages=channel.messages,
                about=samples[name].usage.keywords(workspace, 8),
                fits=dict(channel.fits.most_common()),
                topics=samples[name].topics(),
                periods=samples[name].periods(),
            )
            for name, channel in busiest
        ]
        misplaced = [entry for *_, entry in sorted(self._misplaced, reverse=True)]
        return Health(channels, _overlaps(channels), misplaced, self._too_early, self._beyond_limit)

    def _note(self, position: int, result: Analyzed, route: Route, link: Link | None) -> None:
        message, scores = result.message, route.channel_scores
        if (name := message.channel or "") not in scores:
            self._beyond_limit += route.left_alone == "too many channels"
            return
        # The router guesses openers from what was recorded. Inferred links can rule out more.
        is_opener = route.left_alone != "reply"
        starts = link.parent == message.id if link else is_opener
        self._channels[name].add(result, link.thread if link else message.id, starts)
        if not (starts and is_opener and len(scores) > 1):
            return
        self._channels[name].fits[max(scores, key=scores.__getitem__)] += 1
        self._too_early += route.left_alone == "too little history"
        if route.suggest:
            score, own = scores[route.suggest], scores[name]
            entry = Misplaced(position, message.id, route.suggest, score, own, route.suggest_reason)
            heapq.heappush(self._misplaced, (score - own, position, entry))
            if len(self._misplaced) > _MISPLACED:
                heapq.heappop(self._misplaced)


def channel_health(results: Iterable[Analyzed]) -> Health:
    """Sum up the results of `analyze` or `route`, as the report does."""
    survey = ChannelSurvey()
    for _ in survey.watch(results):
        pass
    return survey.health()


class _Sample:
    def __init__(self, starts: Iterable[_Start], names: Container[str]) -> None:
        every = [(start.time, topic_words(start.text, names)) for start in starts]
        self.all_words = [words for _, words in every]
        # Small talk would be a second topic in any channel.
        self._times = [time for time, words in every if len(words) >= _FEWEST_WORDS]
        self.words = [words for _, words in every if len(words) >= _FEWEST_WORDS]
        self.usage = Usage(self.all_words)

    def topics(self) -> list[Topic]:
        if len(self.words) < shape.ENOUGH:
            return []
        if not (division := shape.divide(self._vectors())).is_clear:
            return []
        topics = [
            Topic(float(side.mean()), Usage(compress(self.words, side)).keywords(self.usage, 5))
            for side in (division.sides, ~division.sides)
        ]
        return sorted(topics, key=lambda topic: -topic.share)

    def periods(self) -> list[Period]:
        if (count := len(self.words)) < shape.ENOUGH:
            return []
        vectors = self._vectors()
        cuts = [count * part // _PERIODS for part in range(_PERIODS + 1)]
        return [
            Period(
                self._times[start],
                self._times[end - 1],
                Usage(self.words[start:end]).keywords(self.usage, 4),
                1 - shape.likeness(vectors[: cuts[1]], vectors[start:end]) if start else 0.0,
            )
            for start, end in pairwise(cuts)
        ]

    def _vectors(self) -> Floats:
        """Of topic words alone, or questions and announcements would count as two topics."""
        return static_encoder().encode([tokenize(" ".join(own.values())) for own in self.words])


def _overlaps(channels: Sequence[ChannelHealth]) -> list[Overlap]:
    """Both ways, since a small channel's openers often fit a large one that has no use for it."""
    shares = {
        (channel.name, other): count / openers
        for channel in channels
        if (openers := sum(channel.fits.values())) >= _OVERLAP_OPENERS
        for other, count in channel.fits.items()
    }
    overlaps = [
        Overlap((first, second), (share, back))
        for (first, second), share in shares.items()
        if first < second and min(share, back := shares.get((second, first), 0)) >= _OVERLAP
    ]
    return sorted(overlaps, key=lambda overlap: -min(overlap.shares))
