"""One workspace's router: it learns message by message, and says where the next one fits."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import numpy as np

from unsnarl.analyses.contract import Item, prepare
from unsnarl.analyses.routing.calibration import Calibration
from unsnarl.analyses.routing.policy import MAX_CHANNELS, Policy, Verdicts
from unsnarl.analyses.routing.profiles import profile_of
from unsnarl.analyses.routing.reasons import Examples, is_generic, linked_channels, subject_words
from unsnarl.analyses.routing.recent import Recent
from unsnarl.analyses.routing.scorer import Doubles, Indexes, Lesson, Scorer
from unsnarl.analyses.routing.settings import Channel, Settings
from unsnarl.analyses.routing.visits import Visit, Visits
from unsnarl.text.encoder import Encoder
from unsnarl.types import LeftAlone, Message, Reason, Route

#: Messages are learned in blocks, which grow with the history from the first size to the second.
_SMALLEST_BLOCK, _LARGEST_BLOCK = 8, 256
#: So many openers of each block set the calibration and the threshold.
_PROBES = 96
#: Shorter openers are hardly ever nudged, so counting them would stretch the budget of the rest.
_BUDGETED_TOKENS = 8
#: A message that someone vouched for counts as this many openers.
_VOUCHED = 3.0


class _Block:
    """What waits to be learned. Blocks end at fixed counts, so batch sizes cannot matter."""

    def __init__(self, room: int) -> None:
        self.room, self.probe_room = room, _PROBES
        self.items: list[Item] = []
        self.channels: list[int] = []
        self.opens: list[bool] = []
        #: Cues, margins and channels of openers, as they were scored on arrival.
        self.probes: list[tuple[Doubles, Doubles, Indexes]] = []


class Router:
    """Get one from `unsnarl.router`. It is not safe to share between threads."""

    def __init__(
        self, scorer: Scorer, encoder: Encoder, settings: Settings, budget: float | None = None
    ) -> None:
        self._scorer, self._encoder, self._settings = scorer, encoder, settings
        self._policy, self._calibration = Policy(settings, budget), Calibration(settings)
        self._visits, self._recent, self._examples = Visits(), Recent(settings), Examples()
        self._indexes: dict[str, int] = {}
        #: Set it to False before learning to route by descriptions alone. Messages then only set
        #: the threshold and the calibration, and none is kept or quoted.
        self.learns_words = True
        self._seen = 0
        self._block = _Block(_SMALLEST_BLOCK)

    @property
    def channels(self) -> list[str]:
        return list(self._indexes)

    @property
    def openers_missing(self) -> int:
        """How many more openers it must learn from before it suggests anything."""
        return self._policy.openers_missing

    def describe(self, name: str, channel: Channel) -> None:
        """Set a channel's description, keywords and sensitivity, in place of any earlier ones."""
        if name not in self._indexes:
            if len(self._indexes) == MAX_CHANNELS:
                return
            self._learn_probes()
            self._indexes[name] = len(self._indexes)
            self._calibration.add_channel()
        index = self._indexes[name]
        shown = (name, channel) if self._settings.profiles else ("", Channel())
        profile = profile_of(*shown, self._encoder)
        self._scorer.describe(index, profile)
        self._policy.describe(index, name, channel)
        self._examples.profiles[index] = " ".join(item.text.raw for item in profile.items).lower()

    def learn(self, messages: Iterable[Message]) -> None:
        """Learn from messages in time order. All but the latest few count at once."""
        for batch in batched(messages, 2 * _LARGEST_BLOCK):
            self.learn_items(prepare(batch, self._encoder))

    def learn_items(self, items: Sequence[Item]) -> None:
        """The same, for messages that are tokenised and encoded already."""
        for run in self._runs(items):
            self._advance(run, answer=False)

    def settle(self) -> None:
        """A history has ended: let its last messages count too."""
        self._end_block()
        self._scorer.settle()

    def route(self, message: Message, *, opens: bool | None = None) -> Route:
        """Score one message, and learn nothing. Give `opens` if you know that it is no reply."""
        visit = self._visits.look(message)
        visit = visit if opens is None else visit._replace(opens=opens)
        return self._answer(prepare([message], self._encoder), [visit])[0]

    def feed(self, items: Sequence[Item], *, learn: bool) -> list[Route]:
        """Score each message, and only then learn from it."""
        routes: list[Route] = []
        if learn:
            for run in self._runs(items):
                routes += self._advance(run, answer=True)
        else:
            for start in range(0, len(items), _LARGEST_BLOCK):
                run = items[start : start + _LARGEST_BLOCK]
                routes += self._answer(run, [self._visits.note(item.message) for item in run])
        return routes

    def feed_opener(self, item: Item) -> Route:
        """Score a message that is known to be no reply, and only then learn from it."""
        return self._advance([item], answer=True, as_openers=True)[0]

    def explain(self, message: Message, channel: str) -> Reason:
        """What points to one of `channels`. It quotes messages of that channel and no other."""
        return self._reason(prepare([message], self._encoder)[0], self._indexes[channel])

    def belongs(self, message: Message) -> None:
        """Someone says that a message is right where it is: learn it, and nudge less there."""
        items = prepare([message], self._encoder)
        if (channels := self._posted(items))[0] >= 0:
            self._teach(items, channels, np.array([_VOUCHED]))
            self._policy.correct(channels[0])

    def forget(self, ids: Iterable[str]) -> None:
        """Never quote these messages again. To unlearn their words too, build a new router."""
        self._examples.forget(set(ids))

    def _runs(self, items: Sequence[Item]) -> Iterator[Sequence[Item]]:
        """Cut where the state moves on: at the end of a block, and after a new channel's first."""
        start = 0
        for at, item in enumerate(items, 1):
            if at - start == self._block.room or at == len(items) or self._is_new(item):
                yield items[start:at]
                start = at

    def _is_new(self, item: Item) -> bool:
        name = item.message.channel
        return bool(name) and name not in self._indexes and len(self._indexes) < MAX_CHANNELS

    def _posted(self, items: Sequence[Item]) -> Indexes:
        return np.array([self._indexes.get(item.message.channel or "", -1) for item in items])

    def _answer(self, items: Sequence[Item], visits: Sequence[Visit]) -> list[Route]:
        posted = self._posted(items)
        cues = self._cues(items, posted, visits, np.arange(len(items)), keep=False)
        return self._routes(items, *self._judge(cues, posted, visits))

    def _advance(
        self, items: Sequence[Item], *, answer: bool, as_openers: bool = False
    ) -> list[Route]:
        block, posted = self._block, self._posted(items)
        visits = [self._visits.note(item.message) for item in items]
        opens = np.array([visit.opens for visit in visits])
        probing = len(self._indexes) > 1 and self._policy.fixed_margin is None
        probes = np.flatnonzero(opens & (posted >= 0) & probing)[: block.probe_room]
        rows = np.arange(len(items)) if answer else probes
        cues = self._cues(items, posted, visits, rows, keep=True)
        routes: list[Route] = []
        if len(rows):
            judged = [visits[at] for at in rows.tolist()]
            judged = [visit._replace(opens=True) for visit in judged] if as_openers else judged
            scores, verdicts = self._judge(cues, posted[rows], judged)
            routes = self._routes(items, scores, verdicts) if answer else []
        if len(probes):
            among = rows.searchsorted(probes)
            is_long = [len(items[at].text.tokens) >= _BUDGETED_TOKENS for at in probes.tolist()]
            margins = np.where(is_long, verdicts.margins[among], np.nan)
            block.probes.append((cues[:, among], margins, posted[probes]))
            block.probe_room -= len(probes)

        if is_new := self._is_new(items[-1]):
            self.describe(items[-1].message.channel or "", Channel())
            posted[-1] = len(self._indexes) - 1
        for item, channel, visit in zip(items, posted.tolist(), visits, strict=True):
            if channel >= 0 and item.text.tokens and not (item.message.system or item.message.bot):
                block.items.append(item)
                block.channels.append(channel)
                block.opens.append(visit.opens)
        self._seen += len(items)
        block.room -= len(items)
        if is_new or not block.room:
            self._end_block()
        return routes

    def _cues(
        self,
        items: Sequence[Item],
        posted: Indexes,
        visits: Sequence[Visit],
        rows: Indexes,
        *,
        keep: bool,
    ) -> Doubles:
        opens, count = [visit.opens for visit in visits], len(self._indexes)
        cues = np.zeros((1 + len(self._settings.text_weights), len(rows), count))
        cues[0] = self._recent.logits(items, posted, opens, rows=rows, count=count, keep=keep)
        cues[0] += self._settings.share_weight * self._calibration.shares()
        if count > 1 and (asked := [items[at] for at in rows.tolist()]):
            for row, item in enumerate(asked):
                if "#" in item.text.tokens:
                    cues[0, row, linked_channels(item, self._indexes)] -= self._settings.link_weight
            cues[1:] = self._scorer.opinions(asked)
        return cues

    def _judge(
        self, cues: Doubles, posted: Indexes, visits: Sequence[Visit]
    ) -> tuple[Doubles, Verdicts]:
        if not self._indexes:
            nothing: np.ndarray = np.zeros(len(visits), np.intp)
            return cues[0], Verdicts(nothing, nothing, ["too little history"] * len(visits))
        scores = self._calibration.probabilities(cues)
        return scores, self._policy.decide(scores, posted, visits)

    def _routes(self, items: Sequence[Item], scores: Doubles, verdicts: Verdicts) -> list[Route]:
        names, best, routes = self.channels, verdicts.best, []
        for at, (row, verdict) in enumerate(zip(scores.tolist(), verdicts.left_alone, strict=True)):
            by_name = dict(zip(names, row, strict=False))
            outcome = verdict or self._case(items[at], best[at])
            if isinstance(outcome, Reason):
                routes.append(Route(by_name, names[best[at]], outcome))
            else:
                routes.append(Route(by_name, left_alone=outcome))
        return routes

    def _case(self, item: Item, channel: int) -> Reason | LeftAlone:
        """Nobody is nudged without a reason that can be put in words."""
        if not self._settings.skip_generic:
            return self._reason(item, channel)
        if is_generic(item):
            return "generic"
        reason = self._reason(item, channel)
        return reason if reason.words else "generic"

    def _reason(self, item: Item, channel: int) -> Reason:
        """Each word is scored as if it were the whole message, so any method can give reasons."""
        words, leads = subject_words(item), np.zeros(0)
        if words:
            alone = prepare([Message(id="", text=word) for word in ["", *words]], self._encoder)
            logits = self._settings.text_weights[0] * self._scorer.opinions(alone)[0]
            # What an empty text gets too is not the word's doing.
            logits = logits[1:] - logits[0]
            rivals = np.delete(logits, channel, axis=1) if logits.shape[1] > 1 else logits
            rival = np.median(rivals, axis=1)
            if (posted := self._posted([item])[0]) not in (-1, channel):
                rival = np.maximum(rival, logits[:, posted])
            leads = logits[:, channel] - rival
        return self._examples.reason(item, words, leads, channel, self.channels[channel])

    def _end_block(self) -> None:
        block = self._block
        channels, opens = np.array(block.channels, np.intp), np.array(block.opens, bool)
        self._calibration.count(channels[opens])
        self._learn_probes()
        if block.items:
            weights = np.where(opens, 1, 1 / self._settings.opener_weight)
            self._teach(block.items, channels, weights)
        self._block = _Block(min(max(self._seen // 32, _SMALLEST_BLOCK), _LARGEST_BLOCK))

    def _learn_probes(self) -> None:
        if probes := self._block.probes:
            cues, margins, posted = zip(*probes, strict=True)
            channels = np.concatenate(posted)
            self._calibration.learn(np.concatenate(cues, axis=1), channels)
            is_long = ~np.isnan(every := np.concatenate(margins))
            self._policy.learn(every[is_long], channels[is_long])
            probes.clear()

    def _teach(self, items: Sequence[Item], channels: Indexes, weights: Doubles) -> None:
        counts = np.bincount(channels, minlength=len(self._indexes))
        fading = 0.5 ** (counts / (self._settings.half_life or np.inf))
        lesson = Lesson(items, channels, weights, fading)
        if self.learns_words:
            self._scorer.learn(lesson)
            self._examples.learn(lesson)
        self._policy.count(channels)
