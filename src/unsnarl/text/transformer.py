"""A transformer behind the encoder protocol, run by torch or, for ONNX models, by onnxruntime."""

import hashlib
import os
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from tokenizers import Encoding

from unsnarl.errors import ModelError, needs_extra
from unsnarl.models import EncoderId
from unsnarl.text.encoder import Floats, unit_rows
from unsnarl.text.hub import fetch, load_tokenizer
from unsnarl.text.tokens import MAX_CHARACTERS, Text
from unsnarl.text.vector_cache import VectorCache

MAX_TOKENS = 128
# Never pytorch_model.bin: it is a pickle.
_WEIGHTS = ("model.safetensors", "onnx/model.onnx", "model.onnx")

#: Token ids, all of one length, to a vector for each token.
Run = Callable[[np.ndarray], Floats]


class TransformerEncoder:
    """Mean-pools the last layer. The network is loaded only if a text is not in the cache."""

    def __init__(self, name: str) -> None:
        self._weights, tokenizer = _locate(name)
        #: Where its files are on this machine.
        self.folder = tokenizer.parent
        with self._weights.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256")
        checksum.update(tokenizer.read_bytes())
        folder = Path(name)
        self.id = EncoderId(
            str(folder.resolve()) if folder.is_dir() else name, checksum.hexdigest()
        )
        self._tokenizer = load_tokenizer(str(tokenizer))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._cache = VectorCache(self.id.checksum)

    def encode(self, texts: Sequence[Text]) -> Floats:
        return self._cache.vectors([text.raw[:MAX_CHARACTERS] for text in texts], self._pooled)

    def token_vectors(self, texts: Sequence[str]) -> list[tuple[Encoding, Floats]]:
        """Each text's pieces and their vectors in context."""
        valid = [text.encode(errors="ignore").decode() for text in texts]
        encodings = self._tokenizer.encode_batch(valid)
        lengths = np.array([len(encoding) for encoding in encodings])
        vectors: dict[int, Floats] = {}
        # Texts of one length need no padding, which would waste work.
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, len(rows) * length // 2048 + 1):
                ids = np.array([encodings[row].ids for row in batch])
                vectors.update(zip(batch, self._run(ids), strict=True))
        return [(encoding, vectors[row]) for row, encoding in enumerate(encodings)]

    def _pooled(self, texts: Sequence[str]) -> Floats:
        return unit_rows(np.array([vectors.mean(0) for _, vectors in self.token_vectors(texts)]))

    @cached_property
    def _run(self) -> Run:
        load = _onnx if self._weights.suffix == ".onnx" else _torch
        with needs_extra("train", "--encoder"):
            try:
                return load(self._weights)
            except ModuleNotFoundError:
                raise
            except Exception as error:  # The runtimes share no narrower base class.
                raise ModelError(f"Cannot load the encoder {self.id.name}: {error}") from error


def _locate(name: str) -> tuple[Path, Path]:
    """The weights and the tokenizer, downloaded if they are on the hub and not yet here."""
    tokenizer = fetch(name, "config.json") and fetch(name, "tokenizer.json")
    weights = tokenizer and next(filter(None, (fetch(name, file) for file in _WEIGHTS)), None)
    if not (tokenizer and weights):
        raise ModelError(
            f"Cannot get the encoder {name}. Check the name and the connection, or give a folder "
            f"with config.json, tokenizer.json and one of {', '.join(_WEIGHTS)}."
        )
    return weights, tokenizer


def _torch(weights: Path) -> Run:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = transformers.AutoModel.from_pretrained(weights.parent, use_safetensors=True).to(device)

    def run(ids: np.ndarray) -> Floats:
        with torch.inference_mode():
            states = model(torch.from_numpy(ids).to(device)).last_hidden_state
        vectors: Floats = states.float().cpu().numpy()
        return vectors

    return run


def _onnx(weights: Path) -> Run:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read at import, and is on by default.
    if sys.version_info >= (3, 15) and not find_spec("onnxruntime"):
        raise ValueError("ONNX needs onnxruntime, which the train extra has only on Python 3.14.")
    import onnxruntime

    # Unlike torch, it does not read this limit itself. 0 is all cores.
    options, limit = onnxruntime.SessionOptions(), os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(limit) if limit.isdecimal() else 0
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def run(ids: np.ndarray) -> Floats:
        known = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        vectors: Floats = session.run(None, {i.name: known[i.name] for i in session.get_inputs()})[
            0
        ]
        return vectors

    return run
