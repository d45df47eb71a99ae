"""Target vectors: one space, taught by the better teacher for each language."""

import hashlib

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from training import CACHE

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHECKPOINT = 20_000


def teach(name: str, texts: list[str]) -> np.ndarray:
    """The teacher's unit vectors. Each part is saved, so an interrupted run carries on."""
    CACHE.mkdir(parents=True, exist_ok=True)
    parts = []
    for first in range(0, len(texts), CHECKPOINT):
        part = texts[first : first + CHECKPOINT]
        path = CACHE / f"{hashlib.sha256(repr((name, part)).encode()).hexdigest()}.npy"
        if not path.exists():
            np.save(path, _encode(name, part))
            print(f"{name}: {first + len(part):,} of {len(texts):,}", flush=True)
        parts.append(np.load(path))
    return np.concatenate(parts).astype(np.float32)


@torch.inference_mode()
def _encode(name: str, texts: list[str]) -> np.ndarray:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, dtype=torch.bfloat16)
    ids = tokenizer(texts, truncation=True, max_length=64)["input_ids"]
    lengths = np.array([len(row) for row in ids])
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float16)
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, len(rows) * length // 1500 + 1):
            states = model(torch.tensor([ids[row] for row in batch])).last_hidden_state
            vectors[batch] = torch.nn.functional.normalize(states.float().mean(1)).numpy()
    return vectors
