"""The torch loop that every neural method shares: resumable, and on a GPU if there is one."""

import hashlib
import logging
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np

from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.words import Ints
from unsnarl.analyses.settings import Count, Natural, NonNegative, Part, Positive
from unsnarl.analyses.training.optimiser import DEVICE, Optimiser, paced
from unsnarl.errors import OutputError, needs_extra
from unsnarl.text.vector_cache import cache_folder

with needs_extra("train", "Training this segments model"):
    import safetensors.torch
    import torch

logger = logging.getLogger(__name__)


#: The mean loss over some examples, by number. It is told how far training has come, from 0 to 1,
#: or None if they are only measured.
Loss = Callable[[Ints, float | None], torch.Tensor]


class Schedule(msgspec.Struct, frozen=True):
    epochs: Count = 10
    #: In sentences.
    batch_size: Count = 1024
    learning_rate: Positive = 0.001
    weight_decay: NonNegative = 0.1
    dropout: Part = 0.1
    #: End with the weights of the epoch whose held-out loss was least, and not of the last.
    keep_best: bool = True
    seed: Natural = 0


def checkpoint_path(documents: Sequence[Document], *identity: object) -> Path:
    """The same data and settings lead to the same file, so repeating a command resumes it."""
    digest = hashlib.sha256(repr(identity).encode())
    for document in documents:
        digest.update(repr(document).encode(errors="replace"))
    return cache_folder("checkpoints") / f"segments-{digest.hexdigest()[:32]}.safetensors"


def optimise(
    weights: Mapping[str, torch.Tensor],
    loss: Loss,
    sizes: Ints,
    held_out: int,
    schedule: Schedule,
    checkpoint: Path,
) -> list[tuple[float, float]]:
    """Fit `weights` in place, and return each epoch's training and held-out loss.

    `sizes` counts each example's sentences. The last `held_out` examples are only measured.
    """
    optimiser = Optimiser(
        weights.values(), schedule.learning_rate, schedule.weight_decay, clip=True
    )
    best = {name: weight.detach().clone() for name, weight in weights.items()}
    curves = _resume(checkpoint, weights, best, optimiser) if checkpoint.exists() else []
    fitted, watched = np.split(np.arange(len(sizes)), [len(sizes) - held_out])
    logger.info("Training on the %s, from epoch %d", DEVICE, len(curves) + 1)
    for epoch in range(len(curves), schedule.epochs):
        torch.manual_seed(schedule.seed * 10_000 + epoch)
        shuffled = np.random.default_rng([schedule.seed, epoch]).permutation(fitted)
        batches = _batches(shuffled, sizes, schedule.batch_size)
        total = sum(
            optimiser.step(loss(batch, progress), progress)
            for progress, batch in paced(batches, epoch, schedule.epochs)
        )
        with torch.no_grad():
            losses = [loss(batch, None) for batch in _batches(watched, sizes, schedule.batch_size)]
        curves.append((float(total) / len(batches), float(torch.stack(losses).mean())))
        if not schedule.keep_best or curves[-1][1] <= min(held for _, held in curves):
            best = {name: weight.detach().clone() for name, weight in weights.items()}
        _save(checkpoint, weights, best, optimiser, curves)
        logger.info("Epoch %d: loss %.4f, held out %.4f", len(curves), *curves[-1])
    for name, weight in weights.items():
        weight.data.copy_(best[name])
    checkpoint.unlink(missing_ok=True)
    return curves


def _batches(examples: Ints, sizes: Ints, size: int) -> list[Ints]:
    """Runs of examples with about `size` sentences in each."""
    before = np.cumsum(sizes[examples]) - sizes[examples]
    even = sizes[examples].sum() / math.ceil(sizes[examples].sum() / size)
    return np.split(examples, np.flatnonzero(np.diff(before // even)) + 1)


def _save(
    path: Path,
    weights: Mapping[str, torch.Tensor],
    best: Mapping[str, torch.Tensor],
    optimiser: Optimiser,
    curves: list[tuple[float, float]],
) -> None:
    tensors = {"curves": torch.tensor(curves, dtype=torch.float64)}
    for name, weight in weights.items():
        parts = {"weight": weight, "best": best[name], **optimiser.state[weight]}
        tensors |= {f"{name}/{part}": tensor.detach().clone() for part, tensor in parts.items()}
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(safetensors.torch.save(tensors))
        path.with_suffix(".part").replace(path)
    except OSError as error:
        raise OutputError(
            f"Cannot write the checkpoint {path}: {error.strerror}. "
            "Set UNSNARL_CACHE to another folder."
        ) from error


def _resume(
    path: Path,
    weights: Mapping[str, torch.Tensor],
    best: dict[str, torch.Tensor],
    optimiser: Optimiser,
) -> list[tuple[float, float]]:
    try:
        tensors = safetensors.torch.load_file(path, device=DEVICE)
    except (OSError, safetensors.SafetensorError) as error:
        raise OutputError(f"Cannot resume from {path}: {error}. Delete it.") from error
    curves = tensors.pop("curves").tolist()
    for key, tensor in tensors.items():
        name, _, part = key.rpartition("/")
        if part == "weight":
            weights[name].data.copy_(tensor)
        elif part == "best":
            best[name] = tensor.clone()
        else:
            optimiser.state[weights[name]][part] = tensor.clone()
    return [(fitted, held) for fitted, held in curves]
