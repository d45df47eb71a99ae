"""Fits the default model from scratch, with torch, on a GPU if there is one."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import msgspec
import numpy as np

from unsnarl.analyses.contract import Item, prepare
from unsnarl.analyses.settings import Count, Natural, NonNegative, Part, Positive, Several, Share
from unsnarl.analyses.threads.context import FIRST_AHEAD
from unsnarl.analyses.threads.examples import Examples, collect
from unsnarl.analyses.threads.features import SEEN, Observer
from unsnarl.analyses.threads.labels import Log
from unsnarl.analyses.threads.memory import BLOCK, Block
from unsnarl.analyses.threads.names import NAME
from unsnarl.analyses.threads.network import Network, word_shares
from unsnarl.analyses.threads.notes import PLACES
from unsnarl.analyses.threads.scorer import FirstPass, Parameters
from unsnarl.analyses.training.optimiser import DEVICE, Optimiser
from unsnarl.errors import needs_extra
from unsnarl.text.encoder import Encoder, Floats

with needs_extra("train", "Training a threads model from scratch"):
    import torch

logger = logging.getLogger(__name__)

RUN = 4


class Settings(msgspec.Struct, frozen=True):
    epochs: Count = 4
    #: Further epochs, without the logs whose labels are guesses.
    final_epochs: Natural = 2
    batch_size: Count = 256
    learning_rate: Positive = 0.004
    weight_decay: NonNegative = 0.5
    dropout: Part = 0.2
    #: The share of messages whose words are hidden, as they are in an unknown language.
    word_dropout: Part = 0.4
    #: The share of messages that are shown to the second pass as in live use.
    live_share: Share = 0.25
    #: The weight of finding the right conversation, beside that of finding the right parent.
    conversation_weight: float = 1.0
    vocabulary_size: Count = 1000
    summary_width: Several = 32
    first_width: Several = 64
    second_width: Several = 128
    seed: Natural = 0


def fit(logs: Sequence[Log], encoder: Encoder, settings: Settings) -> tuple[Parameters, list[str]]:
    """The fitted parameters, and the names of their features."""
    torch.manual_seed(settings.seed)
    prepared = [(log, prepare([m for m in log.messages if not m.system], encoder)) for log in logs]
    vocabulary = common_words([items for _, items in prepared], settings.vocabulary_size)
    names: list[str] = []

    def observe(items: list[Item]) -> Iterator[Block]:
        observer = Observer(vocabulary)
        runs = (items[start : start + BLOCK] for start in range(0, len(items), BLOCK))
        return filter(None, map(observer.observe, runs))

    def first_pass(items: list[Item]) -> Iterator[Block]:
        reader = FirstPass(vocabulary, first, live=False)
        yield from reader.read(items)
        names[:] = reader.names or names

    logger.info("Fitting the first pass")
    first = fit_network(collect(prepared, observe), len(vocabulary), settings.first_width, settings)
    logger.info("Fitting the second pass")
    examples = collect(prepared, first_pass)
    ahead = len(names) - names.index(FIRST_AHEAD)
    second = fit_network(examples, len(vocabulary), settings.second_width, settings, ahead)
    return Parameters(vocabulary, first, second), names


def common_words(logs: Sequence[Sequence[Item]], size: int) -> list[str]:
    """The words that the most people use, which leaves out nicks and a bot's boilerplate."""
    uses = {(item.message.author, t) for items in logs for item in items for t in item.text.tokens}
    users = Counter(token for _, token in uses)
    return [NAME, *sorted(users, key=lambda token: (-users[token], token))[:size]]


def fit_network(
    examples: Examples, vocabulary: int, width: int, settings: Settings, ahead: int = 0
) -> dict[str, Floats]:
    """Fit one pass. Its last `ahead` features are those that live use goes without."""
    arrays = [*examples, word_shares(examples.words.astype(np.int64))]
    profiles, words, candidates, pairs, allowed, parents, conversation, styles, guessed, shares = (
        torch.from_numpy(array).to(DEVICE) for array in arrays
    )
    weights = _initial_weights(examples, vocabulary, width, settings.summary_width)
    weights = {name: weight.to(DEVICE).requires_grad_() for name, weight in weights.items()}
    network = Network(weights, partial(torch.nn.functional.dropout, p=settings.dropout))
    optimiser = Optimiser(weights.values(), settings.learning_rate, settings.weight_decay)
    everything, sure = torch.arange(len(pairs), device=DEVICE), torch.nonzero(~guessed)[:, 0]
    epochs = [everything] * settings.epochs + [sure] * settings.final_epochs
    plan = [_batches(rows.roll(n), settings.batch_size) for n, rows in enumerate(epochs)]

    def keep(count: int, dropped: float) -> torch.Tensor:
        return torch.rand(count, 1, device=DEVICE) >= dropped

    done, steps = 0, sum(map(len, plan))
    for epoch, batches in enumerate(plan, start=1):
        total = torch.zeros((), device=DEVICE)
        for batch in batches:
            messages, inverse = torch.unique(candidates[batch], return_inverse=True)
            profile, known = profiles[messages], keep(len(messages), settings.word_dropout)
            profile[:, -SEEN:] *= keep(len(messages), settings.word_dropout)
            summaries = network.describe(profile, words[messages], shares[messages] * known)
            features = pairs[batch].float()
            if ahead:
                features[..., -ahead:] *= keep(len(batch), settings.live_share)[..., None]
            style = weights["styles"][styles[batch, None]] * (styles[batch, None, None] > 0)
            logits = network.logits(features, network.hidden(features, summaries[inverse], style))
            logs = logits.masked_fill(~allowed[batch], -1e4).log_softmax(1)
            link, thread = (
                -logs.masked_fill(~right[batch], -1e4).logsumexp(1).mean()
                for right in (parents, conversation)
            )
            done += 1
            optimiser.step(link + settings.conversation_weight * thread, (done - 0.5) / steps)
            total += link.detach()
        logger.info("Epoch %d of %d: loss %.3f", epoch, len(plan), total / len(batches))
    del weights["styles"]
    return {name: weight.detach().cpu().numpy() for name, weight in weights.items()}


def _batches(rows: torch.Tensor, size: int) -> Sequence[torch.Tensor]:
    """Shuffle in short runs of messages, because neighbours share their candidates."""
    runs = torch.randperm(-(-len(rows) // RUN))[:, None] * RUN + torch.arange(RUN)
    return rows[runs.flatten() % len(rows)].tensor_split(max(1, len(rows) // size))


def _initial_weights(
    examples: Examples, vocabulary: int, width: int, summary: int
) -> dict[str, torch.Tensor]:
    shapes = {
        "profile": (examples.profiles.shape[-1], 2 * summary),
        "summary": (2 * summary, summary),
        "own": (summary, width),
        "other": (summary, width),
        "product": (summary, width),
        "pairs": (examples.pairs.shape[-1], width),
        "deep": (width, width // 2),
        "output": (width // 2, 1),
    }
    weights = {name: torch.randn(shape) * (2 * shape[0]) ** -0.5 for name, shape in shapes.items()}
    for name in ("profile", "pairs", "deep"):
        weights[f"{name}_bias"] = torch.zeros(shapes[name][1])
    weights["styles"] = torch.zeros(int(examples.styles.max()) + 1, width)
    weights["direct"] = torch.zeros(examples.pairs.shape[-1], 1)
    return weights | {"words": torch.zeros((PLACES + 1) * (vocabulary + 2), 2 * summary)}
