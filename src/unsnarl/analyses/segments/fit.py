"""Fits the default tagger from scratch, with torch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from unsnarl.analyses.segments import features
from unsnarl.analyses.segments.documents import Document, split
from unsnarl.analyses.segments.loop import Schedule, checkpoint_path, optimise
from unsnarl.analyses.segments.network import DILATIONS, PLACED, Network, neighbours
from unsnarl.analyses.segments.passage import UNITS, reader, windows
from unsnarl.analyses.segments.tagger import Tagger
from unsnarl.analyses.segments.words import PADDING, RESERVED, UNKNOWN, Ints, Lexicon, shape
from unsnarl.analyses.settings import Count, NonNegative, Part, Positive
from unsnarl.analyses.training.optimiser import DEVICE
from unsnarl.errors import needs_extra
from unsnarl.text.encoder import Encoder, static_encoder
from unsnarl.text.tokens import Text, tokenize

with needs_extra("train", "Training a segments model from scratch"):
    import torch
    from torch.nn import functional

#: A word must be in this many documents to be a cue, which keeps private names out of a model.
MIN_DOCUMENTS = 5
SHAPES = 600


class Settings(Schedule, frozen=True):
    epochs: Count = 5
    batch_size: Count = 1024
    learning_rate: Positive = 0.003
    weight_decay: NonNegative = 0.2
    dropout: Part = 0.1
    keep_best: bool = False
    word_dropout: Part = 0.1
    #: The share of documents whose vectors are hidden; half of them lose their words too, as in
    #: an unknown language. It makes the tagger lean on cohesion, which holds in any subject.
    topic_dropout: Part = 0.3
    vocabulary_size: Count = 16_000
    #: The commonest words get vectors of their own. The rest have only the encoder's, projected.
    free_words: Count = 2000
    cue_width: Count = 48
    width: Count = 96
    #: From this share of the training on, boundaries count by their importance.
    weigh_from: Part = 0.6
    #: Faster on a processor that has bfloat16, and much slower on others.
    half_precision: bool = False


class Examples(NamedTuple):
    """The sentences of all windows, end to end."""

    cues: np.ndarray
    echoes: np.ndarray
    vectors: np.ndarray
    numbers: np.ndarray
    #: 0, or for a boundary, its importance.
    labels: np.ndarray
    #: For each unit, whether the label counts.
    counted: np.ndarray


def fit(
    documents: Sequence[Document], encoder: Encoder, settings: Settings
) -> tuple[Tagger, list[tuple[float, float]]]:
    """The tagger, and its training curves."""
    fitted, held_out = split(documents)
    vocabulary = common_words(fitted, settings.vocabulary_size)
    lexicon = Lexicon(vocabulary)
    learned, watched = (
        [example for document in part for example in examples(document, lexicon, encoder)]
        for part in (fitted, held_out)
    )
    sizes = np.array([len(example.labels) for example in learned + watched])
    table = Examples(*map(np.concatenate, zip(*learned, *watched, strict=True)))
    trainee = Trainee(table, sizes, vocabulary, settings)
    checkpoint = checkpoint_path(documents, settings, encoder.id)
    curves = optimise(trainee.weights, trainee.loss, sizes, len(watched), settings, checkpoint)
    return trainee.tagger(), curves


def common_words(documents: Sequence[Document], size: int) -> list[str]:
    """Shapes, then words. Small sets count for more, so that Russian has its share."""
    sizes = Counter(document.source for document in documents)
    uses, scores = Counter[str](), Counter[str]()
    for document in documents:
        words = {token for text, _ in document.sentences for token in tokenize(text).tokens}
        uses.update(words)
        scores.update(dict.fromkeys(words, round(1000 * sizes[document.source] ** -0.7) + 1))
    ranked = sorted(scores, key=lambda word: (-scores[word], word))
    chosen = [word for word in ranked if uses[word] >= MIN_DOCUMENTS][:size]
    shapes = Counter(map(shape, sorted(set(ranked).difference(chosen))))
    return [name for name, _ in shapes.most_common(SHAPES)] + chosen


def examples(document: Document, lexicon: Lexicon, encoder: Encoder) -> Iterator[Examples]:
    done, weighted = 0, importance(document.labels)
    extent = Tagger.window, Tagger.margin
    for part, own in windows(document.sentences, reader(encoder), *extent, closes=document.closes):
        cues, echoes, vectors, numbers = features.describe([part], lexicon)
        first = done - own.start
        counted = np.zeros((len(part), len(UNITS)), bool)
        counted[own] = [unit in document.units for unit in UNITS]
        counted[0] = False
        labels = weighted[first : first + len(part)]
        small = vectors.astype(np.float16), numbers.astype(np.float16)
        yield Examples(cues.astype(np.int32), echoes.astype(np.uint8), *small, labels, counted)
        done = first + own.stop


def importance(labels: Sequence[int]) -> np.ndarray:
    """A boundary between long segments counts for more, or a meeting's few would teach nothing."""
    weighted = np.array(labels, np.float32)
    starts = np.flatnonzero(weighted)
    lengths = np.diff(starts, append=len(labels))
    weighted[starts[1:]] = (np.minimum(lengths[:-1], lengths[1:]) / 12).clip(1, 8)
    return weighted


class Trainee:
    """The network in torch, with the noise that training adds."""

    def __init__(
        self, table: Examples, sizes: Ints, vocabulary: list[str], settings: Settings
    ) -> None:
        torch.manual_seed(settings.seed)
        self._table = [torch.from_numpy(array).to(DEVICE) for array in table]
        self._sizes, self._starts = sizes, np.cumsum(sizes) - sizes
        self._vocabulary, self._settings = vocabulary, settings
        # Words start from the encoder's vectors, so what is learned of one passes to its like.
        words = [[] if word[0] in "~#" and word[1:] else [word] for word in vocabulary]
        meanings = static_encoder().encode([Text("", w) for w in [*[[]] * RESERVED, *words]])
        self._meanings = torch.from_numpy(meanings).to(DEVICE)
        initial = _initial_weights(table, meanings.shape, settings)
        self.weights = {name: w.to(DEVICE).requires_grad_() for name, w in initial.items()}

    def loss(self, batch: Ints, progress: float | None) -> torch.Tensor:
        learning = progress is not None
        sizes, settings = self._sizes[batch], self._settings
        shifts = np.repeat(self._starts[batch] - (np.cumsum(sizes) - sizes), sizes)
        rows = torch.from_numpy(shifts + np.arange(len(shifts))).to(DEVICE)
        cues, echoes, vectors, numbers, labels, counted = (part[rows] for part in self._table)
        dropout = partial(_dropout, share=settings.dropout * learning)
        if learning:
            luck = torch.rand(len(batch)).repeat_interleave(torch.from_numpy(sizes)).to(DEVICE)
            vectors = vectors * (luck > settings.topic_dropout)[:, None]
            hidden = torch.rand(cues.shape, device=DEVICE) < settings.word_dropout
            hidden |= (luck < settings.topic_dropout / 2)[:, None] & (echoes > 0)
            cues = cues.masked_fill(hidden & (cues != PADDING), UNKNOWN)
        network = Network(self._folded(), dropout, _gather, _one_by_one)
        around = torch.from_numpy(neighbours(sizes)).to(DEVICE)
        inputs = cues.long(), echoes.long(), dropout(vectors.float()), numbers.float()
        with torch.autocast(DEVICE, torch.bfloat16, enabled=settings.half_precision):
            logits = network.logits(network.hidden(*inputs, around)).float()
        targets = (labels > 0).float()[:, None].expand_as(logits)
        shares = counted / counted.sum(1, keepdim=True).clip(min=1)
        if (progress or 0) > settings.weigh_from:
            shares = shares * labels.clip(min=1)[:, None]
        total = functional.binary_cross_entropy_with_logits(
            logits, targets, shares, reduction="sum"
        )
        return total / len(rows)

    def tagger(self) -> Tagger:
        weights = {name: weight.detach().cpu().numpy() for name, weight in self._folded().items()}
        return Tagger(self._vocabulary, weights)

    def _folded(self) -> dict[str, torch.Tensor]:
        weights = dict(self.weights)
        free, projected = weights.pop("free"), self._meanings @ weights.pop("projection")
        padded = functional.pad(free, (0, 0, 0, len(projected) - len(free)))
        return weights | {"cues": projected + padded}


def _gather(table: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return functional.embedding(rows, table)


def _one_by_one(keys: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Equal tokens are kept apart, so that each has its own dropout."""
    return keys.flatten(), torch.arange(keys.numel(), device=DEVICE).view(keys.shape)


def _dropout(values: torch.Tensor, share: float) -> torch.Tensor:
    """Eight choices from each random number. Torch's own draws take a sixth of a step on a CPU."""
    count, dropped = values.numel(), int(256 * share)
    if not dropped:
        return values
    draws = torch.empty(count // 8 + 1, dtype=torch.int64, device=DEVICE).random_(-(2**63), None)
    kept = draws.view(torch.uint8)[:count].view(values.shape) >= dropped
    return values * kept.view(torch.uint8).to(values.dtype).mul_(256 / (256 - dropped))


def _initial_weights(
    table: Examples, meanings: tuple[int, ...], settings: Settings
) -> dict[str, torch.Tensor]:
    cue, width = settings.cue_width, settings.width
    shapes = {
        "pair_first": (cue, cue),
        "pair_second": (cue, cue),
        "placed": (PLACED * cue, 2 * width),
        "pairs": (cue, 2 * width),
        "vectors": (table.vectors.shape[1], 2 * width),
        "numbers": (len(features.NAMES), 2 * width),
        "direct": (len(features.NAMES), width),
        "state": (2 * width, width),
        "output": (width, len(UNITS)),
    }
    biases = {"sentence_bias": 2 * width, "output_bias": len(UNITS)}
    for layer in range(len(DILATIONS)):
        shapes |= {f"mix{layer}": (3 * width, 2 * width), f"back{layer}": (width, width)}
        biases[f"mix{layer}_bias"] = 2 * width
    free = min(meanings[0], RESERVED + SHAPES + settings.free_words)
    return {
        **{name: torch.randn(size) * (3 * size[0]) ** -0.5 for name, size in shapes.items()},
        **{name: torch.zeros(size) for name, size in biases.items()},
        "free": torch.randn(free, cue) * 0.05,
        "projection": torch.randn(meanings[1], cue) * 0.2,
        "echoes": torch.randn(features.ECHOES, cue) * 0.05,
        "pooling": torch.full((features.LAST + features.FIRST - 1,), 0.15),
    }
