"""Fine-tunes a transformer on labelled pairs."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import msgspec

from unsnarl.analyses.settings import Count, Natural, Positive, Share
from unsnarl.analyses.stance.balance import pair_weights
from unsnarl.analyses.stance.batches import batches
from unsnarl.analyses.stance.pairs import LABELS, Pair
from unsnarl.analyses.stance.teacher import Teacher
from unsnarl.analyses.stance.voice import exchange
from unsnarl.analyses.training.optimiser import Optimiser, paced
from unsnarl.errors import needs_extra

with needs_extra("train", "Training a transformer for stance"):
    import torch

_log = logging.getLogger(__name__)


class Settings(msgspec.Struct, frozen=True):
    epochs: Count = 1
    learning_rate: Positive = 6e-5
    batch_tokens: Count = 1400
    reply_tokens: Count = 52
    parent_tokens: Count = 22
    #: The lowest layers know grammar, not stance. Leaving this share alone saves much time.
    frozen_share: Share = 0.34
    #: Slow on a CPU, and worth it only over several epochs.
    dropout: bool = False
    balance: Share = 0.5
    #: Several times faster on a GPU or a recent CPU, and far slower on an old one.
    bfloat16: bool = False
    seed: Natural = 0


def fit(folder: Path, pairs: Sequence[Pair], settings: Settings) -> Teacher:
    torch.manual_seed(settings.seed)
    rng = random.Random(settings.seed)
    teacher = Teacher(folder, settings.reply_tokens, settings.parent_tokens)
    pairs = rng.sample(pairs, len(pairs))
    encoded = teacher.encode([exchange(pair.parent, pair.reply) for pair in pairs])
    targets = torch.tensor([LABELS.index(str(p.label)) for p in pairs], device=teacher.device)
    weights = torch.tensor(pair_weights(pairs, settings.balance)).float().to(teacher.device)
    epoch = list(batches([len(ids) for ids, _ in encoded], settings.batch_tokens))
    steps = [rows for _ in range(settings.epochs) for rows in rng.sample(epoch, len(epoch))]

    teacher.network.train(settings.dropout)
    tuned = _unfrozen(teacher.network, settings.frozen_share)
    optimiser = Optimiser(tuned, settings.learning_rate, clip=True)
    recent = []
    for step, (progress, rows) in enumerate(paced(steps), 1):
        with torch.autocast(teacher.device, torch.bfloat16, enabled=settings.bfloat16):
            logits = teacher.logits([encoded[row] for row in rows])
        losses = torch.nn.functional.cross_entropy(logits, targets[rows], reduction="none")
        # A sum, not a mean: a batch of short replies holds more of them.
        loss = (losses * weights[rows]).sum() * len(epoch) / len(pairs)
        recent.append(optimiser.step(loss, progress).item())
        if step % 50 == 0 or step == len(steps):
            _log.info("Step %d of %d: loss %.3f", step, len(steps), sum(recent) / len(recent))
            recent.clear()
    teacher.network.eval()
    return teacher


def _unfrozen(network: torch.nn.Module, frozen_share: float) -> list[torch.nn.Parameter]:
    stacks = (part for part in network.modules() if isinstance(part, torch.nn.ModuleList))
    layers = max(stacks, key=len)
    layers[: int(len(layers) * frozen_share)].requires_grad_(False)
    for name, parameter in network.named_parameters():
        if "embeddings" in name or ".encoder.LayerNorm" in name:
            parameter.requires_grad_(False)
    return [parameter for parameter in network.parameters() if parameter.requires_grad]
