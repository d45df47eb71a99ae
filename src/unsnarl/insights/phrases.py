"""Chooses the key phrases of a few messages.

A word weighs more when it is specific and when other messages repeat it. A phrase is a run of
words in one clause, and its score is the sum of their weights, less for coming late.
"""

from typing import NamedTuple

from unsnarl.insights.lexicon import BREAK, COMMON, Word, look_up, stems

SEPARATOR = " · "
#: Only a phrase that goes on to the end of its clause may be longer than this.
_LONG = 52
#: A further phrase must score this share of those before it.
_WORTH_ADDING = 0.5
#: Taken off for each end at which a phrase stops inside a name such as "relay board".
_RAGGED = 0.7
# These weigh nothing, but "not booting" and "back up" mean something else without them, and a
# Russian noun is in the wrong case without its preposition.
_LEADS = frozenset(
    {"not", "no", "never", "cannot", "can't", "cant", "won't", "wont", "doesn't", "doesnt"}
    | {"не", "как", "кто", "где", "в", "на", "с", "к", "из", "по", "для", "о", "при", "после"}
)
_PARTICLES = frozenset({"up", "out", "off", "down"})


class _Phrase(NamedTuple):
    score: float
    message: int
    start: int
    stop: int


def key_phrases(messages: list[list[str]], gains: dict[str, float], room: int) -> list[str]:
    """Up to three phrases that fit in `room` characters, in the order in which they were said.

    `gains` multiplies the weight of each stem. Nothing is returned for small talk.
    """
    looked_up = [[look_up(word) for word in words] for words in messages]
    unused = dict(gains)
    chosen: dict[tuple[int, int], str] = {}
    bar = 2 * COMMON
    while len(chosen) < 3 and room > 10:
        best = _Phrase(bar, 0, 0, 0)
        for index, words in enumerate(messages):
            weights = _weights(looked_up[index], unused)
            best = _better_phrase(best, index, words, weights, room)
        if not best.stop:
            break
        words = _completed(messages[best.message], best.start, best.stop, room)
        chosen[best.message, best.start] = text = " ".join(words)
        room -= len(text + SEPARATOR)
        bar += _WORTH_ADDING * best.score - (0 if len(chosen) > 1 else COMMON)
        for stem in stems(words):
            unused.pop(stem, None)
    return [chosen[place] for place in sorted(chosen)]


def _weights(words: list[Word], gains: dict[str, float]) -> list[float]:
    """A word that is already in the title ends a phrase, as a comma does."""
    return [
        weight if weight < COMMON else weight * gains[stem] if stem in gains else BREAK
        for stem, weight in words
    ]


def _better_phrase(
    best: _Phrase, message: int, words: list[str], weights: list[float], room: int
) -> _Phrase:
    """The best phrase of one message, if it beats `best`."""
    ragged = [_RAGGED * min(max(weight, 0), 1) for weight in weights] + [0]
    for start, first in enumerate(weights):
        if first < COMMON:
            continue
        earliness = 0.5**message / (1 + start / 60)
        total, length = -ragged[start - 1], -1
        for last in range(start, len(words)):
            length += len(words[last]) + 1
            if weights[last] == BREAK or length > room:
                break
            total += weights[last]
            score = (total - ragged[last + 1]) * earliness
            if score <= best.score or weights[last] <= 0:
                continue
            if length <= _LONG or last + 1 == len(words) or weights[last + 1] == BREAK:
                best = _Phrase(score, message, start, last + 1)
    return best


def _completed(words: list[str], start: int, stop: int, room: int) -> list[str]:
    lead = start > 0 and words[start - 1].lower() in _LEADS
    particle = stop < len(words) and words[stop].lower() in _PARTICLES
    longer = words[start - lead : stop + particle]
    return longer if len(" ".join(longer)) <= room else words[start:stop]
