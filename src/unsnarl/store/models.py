"""Retrained models. They are kept in the database, so every machine that opens it has them."""

import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, func, select

from unsnarl.store import rows, settings
from unsnarl.store.database import Database
from unsnarl.store.schema import model_files, models


def in_use(db: Connection) -> dict[str, int]:
    """Each task's latest model that was accepted and not undone."""
    latest = select(models.c.task, func.max(models.c.number)).filter_by(state="accepted")
    return dict(db.execute(latest.group_by(models.c.task)).all())


def folders(database: Database) -> dict[str, Path]:
    """The models in use, unpacked."""
    with database.read() as db:
        return {task: _unpacked(database, db, task, n) for task, n in in_use(db).items()}


def add(db: Connection, task: str, trial: dict[str, Any], folder: Path | None) -> int:
    """Record a trial. Give the model's folder if it is accepted."""
    number, state = settings.take(db, "models"), "accepted" if folder else "rejected"
    row = {"number": number, "task": task, "time": int(time.time()), "state": state}
    db.execute(models.insert(), row | {"trial": rows.encode(trial)})
    for file in folder.iterdir() if folder else ():
        content = {"model": number, "name": file.name, "content": file.read_bytes()}
        db.execute(model_files.insert(), content)
    return number


def undo(db: Connection, task: str) -> bool:
    """Go back to the model that was in use before, if the task has been retrained."""
    if (number := in_use(db).get(task)) is not None:
        db.execute(models.update().filter_by(number=number).values(state="undone"))
        db.execute(model_files.delete().filter_by(model=number))
        settings.take(db, "models")
    return number is not None


def history(db: Connection) -> list[dict[str, Any]]:
    current = in_use(db).values()
    return [
        row._asdict() | {"trial": rows.decode(row.trial), "in_use": row.number in current}
        for row in db.execute(select(models).order_by(models.c.number.desc()).limit(100))
    ]


def _unpacked(database: Database, db: Connection, task: str, number: int) -> Path:
    folder = database.private_folder("models") / f"{task}-{settings.get(db, 'store')}-{number}"
    if not folder.exists():
        staging = Path(tempfile.mkdtemp(dir=folder.parent))
        for row in db.execute(select(model_files).filter_by(model=number)):
            (staging / Path(row.name).name).write_bytes(row.content)
        # Another process may have got there first.
        with suppress(OSError):
            staging.rename(folder)
    return folder
