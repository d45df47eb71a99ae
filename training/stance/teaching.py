"""Fine-tunes the teacher and has it score pairs. Both take long, so both are kept in the cache."""

import hashlib
import logging
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import asdict, replace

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
SETTINGS = fit_teacher.Settings(
    epochs=3,
    learning_rate=5e-5,
    batch_tokens=3600,
    reply_tokens=112,
    parent_tokens=56,
    frozen_share=0,
    dropout=True,
    bfloat16=True,
)
CHUNK = 40_000
_log = logging.getLogger(__name__)


def teacher() -> Model:
    """Forums first. Then chat, with enough of the forums that they are not forgotten."""
    first = stage("forums", str(TRANSFORMER.encoder), corpus.forums(), SETTINGS)
    settings = replace(SETTINGS, epochs=2, learning_rate=3e-5, batch_tokens=2000)
    return open_model(stage("teacher", str(first), chat_lesson(), settings), "stance")


def chat_lesson() -> list[Pair]:
    return [
        *corpus.chat_labels() * 2,
        *phrasebook.stock_pairs(corpus.parents(), 2000),
        *random.Random(0).sample(corpus.forums(), 6000),
    ]


def scores(model: Model, pairs: Sequence[Pair]) -> Probabilities:
    parts = []
    for start in range(0, len(pairs), CHUNK):
        chunk = pairs[start : start + CHUNK]
        key = hashlib.sha256(ascii((model.checksum, [pair[:2] for pair in chunk])).encode())
        file = FOLDER / f"scores-{key.hexdigest()[:16]}.npy"
        if not file.exists():
            _log.info("Scoring pairs from %d of %d", start, len(pairs))
            exchanges = [exchange(pair.parent, pair.reply) for pair in chunk]
            np.save(file, _quick(model.folder).score(exchanges, tokens=40_000))
        parts.append(np.load(file))
    return np.concatenate(parts)


def stage(name: str, start: str, pairs: Sequence[Pair], settings: fit_teacher.Settings) -> Path:
    folder = FOLDER / name
    if not (folder / "model.safetensors").exists():
        save_model(folder, *train_teacher(Job(pairs, load_encoder(start), asdict(settings))))
    return folder


@cache
def _quick(folder: Path) -> Teacher:
    quick = Teacher.load(open_model(folder, "stance"))
    quick.network.bfloat16()
    return quick
