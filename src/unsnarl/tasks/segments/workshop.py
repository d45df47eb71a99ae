"""Chooses the data that `train segments` and `evaluate segments` use, and scores a model on it."""

from collections.abc import Sequence
from dataclasses import replace

from unsnarl.analyses.segments import metrics
from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.labeller import Cutting
from unsnarl.analyses.segments.passage import Unit
from unsnarl.errors import InputError
from unsnarl.formats import read
from unsnarl.formats.sentences import holds_sentences
from unsnarl.tasks import Lesson, Run, Source
from unsnarl.tasks.segments.exports import labelled_documents
from unsnarl.tasks.segments.sets import PUBLIC, read_set
from unsnarl.tasks.splits import Splits, set_name
from unsnarl.types import Message, Topic

_HELD_OUT = "held-out documents"
_OWN = "your own"


def lesson(source: Source) -> Lesson:
    if not (splits := Splits(source.path)):
        kept, held_out = _split(_own(source))
        return Lesson(kept, {_HELD_OUT: held_out}, {set_name(source.path): _OWN}, adapts=True)
    split = source.split or "train"
    chosen = _read(source, split)
    dev = _read(source, "dev") if splits.can_hold_out_dev(split) else {}
    names = [documents[0].source for documents in chosen.values()]
    return Lesson(
        train=[d for documents in chosen.values() for d in documents]
        + [replace(d, held_out=True) for documents in dev.values() for d in documents],
        held_out=dev,
        credits={f"{name} {split}": PUBLIC.get(name, ("", _OWN))[1] for name in names},
        adapts=not PUBLIC.keys() & names,
    )


def test_sets(source: Source) -> dict[str, Sequence[Document]]:
    if splits := Splits(source.path):
        return _read(source, source.split or splits.measured)
    if source.split is None:
        return {set_name(source.path): _own(source)}
    kept, held_out = _split(_own(source))
    return {"training documents": kept} if source.split == "train" else {_HELD_OUT: held_out}


def score(data: Sequence[Document], run: Run) -> dict[str, float]:
    messages = (
        Message(
            id=str(at), channel=str(number), text=text, author=None if who is None else str(who)
        )
        for number, document in enumerate(data)
        for at, (text, who) in enumerate(document.sentences)
    )
    results = run(messages, cutting=Cutting(data[0].units[0]), whole=True)
    opens = [result.get(Topic).segment == result.message.id for result in results]
    return metrics.Truth([document.labels for document in data]).score(opens)


def _unit(source: Source) -> Unit | None:
    return Cutting(source.unit).unit if source.unit else None  # type: ignore[arg-type]


def _read(source: Source, split: str) -> dict[str, Sequence[Document]]:
    return {
        f"{name} {split}": read_set(file, _unit(source), source.options.encoding)
        for name, file in Splits(source.path).files(split).items()
    }


def _own(source: Source) -> list[Document]:
    if holds_sentences(source.path, source.options.encoding):
        return read_set(source.path, _unit(source), source.options.encoding)
    messages = list(read([source.path], source.options, source.receipt))
    return labelled_documents(messages, source.label, _unit(source) or "topic")


def _split(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """Every fifth is held out, so that adding documents moves none from one side to the other."""
    if len(documents) < 2:
        raise InputError(
            "All the labels are in one document or conversation, so none can be held out for "
            "measuring. Label another."
        )
    return [d for n, d in enumerate(documents) if n % 5 != 1], documents[1::5]
