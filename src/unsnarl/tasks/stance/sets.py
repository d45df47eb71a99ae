"""Reads labelled pairs: from a file of pairs, or from an export with a field of labels."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from unsnarl.analyses.stance.pairs import LABELS, Pair
from unsnarl.analyses.stance.published.weak_labels import weak_pairs
from unsnarl.errors import InputError
from unsnarl.formats import read
from unsnarl.formats.pairs import NotPairsError, read_pairs
from unsnarl.tasks import Source
from unsnarl.types import Message

_MAKERS = {
    "debagreement": "labelled by the annotators of Pougué-Biyong et al. 2021; copy by Lorge et al.",
    "iac": "rated for Walker et al. 2012; three classes by Ghosh, Shrivastava and Muresan 2021",
    "goemotions": "rated for Demszky et al. 2020",
    "rumoureval": "labelled for SemEval-2017 task 8 by Derczynski et al. and the PHEME project",
    "debatepedia": "Debatepedia's editors; paired by Jo, Bang, Reed and Hovy 2021",
    "mrda": "labelled by the ICSI meeting annotators, Shriberg et al. 2004",
    "cmv-weak": "weak labels after Romero and Garay, on threads from Pradhan and Hidey et al. 2017",
}
_LICENCES = {"goemotions": "Apache-2.0", "mrda": "GPL-3.0"}
CREDITS = {
    name: f"{makers}; {_LICENCES.get(name, 'no licence stated')}"
    for name, makers in _MAKERS.items()
}
_SYNONYMS = {"disagree": "attack", "agree": "support"}


def labelled_pairs(path: Path, source: Source, name: str = "") -> list[Pair]:
    try:
        pairs = list(_from_pairs(path, source, name))
    except NotPairsError:
        pairs = list(_from_export(list(read([path], source.options, source.receipt)), source))
    if not pairs:
        raise InputError(
            f"{path} has no labelled replies. Give lines with `parent`, `reply` and `label`, or an "
            "export with recorded replies, and name the field that holds your labels with --label."
        )
    return pairs


def _from_pairs(path: Path, source: Source, name: str) -> Iterator[Pair]:
    for parent, reply, fields, position in read_pairs(path, source.options, source.receipt):
        if label := _label(fields, source, position):
            group = fields.get("group") or fields.get("conversation") or parent or reply
            yield Pair(parent, reply, label, str(group), name)


def _from_export(messages: list[Message], source: Source) -> Iterator[Pair]:
    if source.label is None and any(message.author == "DeltaBot" for message in messages):
        source.receipt.notes.append(
            "The labels are weak ones, from Change My View's rules. Scores on them flatter a model."
        )
        weak = weak_pairs(messages)
        yield from (Pair(p.parent, p.reply, p.label, p.group) for p in weak if p.label)
        return
    texts = {(message.channel, message.id): message.text for message in messages}
    openers: dict[tuple[str | None, str], str] = {}
    for message in messages:
        # Our own output gives the inferred parent, which the labeller will have seen.
        parent = message.channel, str(message.reply_to or message.meta.get("parent") or message.id)
        group = openers[message.channel, message.id] = message.root or openers.get(
            parent, parent[1]
        )
        label = _label(message.meta, source, f"{source.path.name}, message {message.id}")
        if label and parent[1] != message.id:
            yield Pair(texts.get(parent, ""), message.text, label, group)


def _label(fields: Mapping[str, Any], source: Source, position: str) -> str | None:
    """A pair whose label is empty, or `unsure`, is left out."""
    value = fields.get(source.label or "label")
    label = "" if value is None else str(value).strip().lower()
    label = _SYNONYMS.get(label, label)
    if label not in (*LABELS, "", "unsure"):
        raise InputError(f"{position}: {value!r} is no stance. Use one of: {', '.join(LABELS)}.")
    return label if label in LABELS else None
