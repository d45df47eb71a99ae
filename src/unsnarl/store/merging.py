"""Takes in messages: new ones are added, known ones are updated, and the barred stay out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Table, func, select

from unsnarl.formats import Change
from unsnarl.formats.ids import digest
from unsnarl.formats.sorting import changed, edit_time
from unsnarl.store import backlog, removal, rows, settings
from unsnarl.store.removal import barred_among, bars
from unsnarl.store.schema import Stage, barred, channels, messages, people
from unsnarl.types import Message

_Stored = dict[str, Any]


class Merger:
    """One import, batch by batch. `local_ids` is the `Format` field of that name."""

    def __init__(self, local_ids: bool) -> None:
        #: How many were new, changed, known, deleted and barred.
        self.counts: Counter[str] = Counter()
        self._local = local_ids
        self._place: int | None = None

    def add(self, db: Connection, batch: Sequence[Message]) -> list[int]:
        """Store messages that come in time order, and return the numbers of those let in."""
        allowed = self._allowed(db, batch)
        channel_of = _numbers(db, channels, [(m.channel, m.channel) for m, _ in allowed])
        person_of = _numbers(db, people, [(m.person, m.author or m.author_id) for m, _ in allowed])
        incoming = [
            _row(message, channel_of[message.channel], person_of[message.person], place)
            for message, place in allowed
        ]
        column = "address" if self._local else "id_hash"
        known: dict[int, list[_Stored]] = defaultdict(list)
        for found in rows.among(
            db, select(messages), messages.c[column], {row[column] for row in incoming}
        ):
            known[found._mapping[column]].append(found._asdict())

        next_number = first = settings.take(db, "messages", 0)
        written: dict[int, _Stored] = {}
        for (message, _), row in zip(allowed, incoming, strict=True):
            namesakes = known[row[column]]
            old = next((each for each in namesakes if self._is_same(each, row, message)), None)
            if old is None:
                row["namesake"] = any(each["address"] == row["address"] for each in namesakes)
                row["number"], next_number = next_number, next_number + 1
                namesakes.append(row)
                written[row["number"]] = row
            else:
                row["number"] = old["number"]
                if _update(db, old, row, message):
                    written[row["number"]] = old
            outcome = "new" if old is None else "changed" if old["number"] in written else "known"
            self.counts[outcome] += 1
        settings.take(db, "messages", next_number - first)
        _write(db, list(written.values()))
        return [row["number"] for row in incoming]

    def apply(self, db: Connection, changes: Sequence[Change]) -> None:
        """Edit and delete stored messages. A deleted one is barred even if it has yet to come."""
        by_id: dict[int, list[Change]] = defaultdict(list)
        for change in changes:
            if change.deleted or change.text is not None:
                by_id[rows.key(change.id)].append(change)
        deletions = [{"key": rows.key("deleted", c.id)} for c in changes if c.deleted]
        rows.put(db, barred, deletions)
        deleted, edited = [], []
        for found in rows.among(db, select(messages), messages.c.id_hash, by_id):
            old, own = found._asdict(), by_id[found.id_hash]
            if any(change.deleted for change in own):
                deleted.append(found.number)
                continue
            message = changed(rows.message_in(found.body), own)
            if _update(db, old, old | {"body": rows.encode(message)}, message):
                edited.append(old)
        _write(db, edited)
        removal.remove(db, deleted)
        self.counts.update(changed=len(edited), deleted=len(deleted))

    def _allowed(self, db: Connection, batch: Sequence[Message]) -> list[tuple[Message, int]]:
        placed = [(message, self._place_of(db, message)) for message in batch]
        before = settings.get(db, "forgotten before")
        if before is not None:
            placed = [
                (m, place)
                for m, place in placed
                if not m.time or rows.microseconds(m.time) >= before
            ]
        if db.scalar(select(barred).limit(1)) is not None:
            keys = [bars(message) for message, _ in placed]
            wanted = {key for own in keys for key in own}
            hits = barred_among(db, wanted)
            placed = [each for each, own in zip(placed, keys, strict=True) if hits.isdisjoint(own)]
        self.counts["barred"] += len(batch) - len(placed)
        return placed

    def _place_of(self, db: Connection, message: Message) -> int:
        """A log's order is truer than its clock. With no times, an export follows the store."""
        if message.time is None:
            return self._place or db.scalar(select(func.max(messages.c.place))) or 0
        time = rows.microseconds(message.time)
        place = time if self._place is None else max(time, self._place)
        if not message.system:
            self._place = place
        return place

    def _is_same(self, old: _Stored, new: _Stored, message: Message) -> bool:
        """An id alone is not enough: two servers can use the same one, and two tables often do."""
        if old["body"] == new["body"]:
            return True
        stored = rows.message_in(old["body"])
        signs = stored.person == message.person, stored.time == message.time
        return stored.id == message.id and (all if self._local else any)(signs)


def _row(message: Message, channel: int, person: int, place: int) -> _Stored:
    return {
        "channel": channel,
        "person": person,
        "place": place,
        "time": rows.microseconds(message.time) // 1_000_000 if message.time else None,
        "id_hash": rows.key(message.id),
        "address": rows.key(channel, message.id),
        "root_address": None if message.root is None else rows.key(channel, message.root),
        "namesake": False,
        "body": rows.encode(message),
        "replaced": "",
    }


def _update(db: Connection, old: _Stored, new: _Stored, message: Message) -> bool:
    """Make `old` the new version, unless that is older. Importing an old export undoes nothing."""
    if old["body"] == new["body"]:
        return False
    stored = rows.message_in(old["body"])
    ours, theirs = edit_time(stored), edit_time(message)
    if theirs < ours or (theirs == ours and digest(new["body"]) in old["replaced"].split()):
        return False
    kept = {"namesake": old["namesake"], "replaced": f"{old['replaced']} {digest(old['body'])}"}
    if new["time"] == old["time"]:
        kept["place"] = old["place"]
    if message.text != stored.text:
        removal.unquote(db, [old["number"]])
    if new["channel"] != old["channel"]:
        removal.detach(db, [old["number"]])
    old.update(new | kept)
    return True


def _write(db: Connection, written: Sequence[_Stored]) -> None:
    rows.put(db, messages, written)
    backlog.add(db, Stage.ANALYSIS, ((row["number"], row["place"]) for row in written))


def _numbers(
    db: Connection, table: Table, named: Iterable[tuple[str | None, str | None]]
) -> dict[str | None, int]:
    """The number of each channel or person, from pairs of an identity and its latest name."""
    names = dict(named)
    identities = {rows.key(identity is None, identity): identity for identity in names}
    found = {row.key: row for row in rows.among(db, select(table), table.c.key, identities)}
    fresh = iter(range(first := settings.take(db, table.name, len(names) - len(found)), 2**63))
    numbers, written = {}, []
    for key, identity in identities.items():
        numbers[identity] = number = found[key].number if key in found else next(fresh)
        if number >= first or found[key].name != names[identity]:
            written.append({"number": number, "key": key, "name": names[identity]})
    rows.put(db, table, written)
    return numbers
