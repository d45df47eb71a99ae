"""Trains the student from nothing, on labels or on a teacher's scores."""

import logging
import random
from collections import Counter
from collections.abc import Sequence

import msgspec

from unsnarl.analyses.settings import Count, Natural, Part, Positive, Share
from unsnarl.analyses.stance import inputs
from unsnarl.analyses.stance.batches import batches
from unsnarl.analyses.stance.network import Network
from unsnarl.analyses.stance.pairs import LABELS, Probabilities
from unsnarl.analyses.stance.student import Student
from unsnarl.analyses.stance.voice import Exchange
from unsnarl.analyses.training.optimiser import DEVICE, Optimiser, paced
from unsnarl.errors import needs_extra
from unsnarl.text.encoder import Encoder, Floats
from unsnarl.text.tokens import Text

with needs_extra("train", "Training stance from scratch"):
    import torch

_log = logging.getLogger(__name__)


class Settings(msgspec.Struct, frozen=True):
    epochs: Count = 4
    learning_rate: Positive = 2e-3
    batch_tokens: Count = 1600
    words: Count = 30_000
    dimensions: Count = 64
    filters: Count = 80
    hidden: Count = 64
    dropout: Part = 0.2
    #: The share of words hidden in training, so that no single one is leant on.
    word_dropout: Part = 0.06
    #: How far rare labels are raised: see `balance.pair_weights`.
    balance: Share = 0.5
    seed: Natural = 0


def fit(
    exchanges: Sequence[Exchange],
    targets: Probabilities,
    encoder: Encoder,
    settings: Settings,
) -> Student:
    """A row of `targets` that sums to more than 1 counts for more than one pair."""
    torch.manual_seed(settings.seed)
    rng = random.Random(settings.seed)
    order = rng.sample(range(len(exchanges)), len(exchanges))
    vocabulary = _vocabulary(exchanges, settings.words)
    data = inputs.Inputs([exchanges[row] for row in order], vocabulary)
    with torch.device(DEVICE):
        wanted = torch.tensor(targets[order]).float()
        epoch = [
            (wanted[rows], inputs.Batch(*map(torch.tensor, data[rows])))
            for rows in batches(data.lengths, settings.batch_tokens)
        ]
        words = _Words(encoder.encode([Text(word, [word]) for word in vocabulary]), settings)
        weights = _initial_weights(settings)
        every_word = torch.arange(len(vocabulary))
    network = Network(weights, torch, words, torch.nn.Dropout(settings.dropout))
    optimiser = Optimiser([*weights.values(), *words.parameters()], settings.learning_rate)
    for number in range(settings.epochs):
        total = wanted.new_zeros(())
        shuffled = rng.sample(epoch, len(epoch))
        for progress, (target, batch) in paced(shuffled, number, settings.epochs):
            logits = network.logits(network.hidden(batch))
            # A sum, not a mean: a batch of short replies holds more of them.
            loss = -(target * logits.log_softmax(1)).sum()
            total += optimiser.step(loss * len(epoch) / len(order), progress)
        _log.info("Epoch %d of %d: loss %.3f", number + 1, settings.epochs, total / len(epoch))
    weights["words"] = words.eval()(every_word)
    return Student(vocabulary, {name: each.numpy(force=True) for name, each in weights.items()})


class _Words(torch.nn.Module):
    """A word's vector is a projection of the encoder's, plus a correction that starts at zero.

    So a word seen only a few times still behaves like the words that it resembles.
    """

    def __init__(self, encoded: Floats, settings: Settings) -> None:
        super().__init__()
        self._encoded, self._dropout = torch.tensor(encoded), settings.word_dropout
        self._encoded[: len(inputs.MARKERS)] = 0
        self.projection = torch.nn.Parameter(torch.randn(encoded.shape[1], settings.dimensions) / 3)
        self.corrections = torch.nn.Embedding(len(encoded), settings.dimensions)
        torch.nn.init.zeros_(self.corrections.weight[len(inputs.MARKERS) :])

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        if self.training:
            hidden = torch.rand_like(words, dtype=torch.float32) < self._dropout
            hidden &= words >= len(inputs.MARKERS)
            words = words.masked_fill(hidden, inputs.UNKNOWN)
        distinct, places = torch.unique(words, return_inverse=True)
        vectors = self._encoded[distinct] @ self.projection + self.corrections(distinct)
        return torch.nn.functional.embedding(places, vectors)


def _vocabulary(exchanges: Sequence[Exchange], size: int) -> dict[str, int]:
    counts = Counter(word for each in exchanges for word in dict.fromkeys(each.words.tokens))
    common = [word for word, count in counts.most_common(size) if count > 2]
    return {word: number for number, word in enumerate([*inputs.MARKERS, *common])}


def _initial_weights(settings: Settings) -> dict[str, torch.Tensor]:
    width, filters, hidden = settings.dimensions, settings.filters, settings.hidden
    shapes = {
        "phrases": (3 * width, filters),
        "clauses": (3 * filters, filters),
        "parent": ((inputs.PARENT_OPENING + 2) * width + len(inputs.FACTS), hidden // 2),
        "hidden": (3 * filters + hidden // 2 + len(inputs.FACTS), hidden),
        "output": (hidden, len(LABELS)),
    }
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {f"{name}_bias": torch.zeros(shape[1]) for name, shape in shapes.items()}
    return {name: weight.requires_grad_() for name, weight in weights.items()}
