"""A fine-tuned transformer that reads a reply together with its parent: slow, and the best."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from tokenizers import Encoding, Tokenizer

from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.stance.batches import batches, padded
from unsnarl.analyses.stance.pairs import LABELS, Probabilities
from unsnarl.analyses.stance.voice import Exchange, own_words
from unsnarl.errors import ModelError, needs_extra
from unsnarl.models import Model

FILES = ("config.json", "model.safetensors", "tokenizer.json")

#: Token ids and segment ids.
Encoded = tuple[list[int], list[int]]


class _Limits(msgspec.Struct):
    reply_tokens: int
    parent_tokens: int


class Teacher:
    def __init__(self, folder: Path, reply_tokens: int, parent_tokens: int) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        with needs_extra("train", "A transformer for stance"):
            import torch
            import transformers
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        try:
            # A head trained on entailment is kept: its three classes are close to ours.
            self.network = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder,
                num_labels=len(LABELS),
                ignore_mismatched_sizes=True,
                use_safetensors=True,
                dtype=torch.float32,
            ).to(self.device)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"Cannot load the transformer at {folder}: {error} Give one with model.safetensors."
            ) from error
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self._limits = parent_tokens, reply_tokens

    @classmethod
    def load(cls, model: Model) -> Teacher:
        for file in FILES:
            model.read(file)  # Refuses a damaged file.
        limits = model.settings(_Limits)
        return cls(model.folder, limits.reply_tokens, limits.parent_tokens)

    def files(self) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            self.network.save_pretrained(folder)
            self.tokenizer.save(str(Path(folder, "tokenizer.json")))
            return {file: Path(folder, file).read_bytes() for file in FILES}

    def encode(self, exchanges: Sequence[Exchange]) -> list[Encoded]:
        parents = self._pieces([own_words(each.parent) for each in exchanges])
        replies = self._pieces([each.words.raw for each in exchanges])
        encoded = []
        for parent, reply in zip(parents, replies, strict=True):
            # A reply takes its side at the start, and a parent that asks does so at the end.
            parent.truncate(self._limits[0], direction="left")
            reply.truncate(self._limits[1])
            both = self.tokenizer.post_process(parent, reply)
            encoded.append((both.ids, both.type_ids))
        return encoded

    def _pieces(self, texts: Sequence[str]) -> list[Encoding]:
        valid = [text.encode(errors="ignore").decode() for text in texts]
        return self.tokenizer.encode_batch(valid, add_special_tokens=False)

    def logits(self, batch: Sequence[Encoded]) -> Any:
        import torch

        table = np.zeros((3, len(batch), padded(len(batch[0][0]))), np.int64)
        for row, (ids, segments) in enumerate(batch):
            table[:, row, : len(ids)] = ids, segments, [1] * len(ids)
        tokens, kinds, mask = torch.from_numpy(table).to(self.device)
        _trim_distances(self.network, table.shape[-1])
        segmented = getattr(self.network.config, "type_vocab_size", 0) > 1
        extra = {"token_type_ids": kinds} if segmented else {}
        return self.network(input_ids=tokens, attention_mask=mask, **extra).logits.float()

    def score(self, exchanges: Sequence[Exchange], tokens: int = 0) -> Probabilities:
        """Pairs go one by one unless `tokens` allows batches, which change the last digits."""
        import torch

        encoded = self.encode(exchanges)
        logits = np.empty((len(encoded), len(LABELS)))
        with torch.inference_mode():
            for rows in batches([len(ids) for ids, _ in encoded], tokens):
                logits[rows] = self.logits([encoded[row] for row in rows]).cpu().numpy()
        return softmax(logits.astype(np.float64))


def _trim_distances(network: Any, length: int) -> None:
    """DeBERTa weighs 512 distances between tokens, however short the text. Most are wasted."""
    if network.config.model_type != "deberta-v2" or network.deberta.encoder.position_buckets < 1:
        return
    encoder = network.deberta.encoder
    middle = encoder.position_buckets
    reach = min(length, middle)
    every_distance = type(encoder).get_rel_embedding
    encoder.get_rel_embedding = lambda: every_distance(encoder)[middle - reach : middle + reach]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = reach
