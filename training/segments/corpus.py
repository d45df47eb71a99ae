"""What the bundled tagger learns from: the labelled sets, altered copies, and joined pieces."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from training import DATA
from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.passage import Sentence, Unit
from unsnarl.tasks.segments.sets import PUBLIC, read_set
from unsnarl.tasks.threads import corpora

#: How many times each set is seen in an epoch.
COPIES = {
    "en_wiki_paragraphs": 1,
    "en_wiki_sections": 1,
    "ru_wikinews": 1.5,
    "ru_blog": 1.5,
    "dlg_tiage": 4,
    "dlg_superdialseg": 2,
    "dlg_sgd": 0.3,
    "dlg_ami": 1,
    "dlg_icsi": 1,
}
CHAT = {"ubuntu train": "ubuntu", "gitter train": "gitter"}
CREDITS = {f"{name} train and dev": PUBLIC[name][1] for name in COPIES} | {
    f"{title} conversations, joined": corpora.CREDITS[name] for title, name in CHAT.items()
}

_MARKS = re.compile(r"[^\w\s']+")
_ADDRESS = re.compile(r"^(?:\S+[:,] |@\S+ )")

Piece = Sequence[Sentence]


def documents(rng: Random) -> list[Document]:
    sets = {name: read_set(DATA / f"segments/{name}/train.jsonl.xz") for name in COPIES}
    made = []
    for name, originals in sets.items():
        whole, part = divmod(COPIES[name], 1)
        made += originals * int(whole) + rng.sample(originals, int(part * len(originals)))
    # In prose, a new section is a new topic.
    made = [replace(d, units=("section", "topic")) if "section" in d.units else d for d in made]

    errands = [piece for d in sets["dlg_sgd"] for piece in segments(d)[: rng.choice([1, 1, 2])]]
    made += joined(errands, 1500, (2, 6), (4, 10), ("topic",), "joined errands", rng, step=2)
    made += joined(conversations(rng), 900, (1, 3), (6, 60), ("topic",), "joined chat", rng)
    # No Russian set that may be trained on has sections.
    russian = [d.sentences[rng.choice(starts(d)) :] for d in sets["ru_blog"] + sets["ru_wikinews"]]
    made += joined(russian, 150, (2, 5), (5, 14), ("section", "topic"), "joined Russian", rng)
    return [altered(document, rng) for document in made] + development()


def development() -> list[Document]:
    """Without speakers, which most input lacks."""
    return [
        replace(d, sentences=[Sentence(text) for text, _ in d.sentences], held_out=True)
        for name in COPIES
        for d in read_set(DATA / f"segments/{name}/dev.jsonl.xz")
    ]


def starts(document: Document) -> list[int]:
    return [at for at, label in enumerate(document.labels) if label]


def segments(document: Document) -> list[Piece]:
    edges = [*starts(document), len(document.labels)]
    return [document.sentences[start:stop] for start, stop in pairwise(edges)]


def conversations(rng: Random) -> list[Piece]:
    """Labelled chat. Who speaks and who is addressed would give a join away, so both are hidden."""
    with corpora.find_corpora(DATA / "threads") as found:
        logs = [log for corpus in found if corpus.title in CHAT for log in corpus.read()]
    pieces = []
    for log in logs:
        grouped = defaultdict(list)
        for message in log.messages:
            if message.id in log.labellings[0] and not message.system:
                grouped[log.labellings[0][message.id]].append(message)
        for messages in grouped.values():
            people = list(dict.fromkeys(message.author for message in messages))
            if rng.random() < 0.5:
                people[:2] = people[1::-1]
            pieces.append(
                [Sentence(_ADDRESS.sub("", m.text), people.index(m.author)) for m in messages]
            )
    return pieces


def joined(
    pieces: Sequence[Piece],
    count: int,
    parts: tuple[int, int],
    lengths: tuple[int, int],
    units: tuple[Unit, ...],
    source: str,
    rng: Random,
    step: int = 1,
) -> Iterator[Document]:
    """Documents made of the openings of unrelated pieces, so that each join is a sure change."""
    pieces = [piece for piece in pieces if len(piece) >= lengths[0]]
    for _ in range(count):
        chosen = rng.sample(pieces, rng.randint(*parts))
        cut = [piece[: rng.randrange(lengths[0], lengths[1] + 1, step)] for piece in chosen]
        labels = [int(at == 0) for piece in cut for at in range(len(piece))]
        yield Document([sentence for piece in cut for sentence in piece], labels, units, source)


def altered(document: Document, rng: Random) -> Document:
    """As text really arrives: with or without speakers, case and marks, or its end."""
    sentences, labels = list(document.sentences), document.labels
    dialogue = document.units == ("topic",)
    if rng.random() < (0.2 if "chat" in document.source else 0.6):
        sentences = [Sentence(text) for text, _ in sentences]
    elif dialogue and sentences[0].speaker is None:
        sentences = [Sentence(text, at % 2) for at, (text, _) in enumerate(sentences)]
    if (luck := rng.random()) < (0.25 if dialogue else 0.04):
        sentences = [Sentence(text.lower(), speaker) for text, speaker in sentences]
    if luck < 0.04:
        sentences = [Sentence(_MARKS.sub("", text), speaker) for text, speaker in sentences]
    # A conversation in a stream never says that it has ended.
    closes = rng.random() > (0.6 if "chat" in document.source else 0.15)
    stop = len(labels) if closes else len(labels) - rng.randrange(min(8, len(labels) // 3) + 1)
    return replace(document, sentences=sentences[:stop], labels=labels[:stop], closes=closes)
