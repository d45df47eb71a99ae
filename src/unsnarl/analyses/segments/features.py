"""The tagger's inputs: cue words, cohesion, length, position and speakers."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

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


def describe(passages: Sequence[Passage], lexicon: Lexicon) -> Features:
    """The passages are laid end to end, and none has any effect on another."""
    texts = [text for passage in passages for text in passage.texts]
    vectors = np.concatenate([passage.vectors for passage in passages])
    count, (starts, ends) = len(texts), cohesion.bounds(list(map(len, passages)))
    cues, stems, weights = lexicon.look_up(texts)
    lengths = np.array([len(text.tokens) for text in texts])
    rows = np.repeat(np.arange(count), lengths)
    # The same stem in two passages counts as two.
    stems = stems * count + starts[rows]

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

    # Weighting keeps a meeting's "Mm-hmm" from counting as much as a speech.
    likenesses = [(vectors @ vectors.T, content_size + 0.1), (word_cosines, content_size)]
    speakers = [speaker for passage in passages for speaker in passage.speakers]
    if any(speaker is not None for speaker in speakers):
        likenesses.append(_same_speaker(speakers))
    products, importance = map(np.array, zip(*likenesses, strict=True))
    meaning, words, *voices = cohesion.across_gaps(products, importance, starts, ends)

    numbers: list[Any] = [
        list(map(_surface, texts)),
        np.log1p(lengths)[:, None] / 2 - 1,
        np.log1p(content_size)[:, None],
        _position(passages, starts, ends),
        np.sqrt(np.concatenate(reuse, axis=1)) / 2,
        2 * meaning,
        3 * words,
        voices[0] if voices else np.zeros_like(words),
    ]
    places = _places(lengths)
    return Features(
        np.append(cues, PADDING)[places],
        np.append(echoes, 0)[places],
        vectors,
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


def _position(passages: Sequence[Passage], starts: Ints, ends: Ints) -> Floats:
    """An end that is out of reach looks the same as one that has not come yet."""
    rows = np.arange(len(starts))
    distances = np.stack([rows - starts, ends - 1 - rows], axis=1)
    real = np.repeat([(p.opens, p.closes) for p in passages], list(map(len, passages)), axis=0)
    distances = np.where(real, np.minimum(distances, REACH), REACH)
    nearness = [1 - np.log1p(distances) / np.log1p(REACH), distances == 0, distances == 1]
    return np.concatenate(nearness, axis=1, dtype=np.float32)


def _same_speaker(speakers: Sequence[Hashable | None]) -> tuple[Floats, Floats]:
    """For each two sentences, whether one speaker said both; and for each, whether it has one."""
    numbers = {speaker: number for number, speaker in enumerate(dict.fromkeys(speakers))}
    who = np.array([numbers[speaker] for speaker in speakers])
    known = (who != numbers.get(None, -1)).astype(np.float32)
    return (who[:, None] == who) * known, known


def _places(lengths: Ints) -> Ints:
    """Where each sentence's chosen tokens are among all tokens, or -1 if it is too short."""
    lengths = lengths[:, None]
    offsets = np.arange(-LAST, FIRST)
    within = np.where(offsets < 0, lengths + offsets, offsets)
    starts = np.cumsum(lengths, axis=0) - lengths
    return np.where((within >= 0) & (within < lengths), starts + within, -1)
