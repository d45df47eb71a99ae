"""Distil the static encoder from sentence transformers, and bundle it."""

import math
from collections import Counter

import msgspec
import numpy as np
import safetensors.numpy
import torch
from sklearn.linear_model import Ridge

from training.encoder import corpus, teacher, vocabulary
from unsnarl.models import BUNDLED, Manifest, save_model
from unsnarl.text.encoder import STATIC, Vocabulary, unit_rows
from unsnarl.text.tokens import tokenize

DIMENSIONS = 256
EPOCHS = 6
BATCH = 1024
HELD_OUT = 5000


def main() -> None:
    english, others = corpus.english(), corpus.other_languages()
    counts = vocabulary.count_words(english + others)
    pieces = vocabulary.load_or_learn(counts)
    targets, start = teach(english, others, pieces)

    splitter = Vocabulary(pieces)
    texts = [splitter.split(tokenize(text).tokens).tolist() for text in english + others]
    order = np.random.default_rng(0).permutation(len(texts))
    held_out, rows = order[:HELD_OUT], order[HELD_OUT:]
    start *= starting_weights(texts, len(pieces))[:, None]
    vectors = fit(start, [texts[row] for row in rows], targets[rows])

    def agreement(table: np.ndarray, chosen: np.ndarray) -> float:
        sums = unit_rows(np.array([table[texts[row]].sum(0) for row in chosen]))
        return round(100 * float((sums * targets[chosen]).sum(1).mean()), 1)

    groups = {
        "held-out English text": held_out[held_out < len(english)],
        "held-out text in other languages": held_out[held_out >= len(english)],
    }
    scores = {
        name: {
            "cosine to teacher": agreement(vectors, chosen),
            "cosine before fitting": agreement(start, chosen),
        }
        for name, chosen in groups.items()
    }
    print(scores)

    scales = np.abs(vectors).max(1).clip(min=1e-9) / 127
    arrays = {
        "vectors": np.rint(vectors / scales[:, None]).astype(np.int8),
        "scales": scales,
        "zipf_tenths": zipf_tenths(pieces, english),
    }
    manifest = Manifest(
        task="encoder",
        method="static",
        description=(
            f"Word-piece vectors whose sum reproduces the sentence vectors of {teacher.ENGLISH} "
            f"and, outside English, of {teacher.MULTILINGUAL} (both Apache-2.0)."
        ),
        config={"dimensions": DIMENSIONS, "pieces": len(pieces), "epochs": EPOCHS},
        data=corpus.CREDITS,
        scores=scores,
    )
    files = {
        "pieces.json": msgspec.json.encode(pieces),
        "vectors.safetensors": safetensors.numpy.save(arrays),
    }
    save_model(BUNDLED / STATIC, manifest, files)


def teach(
    english: list[str], others: list[str], pieces: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Targets for the texts, and for each piece alone, in the English teacher's space."""
    native = teacher.teach(teacher.ENGLISH, english)
    # Both teachers know English, which shows how to carry one's vectors into the other's space.
    bridge = Ridge(0.1, fit_intercept=False).fit(
        teacher.teach(teacher.MULTILINGUAL, english[::20]), native[::20]
    )

    def carried(texts: list[str]) -> np.ndarray:
        return unit_rows(bridge.predict(teacher.teach(teacher.MULTILINGUAL, texts)))

    words = [piece.removeprefix("##") for piece in pieces]
    is_ascii = np.array([[word.isascii()] for word in words])
    alone = np.where(is_ascii, teacher.teach(teacher.ENGLISH, words), carried(words))
    # What all pieces share says "this is a single word", which no sum should inherit.
    for group in (is_ascii[:, 0], ~is_ascii[:, 0]):
        alone[group] -= alone[group].mean(0)

    targets = np.concatenate([native, carried(others)])
    # Principal axes, strongest first: the leading numbers alone make a usable coarse vector.
    axes = np.linalg.svd(targets[::10], full_matrices=False)[2][:DIMENSIONS].T
    return unit_rows(targets @ axes), unit_rows(alone @ axes)


def starting_weights(texts: list[list[int]], size: int) -> np.ndarray:
    """Frequent pieces start out weighing less."""
    counts = np.bincount(np.concatenate(texts).astype(int), minlength=size)
    return (3e-4 / (3e-4 + counts / counts.sum())).astype(np.float32)


def fit(start: np.ndarray, texts: list[list[int]], targets: np.ndarray) -> np.ndarray:
    """Move the vectors until each text's sum points the way that its target does."""
    bag = torch.nn.EmbeddingBag.from_pretrained(
        torch.tensor(start), freeze=False, mode="sum", sparse=True
    )
    optimiser = torch.optim.SparseAdam(bag.parameters(), lr=0.01)
    batches = len(texts) // BATCH
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, EPOCHS * batches)
    rng = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        total = 0.0
        for rows in np.array_split(rng.permutation(len(texts)), batches):
            pieces = torch.tensor([piece for row in rows for piece in texts[row]])
            offsets = torch.tensor([0, *(len(texts[row]) for row in rows[:-1])]).cumsum(0)
            cosine = torch.cosine_similarity(bag(pieces, offsets), torch.tensor(targets[rows]))
            optimiser.zero_grad()
            (-cosine.sum()).backward()
            optimiser.step()
            schedule.step()
            total += cosine.mean().item()
        print(f"epoch {epoch + 1}: cosine {total / batches:.3f}", flush=True)
    return bag.weight.detach().numpy()


def zipf_tenths(pieces: list[str], english: list[str]) -> np.ndarray:
    """Each word's frequency where it is commonest: in the corpus, or in one of the languages."""
    counts = Counter(token for text in english for token in tokenize(text).tokens)
    total = counts.total()
    share = {word: count / total for word, count in counts.items()}
    for language, size in corpus.WORD_LISTS.items():
        for word, frequency in corpus.word_frequencies(language, size).items():
            share[word] = max(frequency, share.get(word, 0))
    zipf = [math.log10(share.get(piece, 1e-9)) + 9 for piece in pieces]
    return np.rint(10 * np.array(zipf)).astype(np.uint8)


if __name__ == "__main__":
    main()
