"""Fine-tunes a transformer on labelled pairs."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from unsnarl.analyses.stance.balance import pair_weights
from unsnarl.analyses.stance.batches import batches
from unsnarl.analyses.stance.pairs import LABELS, Pair
from unsnarl.analyses.stance.teacher import Teacher
from unsnarl.analyses.stance.voice import exchange
from unsnarl.errors import needs_extra

with needs_extra("train", "Training a transformer for stance"):
    import torch

_log = logging.getLogger(__name__)
Positive = Annotated[int, msgspec.Meta(gt=0)]


class Settings(msgspec.Struct, frozen=True):
    epochs: Positive = 1
    learning_rate: Annotated[float, msgspec.Meta(gt=0)] = 6e-5
    batch_tokens: Positive = 1400
    reply_tokens: Positive = 52
    parent_tokens: Positive = 22
    #: The lowest layers know grammar, not stance. Leaving this share alone saves much time.
    frozen_share: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.34
    #: Slow on a CPU, and worth it only over several epochs.
    dropout: bool = False
    balance: float = 0.5
    #: Several times faster on a GPU or a recent CPU, and far slower on an old one.
    bfloat16: bool = False
    seed: int = 0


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
    optimizer = torch.optim.AdamW(tuned, settings.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.05 * len(steps)), 1 - step / len(steps))
    )
    recent = []
    for step, rows in enumerate(steps, 1):
        with torch.autocast(teacher.device, torch.bfloat16, enabled=settings.bfloat16):
            logits = teacher.logits([encoded[row] for row in rows])
        losses = torch.nn.functional.cross_entropy(logits, targets[rows], reduction="none")
        # A sum, not a mean: a batch of short replies holds more of them.
        loss = (losses * weights[rows]).sum() * len(epoch) / len(pairs)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(tuned, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        recent.append(loss.item())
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
