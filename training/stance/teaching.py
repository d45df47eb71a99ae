"""Fine-tunes the teacher and has it score pairs. Both take long, so both are kept in the cache."""

import hashlib
import logging
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import asdict

from training import CACHE
from training.stance import corpus, phrasebook
from unsnarl.analyses.stance import fit_teacher
from unsnarl.analyses.stance.methods import TRANSFORMER
from unsnarl.analyses.stance.pairs import Pair, Probabilities
from unsnarl.analyses.stance.teacher import Teacher
from unsnarl.analyses.stance.train import train_teacher
from unsnarl.analyses.stance.voice import exchange
from unsnarl.analyses.training import Job
from unsnarl.models import Model, open_model, save_model
from unsnarl.text.encoder import load_encoder

FOLDER = CACHE / "stance"
CREDIT = {f"{TRANSFORMER.encoder}, fine-tuned as the teacher": "Sentence Transformers, Apache-2.0"}
_CHUNK = 4000
_log = logging.getLogger(__name__)


def teacher() -> Model:
    """Forums first. Then chat, with enough of the forums that they are not forgotten."""
    first = _stage(
        "forums", str(TRANSFORMER.encoder), corpus.forums(), fit_teacher.Settings(bfloat16=True)
    )
    pairs = [
        *corpus.chat_labels() * 2,
        *phrasebook.stock_pairs(corpus.parents(), 900),
        *random.Random(0).sample(corpus.forums(), 3000),
    ]
    settings = fit_teacher.Settings(learning_rate=5e-5, batch_tokens=1000, bfloat16=True)
    return open_model(_stage("teacher", str(first), pairs, settings), "stance")


def scores(pairs: Sequence[Pair]) -> Probabilities:
    model, parts = teacher(), []
    for start in range(0, len(pairs), _CHUNK):
        chunk = pairs[start : start + _CHUNK]
        key = hashlib.sha256(ascii((model.checksum, [pair[:2] for pair in chunk])).encode())
        file = FOLDER / f"scores-{key.hexdigest()[:16]}.npy"
        if not file.exists():
            _log.info("Scoring pairs from %d of %d", start, len(pairs))
            exchanges = [exchange(pair.parent, pair.reply) for pair in chunk]
            np.save(file, _quick(model.folder).score(exchanges, tokens=1500))
        parts.append(np.load(file))
    return np.concatenate(parts)


def _stage(name: str, start: str, pairs: Sequence[Pair], settings: fit_teacher.Settings) -> Path:
    folder = FOLDER / name
    if not (folder / "model.safetensors").exists():
        save_model(folder, *train_teacher(Job(pairs, load_encoder(start), asdict(settings))))
    return folder


@cache
def _quick(folder: Path) -> Teacher:
    """In 16 bits, and without DeBERTa's vectors for distances that our short pairs never span."""
    quick, reach = Teacher.load(open_model(folder, "stance")), 80
    encoder = quick.network.deberta.encoder
    near = encoder.rel_embeddings.weight[encoder.position_buckets - reach :][: 2 * reach]
    encoder.rel_embeddings.weight = torch.nn.Parameter(near)
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = reach
    quick.network.bfloat16()
    return quick
