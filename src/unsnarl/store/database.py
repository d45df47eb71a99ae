"""Opening a store, and taking turns at it."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from sqlalchemy import URL, Connection, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from unsnarl.errors import StoreError, UsageError, needs_extra
from unsnarl.formats.ids import digest
from unsnarl.store import migrations

#: Seconds that a writer waits for its turn.
PATIENCE = 120
_POLL = 0.002
_WRITING, _MAINTAINING = 0x756E736E01, 0x756E736E02  # PostgreSQL's locks are named by numbers.
_BUSY = "Another import, retraining or forget is running on this store. Wait for it to end."


class Database:
    """Any number of threads and processes may read, while one at a time writes."""

    def __init__(self, location: str | os.PathLike[str] | None, *, create: bool) -> None:
        self.url = _url(os.fspath(location or os.environ.get("UNSNARL_DB") or _default_file()))
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        #: Safe to show: it has no password.
        self.name = str(self.file or self.url.set(query={})._replace(password=None))
        #: For uploads and unpacked models.
        self.folder = (
            self.file.with_name(f"{self.file.name}-files")
            if self.file
            else _default_file().with_name(f"postgresql-{digest(self.name)}")
        )
        self._turn = threading.Lock()
        if self.file and not self.file.exists():
            if not create:
                raise self._absent()
            with self._explained():
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                # SQLite gives its log the permissions of this file.
                self.file.touch(mode=0o600)
        with needs_extra("server", "PostgreSQL"):
            self._engine = create_engine(
                self.url,
                # Errors must not quote messages.
                hide_parameters=True,
                pool_size=8,
                max_overflow=40,
                pool_pre_ping=not self.file,
                connect_args={} if self.file else _postgresql_options(self.url),
            )
        if self.file:
            event.listen(self._engine, "connect", _set_up_sqlite)
        try:
            self._bring_up_to_date(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One unchanging view of the store."""
        with self._explained(), self._engine.connect() as db:
            repeatable = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            db.exec_driver_sql("BEGIN" if self.file else repeatable)
            yield db

    @contextmanager
    def write(self, *, synced: bool = True) -> Iterator[Connection]:
        """A transaction, during which nobody else writes. Keep it short.

        One that is not `synced` does not wait for the disk. A power cut may undo it, whole, until
        the next one that is.
        """
        with self._turn, self._explained(), self._engine.begin() as db:
            if self.file:
                _begin_writing(db, synced)
            else:
                db.execute(select(func.pg_advisory_xact_lock(_WRITING)))
            yield db

    @contextmanager
    def step(self, *, synced: bool = False) -> Iterator[Connection]:
        """One of many transactions in a row. It pauses afterwards, to let a waiting writer in."""
        with self.write(synced=synced) as db:
            yield db
        time.sleep(2 * _POLL)

    @contextmanager
    def maintenance(self) -> Iterator[None]:
        """Held through an import or the like, so that there is one at a time."""
        if self.file:
            try:
                lock = FileLock(self.private_folder() / "lock", mode=0o600).acquire(timeout=2)
            except Timeout:
                raise StoreError(_BUSY) from None
            with lock:
                yield
            return
        with self.outside_transaction() as db:
            # A killed import's lock goes when the server notices, which takes a moment.
            db.exec_driver_sql("SET lock_timeout = '2s'")
            db.detach()
            try:
                db.execute(select(func.pg_advisory_lock(_MAINTAINING)))
            except DBAPIError:
                raise StoreError(_BUSY) from None
            yield

    @contextmanager
    def outside_transaction(self) -> Iterator[Connection]:
        with self._explained(), self._engine.connect() as db:
            yield db if self.file else db.execution_options(isolation_level="AUTOCOMMIT")

    def private_folder(self, name: str = "") -> Path:
        with self._explained():
            for folder in (self.folder, self.folder / name):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def _bring_up_to_date(self, create: bool) -> None:
        with self.read() as db:
            version = migrations.version(db, self.name)
        if version == migrations.LATEST:
            return
        if version is None and not create:
            raise self._absent()
        if self.file:
            with self.outside_transaction() as db:
                db.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.write() as db:
            # Another process may have got there first.
            is_empty = migrations.version(db, self.name) is None
            (migrations.create if is_empty else migrations.upgrade)(db)

    def _absent(self) -> StoreError:
        return StoreError(
            f"There is no store at {self.name}. Start one with: unsnarl import EXPORT"
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (
            DBAPIError,
            sqlite3.Error,
            PermissionError,
            FileExistsError,
            NotADirectoryError,
        ) as error:
            # PostgreSQL's later lines may quote a row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            is_full = any(sign in cause.lower() for sign in ("full", "space", "i/o"))
            advice = (
                "Free some disk space and run the command again: it goes on where it stopped."
                if is_full
                else "Check --db, and run the command again."
            )
            raise StoreError(f"Cannot use the store {self.name}: {cause}. {advice}") from None


def _default_file() -> Path:
    return user_data_path("unsnarl", appauthor=False) / "store.sqlite"


def _url(location: str) -> URL:
    if "://" in location:
        try:
            url = make_url(location)
        except ArgumentError, ValueError:
            url = URL.create("unknown")
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
            raise UsageError(
                "--db takes a file's path, sqlite:///PATH or postgresql://USER@HOST/DATABASE."
            )
        location = str(url.database)
    return URL.create("sqlite", database=str(Path(location).expanduser().resolve()))


def _postgresql_options(url: URL) -> dict[str, Any]:
    return {
        # A plan made for any values is far too slow for some lists of numbers.
        "prepare_threshold": None,
        # From a database in SQL_ASCII, the driver would give bytes in place of text.
        "client_encoding": "utf8",
        # Its own default is over two minutes.
        "connect_timeout": url.query.get("connect_timeout", os.getenv("PGCONNECT_TIMEOUT", "10")),
    }


def _set_up_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    # The driver would begin a transaction only at the first write, after reads it depends on.
    connection.isolation_level = None
    connection.executescript(
        f"""
        PRAGMA busy_timeout = {PATIENCE * 1000};
        PRAGMA foreign_keys = ON;
        PRAGMA secure_delete = ON;
        PRAGMA journal_size_limit = 16000000;
        PRAGMA cache_size = -16000;
        """
    )


def _begin_writing(db: Connection, synced: bool) -> None:
    """SQLite's own waiting looks too seldom to catch the pause between two steps of an import."""
    deadline, execute = time.monotonic() + PATIENCE, db.connection.cursor().execute
    execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
    execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(_POLL)
    finally:
        execute(f"PRAGMA busy_timeout = {PATIENCE * 1000}")
