"""Each workspace's settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, bindparam, select

from unsnarl.store import rows
from unsnarl.store.schema import bots

Mode = Literal["shadow", "on"]

_BODY = select(bots.c.body).where(bots.c.workspace == bindparam("wanted"))


class Profile(msgspec.Struct):
    """Channels are given by the platform's ids."""

    mode: Mode = "shadow"
    paused: bool = False
    sensitivity: float = 1.0
    names: dict[str, str] = {}
    sensitivities: dict[str, float] = {}
    keywords: dict[str, tuple[str, ...]] = {}
    #: Hashes of the people who opted out.
    muted: set[str] = set()
    digest_channel: str | None = None
    #: In UTC.
    digest_hour: int = 9
    #: The date of the last digest.
    digested: str = ""
    #: How far the adapter has read.
    marks: dict[str, Any] = {}
    #: Rises when another process changes what the bot has learned from, so that it reads again.
    edition: int = 0


def workspaces(db: Connection) -> list[str]:
    return sorted(db.scalars(select(bots.c.workspace)))


def load(db: Connection, workspace: str) -> Profile:
    body = db.scalar(_BODY, {"wanted": workspace})
    return msgspec.convert(rows.decode(body), Profile) if body else Profile()


@contextmanager
def editing(db: Connection, workspace: str) -> Iterator[Profile]:
    profile = load(db, workspace)
    yield profile
    rows.put(db, bots, [{"workspace": workspace, "body": rows.encode(profile)}])
