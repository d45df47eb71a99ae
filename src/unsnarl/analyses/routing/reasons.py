"""The words and the earlier messages that point to a channel."""

import re
from collections import defaultdict, deque
from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np

from unsnarl.analyses.contract import Item
from unsnarl.analyses.routing.profiles import topical_words
from unsnarl.analyses.routing.scorer import Doubles, Lesson
from unsnarl.text.encoder import Floats, static_encoder
from unsnarl.text.tokens import MAX_CHARACTERS
from unsnarl.types import Precedent, Reason

_KEPT_A_CHANNEL, _EXCERPT = 200, 200
_WORDS_TRIED, _WORDS_SHOWN, _MESSAGES_SHOWN = 40, 5, 3
#: In log-odds for a word, and as a cosine for a message.
_LEAST_LEAD, _LEAST_LIKENESS = 0.5, 0.2
_LINK = re.compile(r"(?<![\w/])#(?:\*\*([^*>\n]+)|([\w/.-]*\w))")
#: Courtesies that are not among the commonest words of their language.
_SMALL_TALK = """
    afternoon amazing appreciate appreciated awesome brilliant bye cheers congrats congratulations
    cool evening everybody excellent fantastic folks glad goodbye goodnight gotcha greetings guys
    haha hahaha hehe hello hey hi hiya hmm howdy indeed kudos lmao lol morning neat nice night nope
    np okay omg perfect sorry super thanks thankyou thx ty tysm weekend welcome wonderful wow y'all
    yay yeah yep yup благодарю доброе круто привет спс утро
"""
_SMALL_WORDS = frozenset(_SMALL_TALK.split())


class _Example(NamedTuple):
    id: str
    text: str
    vector: Floats


def subject_words(item: Item) -> list[str]:
    """The distinct words that could say what a message is about."""
    words = dict.fromkeys(topical_words(item.text.tokens))
    return [word for word in words if word not in _SMALL_WORDS][:_WORDS_TRIED]


def is_generic(item: Item) -> bool:
    """Thanks, greetings and one-word remarks are at home anywhere."""
    return sum(token[0].isalnum() for token in item.text.tokens) < 3 or not subject_words(item)


def linked_channels(item: Item, names: Iterable[str]) -> list[bool]:
    """Whether a message links to each channel: `#help`, or in Zulip `#**help**`."""
    links = {plain or bold for bold, plain in _LINK.findall(item.text.raw[:MAX_CHARACTERS].lower())}
    return [name.lower() in links for name in names]


class Examples:
    """Each channel's latest messages, and its profile."""

    def __init__(self) -> None:
        self._kept: dict[int, deque[_Example]] = defaultdict(lambda: deque(maxlen=_KEPT_A_CHANNEL))
        self.profiles: dict[int, str] = {}

    def learn(self, lesson: Lesson) -> None:
        for item, channel in zip(lesson.items, lesson.channels.tolist(), strict=True):
            if len(item.text.tokens) >= 4:
                # A copy, or one row would keep the vectors of its whole batch alive.
                example = _Example(item.message.id, item.text.raw[:_EXCERPT], item.vector.copy())
                self._kept[channel].append(example)

    def forget(self, ids: Container[str]) -> None:
        for channel, kept in self._kept.items():
            self._kept[channel] = deque((e for e in kept if e.id not in ids), _KEPT_A_CHANNEL)

    def reason(self, item: Item, words: list[str], leads: Doubles, index: int, name: str) -> Reason:
        """`leads` is how far each of the message's `words`, alone, points to the channel."""
        examples = list(self._kept[index])
        texts = [example.text.lower() for example in examples]
        said, zipf = " ".join([self.profiles[index], *texts]), static_encoder().zipf
        ranked = (words[at] for at in np.argsort(-leads.round(6)) if leads[at] >= _LEAST_LEAD)
        # A word that nobody has met can lead too, by an accident of its spelling.
        known = [word for word in ranked if zipf(word) or word in said][:_WORDS_SHOWN]
        if not examples:
            return Reason(tuple(known), ())
        likeness = np.array([example.vector for example in examples]) @ item.vector
        likeness += [0.1 * sum(word in text for word in known) for text in texts]
        nearest = [
            Precedent(examples[at].id, name, examples[at].text)
            for at in np.argsort(-likeness, kind="stable")[:_MESSAGES_SHOWN]
            if likeness[at] >= _LEAST_LIKENESS
        ]
        return Reason(tuple(known), tuple(nearest))
