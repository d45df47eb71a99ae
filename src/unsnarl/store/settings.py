"""Named values and counters."""

import json
from typing import Any

from sqlalchemy import Connection, bindparam, select

from unsnarl.store.schema import settings

_VALUE = select(settings.c.value).where(settings.c.name == bindparam("wanted"))
_ALL = select(*settings.c["name", "value"])


def get(db: Connection, name: str, default: Any = None) -> Any:
    value = db.scalar(_VALUE, {"wanted": name})
    return default if value is None else json.loads(value)


def several(db: Connection, *names: str) -> dict[str, str]:
    """Those that are set, still encoded."""
    return {name: value for name, value in db.execute(_ALL) if name in names}


def put(db: Connection, name: str, value: Any) -> None:
    encoded = json.dumps(value)
    if not db.execute(settings.update().filter_by(name=name), {"value": encoded}).rowcount:
        db.execute(settings.insert(), {"name": name, "value": encoded})


def take(db: Connection, counter: str, count: int = 1) -> int:
    """The first of the next `count` numbers, which start at 1."""
    last: int = get(db, counter, 0)
    if count:
        put(db, counter, last + count)
    return last + 1
