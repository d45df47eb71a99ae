"""Fine-tunes the teacher and has it score pairs. Both take long, so both are kept in the cache.

The sizes here suit one processor core with fast bfloat16. With a GPU, raise them all.
"""

import hashlib
import random
from collections.abc import Sequence

import numpy as np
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
SETTINGS = fit_teacher.Settings(
    learning_rate=1e-4,
    batch_tokens=1000,
    reply_tokens=44,
    parent_tokens=18,
    frozen_share=0.5,
    bfloat16=True,
)
FORUM_PAIRS, STOCK_PAIRS = 7500, 500
#: In scoring, the teacher reads only the reply's opening and the parent's close.
GLANCE = {"reply_tokens": 25, "parent_tokens": 6}


def teacher() -> Model:
    folder = FOLDER / "teacher"
    if not folder.exists():
        pairs = [
            *corpus.chat_labels(),
            *phrasebook.stock_pairs(corpus.parents(), STOCK_PAIRS),
            *random.Random(0).sample(corpus.forums(), FORUM_PAIRS),
        ]
        job = Job(pairs, load_encoder(TRANSFORMER.encoder), asdict(SETTINGS))
        save_model(folder, *train_teacher(job))
    return open_model(folder, "stance")


def scores(model: Model, pairs: Sequence[Pair]) -> Probabilities:
    key = hashlib.sha256(ascii((model.checksum, GLANCE, [pair[:2] for pair in pairs])).encode())
    file = FOLDER / f"scores-{key.hexdigest()[:16]}.npy"
    if not file.exists():
        quick = Teacher(model.folder, **GLANCE)
        quick.network.bfloat16()
        np.save(file, quick.score([exchange(p.parent, p.reply) for p in pairs], tokens=1200))
    return np.load(file)
