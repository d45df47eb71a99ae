"""Chooses the data that `train stance` and `evaluate stance` use, and scores a model on it."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from unsnarl.analyses.stance.pairs import Pair
from unsnarl.errors import InputError
from unsnarl.tasks import Lesson, Run, Source
from unsnarl.tasks.splits import Splits
from unsnarl.tasks.stance import scoring
from unsnarl.tasks.stance.sets import CREDITS, labelled_pairs
from unsnarl.types import Message, Stance

HELD_OUT_SHARE = 0.2
_HELD_OUT = "held-out conversations"


def lesson(source: Source) -> Lesson:
    if not (splits := Splits(source.path)):
        kept, held_out = _split(labelled_pairs(source.path, source))
        return Lesson(kept, {_HELD_OUT: held_out}, {source.path.name: "your own"}, adapts=True)
    split = source.split or "train"
    chosen = _sets(source, split)
    names = [title.removesuffix(f" {split}") for title in chosen]
    return Lesson(
        train=[pair for pairs in chosen.values() for pair in pairs],
        held_out=_sets(source, "dev") if splits.can_hold_out_dev(split) else {},
        credits={f"{name} {split}": CREDITS.get(name, "your own") for name in names},
        adapts=not CREDITS.keys() & names,
    )


def test_sets(source: Source) -> dict[str, Sequence[Pair]]:
    if splits := Splits(source.path):
        return _sets(source, source.split or splits.measured)
    pairs = labelled_pairs(source.path, source)
    if source.split is None:
        return {source.path.name: pairs}
    kept, held_out = _split(pairs)
    return {"training conversations": kept} if source.split == "train" else {_HELD_OUT: held_out}


def score(data: Sequence[Pair], run: Run) -> dict[str, float]:
    replies = (result for result in run(as_messages(data)) if result.message.reply_to)
    return scoring.score(data, [result.get(Stance) for result in replies])


def as_messages(pairs: Sequence[Pair]) -> Iterator[Message]:
    for number, pair in enumerate(pairs):
        yield Message(id=f"parent {number}", text=pair.parent)
        yield Message(id=f"reply {number}", text=pair.reply, reply_to=f"parent {number}")


def _sets(source: Source, split: str) -> dict[str, Sequence[Pair]]:
    return {
        f"{name} {split}": labelled_pairs(file, source, name)
        for name, file in Splits(source.path).files(split).items()
    }


def _split(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Whole conversations are held out, in an order that looks random and never changes."""
    sizes = Counter(pair.group for pair in pairs)
    if len(sizes) < 2:
        raise InputError(
            "All the labels are in one conversation, so none can be held out for measuring. "
            "Label some in others."
        )
    order = sorted(sizes, key=lambda group: hashlib.sha256(group.encode(errors="replace")).digest())
    held_out, size = set(), 0
    for group in order[1:]:
        if size < HELD_OUT_SHARE * len(pairs):
            held_out.add(group)
            size += sizes[group]
    kept = [pair for pair in pairs if pair.group not in held_out]
    return kept, [pair for pair in pairs if pair.group in held_out]
