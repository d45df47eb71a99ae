"""From any method's scores to a stance, for single pairs and for a stream."""

from collections.abc import Callable, Sequence
from typing import Any

from unsnarl.analyses.contract import Item, Setup
from unsnarl.analyses.recall import Recall
from unsnarl.analyses.stance.pairs import LABELS, Probabilities
from unsnarl.analyses.stance.voice import Exchange, exchange, is_deleted
from unsnarl.errors import UsageError
from unsnarl.text.language import could_be
from unsnarl.text.tokens import MAX_CHARACTERS, Text
from unsnarl.types import Link, Stance

Scorer = Callable[[Sequence[Exchange]], Probabilities]

LANGUAGE = "en"
#: Below this, the best score is `unsure`. A model's manifest may give its own.
THRESHOLD = 0.8

_DELETED = Stance(None, None)


class Judge:
    def __init__(self, score: Scorer, setup: Setup) -> None:
        self._score = score
        own = setup.model.manifest.thresholds.get("unsure", THRESHOLD)
        self._threshold: float = setup.options.get("threshold", own)
        if not 0 < self._threshold <= 1:
            raise UsageError("--threshold is a probability: give one such as 0.7.")
        self._language: str | None = setup.options.get("lang")
        self._said = Recall[str]()

    def pairs(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        """The stance of each (parent, reply), alone."""
        return self._judge([_open_case(parent, reply) for parent, reply in pairs])

    def feed(self, items: Sequence[Item]) -> list[Stance]:
        return self._judge(list(map(self._follow, items)))

    def finish(self) -> list[Stance]:
        return []

    def _follow(self, item: Item) -> Exchange | Stance:
        message = item.message
        link = item.get(Link)
        parent_id = link.parent if link else message.reply_to or message.id
        parent = None if parent_id == message.id else self._said.get((message.channel, parent_id))
        person, author, text = (parent or "\0\0").split("\0", 2)
        facts = message.person or "", message.author or "", message.text[:MAX_CHARACTERS]
        self._said[message.channel, message.id] = "\0".join(facts)
        # Whoever opens a conversation, or adds to their own message, answers nobody.
        if message.system or parent_id == message.id or person == message.person:
            no_side = Stance("neutral", {label: float(label == "neutral") for label in LABELS})
            return _DELETED if is_deleted(message.text) and not message.system else no_side
        return _open_case(text, item.text, author)

    def _judge(self, cases: Sequence[Exchange | Stance]) -> list[Stance]:
        exchanges = [case for case in cases if isinstance(case, Exchange)]
        scores = iter(self._score(exchanges).tolist() if exchanges else ())
        return [
            self._decide(next(scores), case.words) if isinstance(case, Exchange) else case
            for case in cases
        ]

    def _decide(self, scores: list[float], words: Text) -> Stance:
        best = max(scores)
        is_sure = best >= self._threshold and self._understands(words)
        label: Any = LABELS[scores.index(best)] if is_sure else "unsure"
        return Stance(label, dict(zip(LABELS, scores, strict=True)))

    def _understands(self, words: Text) -> bool:
        if self._language:
            return self._language == LANGUAGE
        # One word is too little to name a language by, but "нет" is plainly not English.
        spelled = [] if words.raw.isascii() else [word for word in words.tokens if word.isalpha()]
        if 2 * sum(map(str.isascii, spelled)) < len(spelled):
            return False
        return could_be(words.tokens, LANGUAGE)


def _open_case(parent: str, reply: str | Text, addressee: str | None = None) -> Exchange | Stance:
    if is_deleted(reply if isinstance(reply, str) else reply.raw):
        return _DELETED
    return exchange("" if is_deleted(parent) else parent[:MAX_CHARACTERS], reply, addressee)
