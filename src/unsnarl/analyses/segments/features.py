"""The tagger's inputs: cue words, cohesion, length, position and speakers."""

from typing import NamedTuple

import numpy as np

from unsnarl.analyses.segments import cohesion
from unsnarl.analyses.segments.cohesion import BINS, REACH
from unsnarl.analyses.segments.passage import Passage
from unsnarl.analyses.segments.words import PADDING, Ints, Lexicon
from unsnarl.text.encoder import Floats
from unsnarl.text.tokens import Text

#: The network reads a sentence's last few tokens, then its first many.
LAST, FIRST = 4, 28
#: A token's echo is how far away its word was last, and is next, used. 0 is for common words.
ECHOES = 1 + BINS * BINS

_SURFACE = ["characters", "capital", "second capital", "third capital", "lower case"]
_POSITION = [f"{what} {end}" for what in ("near", "at", "by") for end in ("start", "end")]
NAMES = [
    *_SURFACE,
    "tokens",
    "content",
    *_POSITION,
    *(f"{way} use {n}" for way in ("last", "next") for n in range(BINS)),
    *(f"{kind} {name}" for kind in ("meaning", "words", "speaker") for name in cohesion.NAMES),
]


class Features(NamedTuple):
    """One row for each sentence."""

    cues: Ints
    echoes: Ints
    vectors: Floats
    numbers: Floats


def describe(passage: Passage, lexicon: Lexicon) -> Features:
    count = len(passage)
    cues, stems, weights = lexicon.look_up(passage.texts)
    lengths = np.array([len(text.tokens) for text in passage.texts])
    rows = np.repeat(np.arange(count), lengths)

    content = np.flatnonzero(weights)
    content = content[np.argsort(stems[content], kind="stable")]
    rows, stems, weights = rows[content], stems[content], weights[content]
    last, following = cohesion.recurrence(rows, stems)
    echoes = np.zeros_like(cues)
    echoes[content] = 1 + last * BINS + following
    word_cosines, content_size = cohesion.word_cosines(rows, stems, weights, count)
    reuse = [
        np.bincount(rows * BINS + bins, weights, count * BINS).reshape(count, BINS)
        for bins in (last, following)
    ]

    numbers = [
        [_surface(text) for text in passage.texts],
        np.log1p(lengths)[:, None] / 2 - 1,
        np.log1p(content_size)[:, None],
        _position(passage),
        np.sqrt(np.concatenate(reuse, axis=1)) / 2,
        *_cohesion(passage, word_cosines, content_size),
    ]
    places = _places(lengths)
    return Features(
        np.append(cues, PADDING)[places],
        np.append(echoes, 0)[places],
        passage.vectors,
        np.concatenate(numbers, axis=1, dtype=np.float32),
    )


def _surface(text: Text) -> tuple[float, ...]:
    opening = text.raw[:200]
    first, second, third, *_ = *opening.split(None, 3), " ", " ", " "
    return (
        min(len(text.raw), 600) / 200,
        first[0].isupper(),
        second[0].isupper(),
        third[0].isupper(),
        opening[1:].islower(),
    )


def _position(passage: Passage) -> Floats:
    """An end that is out of reach looks the same as one that has not come yet."""
    rows = np.arange(len(passage))
    distances = np.stack([rows, rows[::-1]], axis=1)
    distances = np.where([passage.opens, passage.closes], np.minimum(distances, REACH), REACH)
    nearness = [1 - np.log1p(distances) / np.log1p(REACH), distances == 0, distances == 1]
    return np.concatenate(nearness, axis=1, dtype=np.float32)


def _cohesion(passage: Passage, word_cosines: Floats, content_size: Floats) -> list[Floats]:
    """Across each gap: in meaning, in words and in speakers."""
    # Weighting keeps a meeting's "Mm-hmm" from counting as much as a speech.
    kinds = [
        (passage.vectors @ passage.vectors.T, content_size + 0.1),
        (word_cosines, content_size),
    ]
    numbers = {speaker: number for number, speaker in enumerate(dict.fromkeys(passage.speakers))}
    if numbers.keys() != {None}:
        who = np.array([numbers[speaker] for speaker in passage.speakers])
        known = (who != numbers.get(None, -1)).astype(np.float32)
        kinds.append(((who[:, None] == who) * known, known))
    meaning, words, *speakers = cohesion.across_gaps(*map(np.array, zip(*kinds, strict=True)))
    return [2 * meaning, 3 * words, *(speakers or [np.zeros_like(words)])]


def _places(lengths: Ints) -> Ints:
    """Where each sentence's chosen tokens are among all tokens, or -1 if it is too short."""
    lengths = lengths[:, None]
    offsets = np.arange(-LAST, FIRST)
    within = np.where(offsets < 0, lengths + offsets, offsets)
    starts = np.cumsum(lengths, axis=0) - lengths
    return np.where((within >= 0) & (within < lengths), starts + within, -1)
