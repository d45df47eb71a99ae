"""Trains `tesey` and `bilstm`. The sentence encoder stays frozen."""

from typing import Any

import msgspec
import numpy as np

from unsnarl.analyses.segments.curves import curve_files
from unsnarl.analyses.segments.documents import Document, split
from unsnarl.analyses.segments.loop import Schedule, checkpoint_path, optimise
from unsnarl.analyses.segments.published.neural import DEVICE, BiLstm, NeuralScorer, Tesey, as_input
from unsnarl.analyses.segments.published.train import finished
from unsnarl.analyses.segments.published.vectors import sentence_vectors
from unsnarl.analyses.segments.words import Ints
from unsnarl.analyses.settings import Count, Part, Positive
from unsnarl.analyses.training import Job, Trained
from unsnarl.errors import ModelError, UsageError, needs_extra

with needs_extra("train", "Training tesey or bilstm"):
    import safetensors.torch
    import torch
    import transformers


class Settings(Schedule, frozen=True):
    batch_size: Count = 256
    #: A JSON Lines file in which to keep the sentence vectors.
    vectors: str | None = None


class TeseySettings(Settings, frozen=True):
    learning_rate: Positive = 0.0003
    layers: Count = 3
    heads: Count = 12
    width: Count = 312
    feedforward: Count = 600
    max_sentences: Count = 2048
    #: A BERT, on the hub or in a folder, whose layers and shape the tagger starts from.
    start_from: str | None = None


class BiLstmSettings(Settings, frozen=True):
    dropout: Part = 0.3
    layers: Count = 2
    width: Count = 256


def train_tesey(job: Job[Document]) -> Trained:
    settings = job.settings(TeseySettings)
    if settings.width % settings.heads or settings.max_sentences < 16:
        raise UsageError(
            "Bad config: width must be a multiple of heads, and max_sentences 16 or more."
        )
    shape: dict[str, Any] = {
        "num_hidden_layers": settings.layers,
        "num_attention_heads": settings.heads,
        "hidden_size": settings.width,
        "intermediate_size": settings.feedforward,
        "max_position_embeddings": settings.max_sentences,
    }
    start = _pretrained(settings.start_from) if settings.start_from else None
    if start:
        shape = {name: getattr(start.config, name) for name in [*shape, "type_vocab_size"]}
    shape |= {"inputs": _width(job), "hidden_dropout_prob": settings.dropout}
    torch.manual_seed(settings.seed)
    network = Tesey(**shape)
    if start:
        layers = {k: v for k, v in start.state_dict().items() if "word_embeddings" not in k}
        network.bert.load_state_dict(layers, strict=False)
    else:
        _start_with_waves(network.bert.embeddings.position_embeddings.weight)
    return _train(job, "tesey", network, shape, settings)


def train_bilstm(job: Job[Document]) -> Trained:
    settings = job.settings(BiLstmSettings)
    shape: dict[str, Any] = {
        name: getattr(settings, name) for name in ("width", "layers", "dropout")
    }
    shape["inputs"] = _width(job)
    torch.manual_seed(settings.seed)
    return _train(job, "bilstm", BiLstm(**shape), shape, settings)


def _train(
    job: Job[Document],
    method: str,
    network: Tesey | BiLstm,
    shape: dict[str, Any],
    settings: Settings,
) -> Trained:
    scorer, (fitted, held_out) = NeuralScorer(network), split(job.data)
    documents = [*fitted, *held_out]
    vectors = sentence_vectors(documents, job.encoder, settings.vectors)
    pieces = [
        (
            number,
            as_input(rows[start:][: network.longest]),
            document.labels[start:][: network.longest],
        )
        for number, (document, rows) in enumerate(zip(documents, vectors, strict=True))
        for start in range(0, len(rows), network.longest)
    ]

    def loss(batch: Ints, progress: float | None) -> torch.Tensor:
        logits = network.train(progress is not None)([pieces[n][1] for n in batch])
        labels = torch.tensor([x for n in batch for x in pieces[n][2]], device=DEVICE)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, labels.float())

    curves = optimise(
        dict(network.named_parameters()),
        loss,
        np.array([len(labels) for _, _, labels in pieces]),
        sum(number >= len(fitted) for number, _, _ in pieces),
        settings,
        checkpoint_path(job.data, settings, job.encoder.id),
    )
    files = {
        "network.json": msgspec.json.encode(shape),
        "weights.safetensors": safetensors.torch.save(network.state_dict()),
    }
    return finished(job, method, scorer, settings, files | curve_files(curves))


def _width(job: Job[Document]) -> int:
    return int(sentence_vectors(job.data[:1], job.encoder)[0].shape[1])


def _pretrained(name: str) -> Any:
    from unsnarl.text.transformer import TransformerEncoder

    folder = TransformerEncoder(name).folder
    try:
        model = transformers.AutoModel.from_pretrained(folder, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot start from {name}: {error}") from error
    if model.config.model_type != "bert":
        raise ModelError(f"start_from needs a BERT, and {name} is a {model.config.model_type}.")
    return model


def _start_with_waves(positions: torch.Tensor) -> None:
    """Random positions would need far more data before a sentence could find its neighbours."""
    count, width = positions.shape
    angles = torch.arange(count)[:, None] * 1000 ** -(torch.arange(width) // 2 * 2 / width)
    positions.data.copy_((angles + torch.arange(width) % 2 * torch.pi / 2).sin())
