"""From an export to a store that is up to date."""

import time
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

import msgspec
from sqlalchemy import Connection, select

from unsnarl.formats import Change
from unsnarl.formats.writers.tokens import without_tokens
from unsnarl.store import rows, settings
from unsnarl.store.analysing import Progress
from unsnarl.store.database import Database
from unsnarl.store.merging import Merger
from unsnarl.store.schema import imports
from unsnarl.types import Analyzed, Message, Receipt


class Imported(msgspec.Struct, frozen=True):
    """What an import did with the messages that it read."""

    new: int = 0
    changed: int = 0
    known: int = 0
    deleted: int = 0
    #: Kept out, because they were forgotten or deleted earlier.
    barred: int = 0


def take_in(
    database: Database,
    chat: Iterable[Message],
    changes: Sequence[Change],
    local_ids: bool,
    progress: Progress,
    total: int = 0,
) -> Imported:
    """`changes` is read after `chat` has run out. Follow with `upkeep.catch_up`."""
    merger, done = Merger(local_ids), 0
    # An export token opens the workspace's files, so it is never stored.
    for batch in rows.batches(without_tokens(map(Analyzed, chat))):
        with database.step() as db:
            merger.add(db, [result.message for result in batch])
        progress("Storing", done := done + len(batch), total)
    for some in rows.batches(changes):
        with database.step() as db:
            merger.apply(db, some)
    return Imported(**merger.counts)


def log(db: Connection, receipt: Receipt, imported: Imported) -> None:
    """Keep the account of an import that changed something, less the folders above its sources."""
    if imported.new or imported.changed or imported.deleted:
        sources = {PurePath(path).name or path: kind for path, kind in receipt.sources.items()}
        account = msgspec.to_builtins(receipt) | {"sources": sources, "imported": imported}
        row = {"number": settings.take(db, "imports"), "time": int(time.time())}
        db.execute(imports.insert(), row | {"receipt": rows.encode(account)})


def receipts(db: Connection) -> list[dict[str, Any]]:
    """Those of the latest imports, each with its time."""
    latest = select(*imports.c["time", "receipt"]).order_by(imports.c.number.desc()).limit(20)
    return [rows.decode(receipt) | {"time": time} for time, receipt in db.execute(latest)]


def blank_log(db: Connection) -> None:
    """Receipts quote file names and damaged records. Keep their counts alone."""
    wordless: dict[str, object] = {"sources": {}, "skipped_at": [], "guesses": [], "notes": []}
    for number, receipt in db.execute(select(*imports.c["number", "receipt"])).all():
        blanked = rows.encode(rows.decode(receipt) | wordless)
        db.execute(imports.update().filter_by(number=number).values(receipt=blanked))
