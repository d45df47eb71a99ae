"""Taggers over frozen sentence vectors: TESEY's transformer, and the LSTM of Koshorek et al."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec

from unsnarl.analyses.segments.passage import Passage, Unit
from unsnarl.errors import ModelError, needs_extra
from unsnarl.models import Model
from unsnarl.text.encoder import Floats

with needs_extra("train", "The methods tesey and bilstm"):
    import torch
    import transformers
    from torch import nn

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Tesey(nn.Module):
    """BERT's layers, reading projected sentence vectors where they would read words."""

    def __init__(self, inputs: int, **bert: Any) -> None:
        super().__init__()
        config = transformers.BertConfig(vocab_size=1, **bert)
        self.longest: int = config.max_position_embeddings
        self.project = nn.Linear(inputs, config.hidden_size)
        self.bert = transformers.BertModel(config, add_pooling_layer=False)
        self.head = nn.Linear(config.hidden_size, 1)

    def forward(self, documents: Sequence[torch.Tensor]) -> torch.Tensor:
        padded = nn.utils.rnn.pad_sequence(list(documents), batch_first=True)
        present = _present(documents)
        states = self.bert(inputs_embeds=self.project(padded), attention_mask=present)
        logits: torch.Tensor = self.head(states.last_hidden_state[present])[:, 0]
        return logits


class BiLstm(nn.Module):
    longest = 2048

    def __init__(self, inputs: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(inputs, width, layers, bidirectional=True)
        self.head = nn.Linear(2 * width, 1)

    def forward(self, documents: Sequence[torch.Tensor]) -> torch.Tensor:
        noisy = [self.dropout(vectors) for vectors in documents]
        packed, _ = self.lstm(nn.utils.rnn.pack_sequence(noisy, enforce_sorted=False))
        states, _ = nn.utils.rnn.pad_packed_sequence(packed, batch_first=True)
        logits: torch.Tensor = self.head(self.dropout(states[_present(documents)]))[:, 0]
        return logits


def _present(documents: Sequence[torch.Tensor]) -> torch.Tensor:
    lengths = torch.tensor([len(vectors) for vectors in documents], device=DEVICE)
    return torch.arange(max(map(len, documents)), device=DEVICE) < lengths[:, None]


def as_input(vectors: Floats) -> torch.Tensor:
    """Unit vectors are scaled to numbers of about 1, which is what the layers are made for."""
    return torch.tensor(vectors, device=DEVICE) * math.sqrt(vectors.shape[1])


class NeuralScorer:
    def __init__(self, network: Tesey | BiLstm) -> None:
        self.network = network.to(DEVICE)
        self.margin = network.longest // 16
        self.window = network.longest - 2 * self.margin - 1

    def probabilities(self, passages: Sequence[Passage], unit: Unit) -> list[Floats]:
        network = self.network.eval()
        with torch.inference_mode():
            return [network([as_input(p.vectors)]).sigmoid().cpu().numpy() for p in passages]


def load(model: Model) -> NeuralScorer:
    kind = Tesey if model.manifest.method == "tesey" else BiLstm
    weights = {name: torch.tensor(a) for name, a in model.arrays("weights.safetensors").items()}
    try:
        network = kind(**msgspec.json.decode(model.read("network.json")))
        network.load_state_dict(weights)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"The model {model.name} does not fit its method. Train it again."
        ) from error
    return NeuralScorer(network)
