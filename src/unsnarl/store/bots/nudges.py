"""What bots said, or in shadow mode would have said, and what came of it."""

import secrets
from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import Literal

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Select, select

from unsnarl.store import rows
from unsnarl.store.bots.profiles import Mode
from unsnarl.store.schema import bot_nudges

#: The author's answer, or in the web app a reviewer's verdict.
Outcome = Literal["moved", "belongs", "right", "wrong"]


class Nudge(msgspec.Struct, frozen=True, kw_only=True):
    """Channels are given by the platform's ids, and messages by their keys in the journal."""

    #: Names it in buttons. Only the author is told it, and on IRC that is what proves them.
    code: str = msgspec.field(default_factory=lambda: secrets.token_hex(5))
    workspace: str
    message: int
    time: datetime
    #: A hash.
    person: str
    channel: str
    mode: Mode
    suggest: str | None = None
    words: tuple[str, ...] = ()
    #: An earlier question, and its answer.
    earlier: tuple[int, int] | None = None
    outcome: Outcome | None = None


def save(db: Connection, nudge: Nudge) -> None:
    """A message has one row, and so never a second nudge."""
    row = {"key": nudge.message, "code": nudge.code, "workspace": nudge.workspace}
    row |= {"time": rows.microseconds(nudge.time), "body": rows.encode(nudge)}
    rows.put(db, bot_nudges, [row])


def find(db: Connection, code: str) -> Nudge | None:
    """`code` may be anything that someone typed."""
    found = _load(db, select(bot_nudges.c.body).filter_by(code=code)) if code.isalnum() else []
    return found[0] if found else None


def of_workspace(db: Connection, workspace: str, since: datetime | None = None) -> list[Nudge]:
    """The oldest first."""
    own = select(bot_nudges.c.body).filter_by(workspace=workspace)
    own = own.order_by(*bot_nudges.c["time", "key"])
    return _load(db, own.where(bot_nudges.c.time >= rows.microseconds(since)) if since else own)


def tally(found: Collection[Nudge]) -> Counter[str]:
    """How many there are of each mode, and with each outcome."""
    return Counter(kind for nudge in found for kind in (nudge.mode, nudge.outcome) if kind)


def unquote(db: Connection, keys: Collection[int]) -> None:
    """The row stays for the cool-down's sake, without the words of its message."""
    for (body,) in rows.among(db, select(bot_nudges.c.body), bot_nudges.c.key, keys):
        save(db, replace(_nudge_in(body), words=()))


def remove(db: Connection, keys: Collection[int]) -> None:
    rows.among(db, bot_nudges.delete(), bot_nudges.c.key, keys)


def expire(db: Connection, workspace: str, before: datetime) -> None:
    old = bot_nudges.delete().where(bot_nudges.c.time < rows.microseconds(before))
    db.execute(old.filter_by(workspace=workspace))


def _load(db: Connection, bodies: Select[str]) -> list[Nudge]:
    return [_nudge_in(body) for body in db.scalars(bodies)]


def _nudge_in(body: str) -> Nudge:
    return msgspec.convert(rows.decode(body), Nudge)
