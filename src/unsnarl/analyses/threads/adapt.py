"""Adapts a trained model to one community, by refitting its last layer. It needs no torch.

Recorded replies are a biased sample: none of them opens a conversation, and people press "reply"
mostly when the parent has scrolled away. So messages with no label take part too, holding the
model to what it already believed about them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from unsnarl.analyses.contract import prepare
from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.settings import Count, Positive
from unsnarl.analyses.threads.examples import with_targets
from unsnarl.analyses.threads.labels import Log
from unsnarl.analyses.threads.memory import Bools
from unsnarl.analyses.threads.scorer import FirstPass, Parameters, Pass
from unsnarl.analyses.training.descent import cautious_change
from unsnarl.errors import InputError
from unsnarl.models import Model
from unsnarl.text.encoder import Encoder, Floats


class Settings(msgspec.Struct, frozen=True):
    #: How strongly the weights are pulled back to the base model's.
    caution: Positive = 100.0
    #: About this many messages are learned from, spread evenly over the data.
    messages: Count = 30_000


class _Rows(NamedTuple):
    inputs: Floats
    logits: Floats
    allowed: Bools
    #: The right candidates; none for a message with no label.
    right: Bools


def adapt(base: Model, logs: Sequence[Log], encoder: Encoder, settings: Settings) -> Parameters:
    parameters = Parameters.load(base)
    stride = -(-sum(len(log.messages) for log in logs) // settings.messages)
    parts = [part for log in logs for part in _rows(log, base, parameters, encoder, stride)]
    if not any(part.right.any() for part in parts):
        raise InputError("No labelled message has its parent in reach, so nothing can be learned.")
    change = _fit(_Rows(*map(np.concatenate, zip(*parts, strict=True))), settings.caution)

    second = dict(parameters.second)
    direct, output = np.split(change[:, None], [len(second["direct"])])
    second["direct"], second["output"] = second["direct"] + direct, second["output"] + output
    return replace(parameters, second=second)


def _rows(
    log: Log, base: Model, parameters: Parameters, encoder: Encoder, stride: int
) -> list[_Rows]:
    first = FirstPass(parameters.vocabulary, parameters.first, live=False)
    second = Pass(parameters.second)
    blocks = first.read(prepare([m for m in log.messages if not m.system], encoder))
    parts = []
    for block, targets in with_targets(log, blocks):
        base.check_features(first.names)
        hidden = second.hidden(block)
        right = np.zeros_like(block.allowed)
        right[targets.messages] = targets.parents
        inputs = np.concatenate([block.pairs, hidden], axis=-1)
        logits, kept = second.network.logits(block.pairs, hidden), block.positions % stride == 0
        parts.append(_Rows(inputs[kept], logits[kept], block.allowed[kept], right[kept]))
    return parts


def _fit(rows: _Rows, caution: float) -> Floats:
    """The change of weights that minimises cross-entropy plus a penalty on the change."""
    labelled = rows.right.any(1, keepdims=True)
    believed = softmax(rows.logits, rows.allowed)
    inputs = rows.inputs.reshape(-1, rows.inputs.shape[-1])

    def misfit(change: np.ndarray) -> tuple[float, np.ndarray]:
        moved = (inputs @ change.astype(np.float32)).reshape(rows.logits.shape)
        predicted = softmax(rows.logits + moved, rows.allowed) + 1e-20
        on_right = (predicted * rows.right).sum(1, keepdims=True) + ~labelled
        wanted = np.where(labelled, predicted * rows.right / on_right, believed)
        entropy = -np.log(on_right).sum(dtype=float)
        entropy -= (~labelled * believed * np.log(predicted)).sum(dtype=float)
        return entropy, (predicted - wanted).ravel() @ inputs

    return cautious_change(misfit, np.full(inputs.shape[1], caution), steps=80).astype(np.float32)
