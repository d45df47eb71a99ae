"""The frozen encoder's vectors for training, optionally kept in TESEY's own file format."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.passage import reader
from unsnarl.errors import InputError
from unsnarl.text.encoder import Encoder, Floats


class _Line(msgspec.Struct):
    sentence_embeddings: list[list[float]]
    labels: list[int]
    #: A digest of the encoder and the text, so that stale vectors are never used.
    source: str


def sentence_vectors(
    documents: Sequence[Document], encoder: Encoder, file: str | None = None
) -> list[Floats]:
    """One array for each document. Those that `file` lacks are encoded and added to it."""
    if file is None:
        return [reader(encoder)(document.sentences).vectors for document in documents]
    digests = [
        hashlib.sha256(ascii((encoder.id.checksum, list(d.sentences))).encode()).hexdigest()
        for d in documents
    ]
    try:
        with Path(file).open("a+b") as lines:
            lines.seek(0)
            stored = (msgspec.json.decode(line, type=_Line) for line in lines)
            known = {line.source: np.array(line.sentence_embeddings, np.float32) for line in stored}
            for document, digest in zip(documents, digests, strict=True):
                if digest not in known:
                    known[digest] = vectors = reader(encoder)(document.sentences).vectors
                    line = _Line(vectors.tolist(), list(document.labels), digest)
                    lines.write(msgspec.json.encode(line) + b"\n")
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot keep vectors in {file}: {error}. Name a new file.") from error
    return [known[digest] for digest in digests]
