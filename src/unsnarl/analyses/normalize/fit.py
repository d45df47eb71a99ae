"""Fits the ranker. Counts are taken out of fold, so it learns how far to trust them on new text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from unsnarl.analyses.normalize.context import Place, Reader
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.network import LAYERS, Array, Network, forward, shares
from unsnarl.analyses.normalize.posts import Post
from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.analyses.normalize.tables import Arrays
from unsnarl.analyses.settings import Count, Natural, NonNegative, Positive, Several
from unsnarl.analyses.training.descent import adam
from unsnarl.errors import InputError

_BATCH = 128
#: A small set is gone through more often, or the weights would have no time to settle.
_LEAST_STEPS = 600


class Settings(msgspec.Struct, frozen=True):
    #: The bundled model whose lexicon to use. By default, the data's language or English.
    language: str | None = None
    folds: Several = 5
    members: Count = 2
    width: Several = 48
    epochs: Count = 6
    rate: Positive = 0.004
    decay: NonNegative = 0.25
    #: The spread of the noise that is added to the standardised features.
    noise: NonNegative = 0.25
    seed: Natural = 0


class Examples(NamedTuple):
    rows: Array
    right: Array
    #: How many rows each place has.
    sizes: Array

    @classmethod
    def joined(cls, parts: Sequence[Examples]) -> Examples:
        if not any(len(part.sizes) for part in parts):
            raise InputError("These posts hold no word that could change. Give more of them.")
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def examples(reader: Reader, posts: Sequence[Post]) -> Iterator[Examples]:
    for places, rows, _ in reader.blocks([post.tokens for post in posts]):
        answers = [_answer(posts[place.post], place) for place in places]
        right = [
            form == a for place, a in zip(places, answers, strict=True) for form in place.forms
        ]
        sizes = np.array([len(place.forms) for place in places])
        labelled = np.array([answer is not None for answer in answers])
        kept = labelled.repeat(sizes)
        yield Examples(rows[kept].astype(np.float32), np.array(right)[kept], sizes[labelled])


def folds(posts: Sequence[Post], count: int) -> Iterator[tuple[list[Post], Sequence[Post]]]:
    """Interleaved: for each fold, the other posts and its own."""
    for fold in range(count):
        yield [post for at, post in enumerate(posts) if at % count != fold], posts[fold::count]


def out_of_fold(posts: Sequence[Post], lexicon: Lexicon, count: int) -> Iterator[Examples]:
    """Posts with capitals are also seen without, since much of chat has none."""
    cased = any(not token.islower() and token.isalpha() for post in posts for token in post.tokens)
    for others, own in folds(posts, count):
        lowered_too = [*own, *(post.lowered() for post in own if cased)]
        yield from examples(Reader(lexicon, Memory().plus(others)), lowered_too)


def fit(data: Examples, settings: Settings) -> Network:
    rng = np.random.default_rng(settings.seed)
    mean, scale = data.rows.mean(axis=0), data.rows.std(axis=0) + 0.1
    starts = [_initial(len(mean), settings.width, rng) for _ in range(settings.members)]
    data = data._replace(rows=(data.rows - mean) / scale)
    members = [_descend(start, data, settings, rng) for start in starts]
    stacked = {name: np.stack([member[name] for member in members]) for name in LAYERS}
    return Network({"mean": mean, "scale": scale} | stacked)


def _answer(post: Post, place: Place) -> str | None:
    form, *rest = post.forms[place.start : place.end]
    if form is None or None in rest:
        return None
    return "" if any(rest) else lowered(form)


def _initial(inputs: int, width: int, rng: np.random.Generator) -> Arrays:
    shapes = {"first": (inputs, width), "second": (width, width // 2), "last": (width // 2,)}
    weights = {name: rng.normal(0, shape[0] ** -0.5, shape) for name, shape in shapes.items()}
    biases = {"first_bias": np.zeros(width), "second_bias": np.zeros(width // 2)}
    return weights | biases | {"last_bias": np.full(1, -3.0)}


def _descend(start: Arrays, data: Examples, settings: Settings, rng: np.random.Generator) -> Arrays:
    """Minimises the cross-entropy of each place's softmax."""
    offsets = data.sizes.cumsum() - data.sizes
    parts = -(-len(offsets) // _BATCH)
    batches = [
        batch
        for _ in range(max(settings.epochs, _LEAST_STEPS // parts))
        for batch in np.array_split(rng.permutation(len(offsets)), parts)
    ]

    def gradients(weights: Arrays, batch: Array) -> Arrays:
        sizes = data.sizes[batch]
        starts = sizes.cumsum() - sizes
        picked = (offsets[batch] - starts).repeat(sizes) + np.arange(sizes.sum())
        rows = data.rows[picked]
        rows += settings.noise * (rng.random(rows.shape, np.float32) - 0.5) * 12**0.5
        return _gradients(weights, rows, data.right[picked], starts)

    return adam(start, gradients, batches, settings.rate, settings.decay)


def _gradients(weights: Arrays, rows: Array, right: Array, starts: Array) -> Arrays:
    first, second, logits = forward(weights, rows)
    error = (shares(logits, starts) - right) / len(starts)
    at_second = np.outer(error, weights["last"]) * (second > 0)
    at_first = at_second @ weights["second"].T * (first > 0)
    return {
        "first": rows.T @ at_first,
        "first_bias": at_first.sum(axis=0),
        "second": first.T @ at_second,
        "second_bias": at_second.sum(axis=0),
        "last": second.T @ error,
        "last_bias": error.sum(keepdims=True),
    }
