"""New pairs made from real ones, for the teacher to score.

The student learns far more from how the teacher's mind changes when a word goes missing, or the
parent becomes a question, than from the few labels alone.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from training.stance import phrasebook
from unsnarl.analyses.stance.pairs import Pair
from unsnarl.analyses.stance.voice import own_words
from unsnarl.text.encoder import static_encoder
from unsnarl.text.tokens import tokenize

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_WORD = re.compile(r"[A-Za-z']{3,}")
_LONGEST = 60
_COMMON_WORDS, _ALIKE = 20_000, 10


def recut(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    """Single sentences, stretches with words missing, and parents as if they were replies."""
    for parent, reply, *_ in pairs:
        own = own_words(reply, parent)
        sentences, words = SENTENCE_END.split(own), own.split()
        yield from (Pair(parent, sentence) for sentence in sentences[:6])
        for _ in range(4 if len(words) > 3 else 0):
            start = rng.choice([0, 0, rng.randrange(len(words) // 2)])
            span = words[start : start + rng.randint(4, 45)]
            yield Pair(parent, " ".join(word for word in span if rng.random() > 0.12))
        if parent:
            earlier = SENTENCE_END.split(own_words(parent))
            yield Pair(reply, parent)
            yield from (Pair(reply, sentence) for sentence in earlier[:2])
            yield from (Pair("", sentence) for sentence in [*sentences[:3], *earlier[:3]])


def reworded(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    """A word in four gives way to one like it. Opposites are alike too, which is the point."""
    replies = [" ".join(own_words(p.reply, p.parent).split()[:_LONGEST]) for p in pairs]
    alike = _alike(Counter(word.lower() for reply in set(replies) for word in _WORD.findall(reply)))

    def swap(word: re.Match[str]) -> str:
        return rng.choice(alike.get(word[0].lower(), [word[0]])) if rng.random() < 0.25 else word[0]

    for pair, reply in zip(pairs, replies, strict=True):
        yield Pair(pair.parent, _WORD.sub(swap, reply))


def crossed(pairs: Sequence[Pair], parents: Sequence[str], rng: random.Random) -> Iterator[Pair]:
    """Each reply under another parent, or none."""
    for pair in pairs:
        yield Pair(rng.choice(parents) if rng.random() < 0.7 else "", pair.reply)


def joined(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    """A stock phrase before or after a real sentence, which may bear it out or take it back."""
    stock = [*phrasebook.AGREEING, *phrasebook.REJECTING, *phrasebook.NEITHER]
    stock += 4 * [*phrasebook.YES, *phrasebook.NO]
    for parent, reply, *_ in pairs:
        parts = [rng.choice(stock), SENTENCE_END.split(own_words(reply, parent))[0]]
        link = rng.choice([", ", ", ", ". ", ". ", " ", " - ", ", but ", " and "])
        yield Pair(parent, link.join(parts if rng.random() < 0.75 else parts[::-1]))


def _alike(counts: Counter[str]) -> dict[str, list[str]]:
    words = [word for word, _ in counts.most_common(_COMMON_WORDS)]
    vectors = static_encoder().encode(list(map(tokenize, words)))
    nearest = (
        row
        for block in np.array_split(vectors, 40)
        for row in np.argpartition(-block @ vectors.T, _ALIKE)[:, :_ALIKE].tolist()
    )
    return {word: [words[at] for at in row] for word, row in zip(words, nearest, strict=True)}
