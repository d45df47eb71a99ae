"""Lays people's corrections over the predictions. Neither is ever written into the other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from unsnarl.store import rows
from unsnarl.store.annotations import Fields
from unsnarl.store.schema import corrections
from unsnarl.types import Message

#: A word in lower case, to what people said that it stands for wherever it is written.
Lexicon = Mapping[str, str]

# Code is matched only to be passed over. A word that touches a path, address or tag is no word.
_WORD = re.compile(
    r"```[^`]*```|`[^`\n]*`|(?<![^\s(\"“*])(\w+(?:['’]\w+)*)(?=[.,;:!?)\"”*…]*+(?:\s|$))"
)


class Correction(NamedTuple):
    task: str
    #: See `corrections.FORMS`.
    value: dict[str, Any]


def lexicon(db: Connection) -> Lexicon:
    made = select(corrections.c.value).filter_by(task="normalize").order_by(corrections.c.serial)
    values = map(rows.decode, db.scalars(made))
    return {value["word"].lower(): value["text"] for value in values if value["everywhere"]}


def corrected(
    message: Message, predicted: Fields, made: Sequence[Correction], words: Lexicon | None
) -> Fields:
    fields = dict(predicted)
    if words or any(task == "normalize" for task, _ in made):
        revised = [value for task, value in made if task == "normalize"]
        fields = _respelled(message.text, fields, revised, words or {})
    for task, value in sorted(made, key=lambda correction: correction.task != "threads"):
        if task == "threads":
            _relink(fields, message.id, value["parent"])
        elif task == "stance" and value["parent"] == fields.get("Link", value)["parent"]:
            _set(fields, "Stance", stance=value["stance"])
        elif task == "segments":
            _set(fields, "Topic", segment=message.id if value["opens"] else None)
        elif task == "routing":
            channel = value["channel"]
            suggest = None if channel == message.channel else channel
            _set(fields, "Route", suggest=suggest, suggest_reason=None)
    if made:
        fields["Corrected"] = {"corrections": [{"task": task, **value} for task, value in made]}
    return fields


def follow_boundaries(
    message: Message, fields: Fields, open_segments: dict[Any, Any], conversation: object
) -> Fields:
    """Name a message's segment by the last boundary before it, which people may have moved."""
    if "Topic" not in fields:
        return fields
    if fields["Topic"]["segment"] == message.id or conversation not in open_segments:
        open_segments[conversation] = message.id
    return fields | {"Topic": fields["Topic"] | {"segment": open_segments[conversation]}}


def _set(fields: Fields, name: str, **values: Any) -> None:
    fields[name] = fields.get(name, {}) | values


def _relink(fields: Fields, id: str, parent: str) -> None:
    predicted = fields.get("Link", {}).get("parent")
    if parent != predicted == id and "Topic" in fields:
        # It opened a topic only in that it opened a conversation.
        fields["Topic"] = {"segment": None, "segment_score": 0.0}
    if parent != predicted and "Stance" in fields:
        # It was the stance on another message.
        fields["Stance"] = dict.fromkeys(fields["Stance"])
    certain = {"parent_score": 1.0, "thread_score": 1.0, "parent_source": "corrected"}
    fields["Link"] = {"thread": parent, **fields.get("Link", {}), "parent": parent, **certain}


def _respelled(text: str, fields: Fields, revised: list[dict[str, Any]], words: Lexicon) -> Fields:
    """A word revised in this message comes first, then one revised elsewhere, then the model."""
    wanted = [
        # The message may have been edited since.
        *((r["start"], r["end"], r["text"]) for r in revised[::-1] if _is_at(text, r)),
        *_known_words(text, words),
    ]
    if not wanted:
        return fields
    chosen: list[dict[str, Any]] = []
    own = [{"start": start, "end": end, "text": new, "score": 1.0} for start, end, new in wanted]
    for edit in [*own, *fields.get("Normalized", {}).get("edits", ())]:
        if all(edit["end"] <= other["start"] or other["end"] <= edit["start"] for other in chosen):
            chosen.append(edit)
    edits = [edit for edit in chosen if edit["text"] != text[edit["start"] : edit["end"]]]
    edits.sort(key=lambda edit: edit["start"])
    for edit in edits[::-1]:
        text = text[: edit["start"]] + edit["text"] + text[edit["end"] :]
    return fields | {"Normalized": {"normalized": text, "edits": edits}}


def _is_at(text: str, revision: dict[str, Any]) -> bool:
    return bool(text[revision["start"] : revision["end"]] == revision["word"])


def _known_words(text: str, words: Lexicon) -> Iterator[tuple[int, int, str]]:
    for match in _WORD.finditer(text[:20_000] if words else ""):
        if match[1] and (new := words.get(match[1].lower())) is not None:
            if new.lower() == match[1].lower():
                new = match[1] if new.islower() else new
            elif match[1][0].isupper():
                new = new[:1].upper() + new[1:]
            yield match.start(), match.end(), new
