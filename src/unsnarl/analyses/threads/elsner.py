"""A linear pair classifier and a greedy partition, after Elsner and Charniak (ACL 2008).

`elsner-bert` adds features from a transformer's token vectors.
"""

import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from unsnarl.analyses.contract import Item, Setup
from unsnarl.analyses.threads.decode import Ledger
from unsnarl.analyses.threads.names import Directory
from unsnarl.analyses.threads.rooms import in_thread
from unsnarl.errors import ModelError
from unsnarl.text.encoder import Encoder, Floats, static_encoder, unit_rows
from unsnarl.types import Link, Message

if TYPE_CHECKING:
    from unsnarl.text.transformer import TransformerEncoder

#: Only pairs this close are scored, as in the paper. The count bounds a flood or an untimed log.
NEAR_SECONDS, NEAR_MESSAGES = 129, 50
#: One bin for each power of ten of unigram probability.
BINS = 8
_GAPS = 14
_CUES = {
    "question": {"?"},
    "answer": {"yes", "yeah", "yep", "ok", "okay", "no", "nope"},
    "greeting": {"hello", "hi", "hey", "morning"},
    "thanks": {"thanks", "thank", "thx", "ty"},
}
_TRAITS = (*_CUES, "long", "mentions")
FEATURES = [
    "bias",
    *(f"gap_{bucket}" for bucket in range(_GAPS)),
    "same_speaker",
    "earlier_mentions_later",
    "later_mentions_earlier",
    "mention_same_person",
    "earlier_mentions_other",
    "later_mentions_other",
    "both_technical",
    "one_technical",
    "neither_technical",
    *(f"{side}_{trait}" for side in ("earlier", "later") for trait in _TRAITS),
    *(f"shared_{number}" for number in range(BINS)),
]
BERT_FEATURES = [f"bert_distance_{number}" for number in range(BINS)]


@dataclass(slots=True)
class Line:
    message: Message
    speaker: int
    mentions: set[int]
    traits: list[bool]
    technical: bool
    #: Token to its bin.
    bins: dict[str, int]
    #: For each bin, the number of BERT tokens and the sum of their unit vectors.
    bert: tuple[Floats, Floats] | None
    thread: str = ""


class Pairs:
    """Turns a stream into pairs of nearby messages, each with its features."""

    def __init__(self, bert: TransformerEncoder | None) -> None:
        self._bert = bert
        self._zipf = static_encoder().zipf
        self._channels: dict[str | None, tuple[Directory, deque[Line]]] = {}

    def read(self, items: Sequence[Item]) -> Iterator[tuple[Line, list[Line], Floats]]:
        """Each message, the nearby ones before it in its room, and a row of features for each."""
        for item, bert in zip(items, self._token_sums(items), strict=True):
            message = item.message
            if message.channel not in self._channels:
                self._channels[message.channel] = Directory(self._zipf), deque(maxlen=NEAR_MESSAGES)
            names, recent = self._channels[message.channel]
            line = self._line(item, names, bert)
            near = [other for other in recent if _is_near(other.message, message)]
            yield line, near, np.array([_features(other, line) for other in near], np.float32)
            if not message.system:
                recent.append(line)

    def _line(self, item: Item, names: Directory, bert: tuple[Floats, Floats] | None) -> Line:
        message, tokens = item.message, item.text.tokens
        speaker = hash(message.person or (message.id,))
        mentions = set(names.find(tokens, speaker).people)
        if message.author and not message.system:
            names.add(message.author, speaker)
        bins = {token: self._bin(token) for token in tokens if token[0].isalnum()}
        traits = [not words.isdisjoint(tokens) for words in _CUES.values()]
        traits += [len(bins) > 10, bool(mentions)]
        # The paper takes its technical words from a Linux manual. Here: links, codes, rare words.
        rare = [t for t, number in bins.items() if number <= 3 or any(map(str.isdigit, t))]
        technical = "://" in message.text or len(rare) > len(mentions)
        return Line(message, speaker, mentions, traits, technical, bins, bert)

    def _token_sums(self, items: Sequence[Item]) -> Iterator[tuple[Floats, Floats] | None]:
        if self._bert is None:
            yield from (None for _ in items)
            return
        texts = [item.text.raw for item in items]
        for text, (encoding, vectors) in zip(texts, self._bert.token_vectors(texts), strict=True):
            member = np.zeros((BINS, len(vectors)), np.float32)
            for at, word in enumerate(encoding.word_ids):
                if word is not None and (span := encoding.word_to_chars(word)):
                    member[self._bin(text[slice(*span)].strip().lower()), at] = 1
            yield member.sum(1), member @ unit_rows(vectors)

    def _bin(self, word: str) -> int:
        return min(int(self._zipf(word)), BINS - 1)


def seconds_apart(earlier: Message, later: Message) -> float:
    if earlier.time and later.time:
        return max(0.0, (later.time - earlier.time).total_seconds())
    return 0.0


def _is_near(earlier: Message, later: Message) -> bool:
    if in_thread(later):
        same_room = later.root in (earlier.root, earlier.id)
    else:
        same_room = not in_thread(earlier)
    return same_room and not later.system and seconds_apart(earlier, later) <= NEAR_SECONDS


def _features(earlier: Line, later: Line) -> list[float]:
    gap = int(math.log(1 + seconds_apart(earlier.message, later.message), 1.5))
    shared = Counter(later.bins[token] for token in earlier.bins.keys() & later.bins.keys())
    features: list[float] = [
        1,
        *(bucket == gap for bucket in range(_GAPS)),
        earlier.speaker == later.speaker,
        later.speaker in earlier.mentions,
        earlier.speaker in later.mentions,
        bool(earlier.mentions & later.mentions),
        bool(earlier.mentions - {later.speaker}),
        bool(later.mentions - {earlier.speaker}),
        *(earlier.technical + later.technical == count for count in (2, 1, 0)),
        *earlier.traits,
        *later.traits,
        *(shared[number] for number in range(BINS)),
    ]
    if earlier.bert and later.bert:
        # The cosine distance of every token to every other, summed, without forming the pairs.
        distances = earlier.bert[0] * later.bert[0] - (earlier.bert[1] * later.bert[1]).sum(1)
        features += distances.tolist()
    return features


class GreedyPartition:
    """A message joins the conversation whose last message scores highest, if that is positive."""

    def __init__(self, weights: Floats, bert: TransformerEncoder | None) -> None:
        self._weights = weights
        self._pairs = Pairs(bert)
        self._ledger = Ledger()

    def feed(self, items: Sequence[Item]) -> list[Link]:
        links = []
        for line, near, features in self._pairs.read(items):
            guess = None if line.message.system else self._guess(line.message, near, features)
            links.append(self._ledger.settle(line.message, guess))
            line.thread = links[-1].thread
        return links

    def finish(self) -> list[Link]:
        return []

    def _guess(self, message: Message, near: list[Line], features: Floats) -> Link:
        scores = (features @ self._weights).tolist() if near else []
        last = {line.thread: (score, line) for line, score in zip(near, scores, strict=True)}
        score, line = max(last.values(), key=lambda scored: scored[0], default=(-math.inf, None))
        # The classifier's probability of its verdict; the method does not rank parents.
        sure = 1 / (1 + math.exp(-abs(score)))
        if line is None or score < 0:
            return Link(message.id, message.id, sure, sure, "inferred")
        return Link(line.message.id, line.thread, sure, sure, "inferred")


def as_bert(encoder: Encoder) -> TransformerEncoder:
    from unsnarl.text.transformer import TransformerEncoder

    if not isinstance(encoder, TransformerEncoder):
        raise ModelError("elsner-bert needs a transformer: name one with --encoder.")
    return encoder


def start(setup: Setup) -> GreedyPartition:
    model = setup.model
    bert = as_bert(setup.encoder) if model.manifest.method == "elsner-bert" else None
    model.check_features(FEATURES + BERT_FEATURES if bert else FEATURES)
    return GreedyPartition(model.arrays("weights.safetensors")["weights"], bert)
