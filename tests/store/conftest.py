"""Every test that takes `db` runs on SQLite, and on a real PostgreSQL that is started here."""

import itertools
import json
import os
import shutil
import socket
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import unsnarl


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="session")
def postgres():
    """Gives the URL of an empty database for a number. Making one is slow, so they are reused."""
    psycopg = pytest.importorskip("psycopg", reason="needs the server extra")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or next(reversed(debian), None)
    if initdb is None:
        pytest.skip("PostgreSQL's initdb is not on the PATH")
    # PostgreSQL refuses to run as root, and so cannot enter pytest's own folders then.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def emptied(number):
            url = f"postgresql://tester@127.0.0.1:{port}/{('postgres', 'template1')[number]}"
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
            return url

        run("initdb", "--no-sync", "--auth=trust", "-U", "tester", "-E", "UTF8", "--no-locale")
        options = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off"
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
        try:
            yield emptied
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def new_db(request, tmp_path):
    """Gives the location of a new store, up to twice a test."""
    numbers = itertools.count()
    if request.param == "postgresql":
        return lambda: request.getfixturevalue("postgres")(next(numbers))
    return lambda: str(tmp_path / "stores" / f"{next(numbers)}.sqlite")


@pytest.fixture
def db(new_db):
    return new_db()


@pytest.fixture
def store(db):
    with unsnarl.Store(db) as opened:
        yield opened


@pytest.fixture
def chat():
    """Rows from (author, text) or (author, text, more), a minute apart and numbered from 1."""

    def rows(*said, first=1):
        start = datetime(2024, 3, 5, 9, tzinfo=UTC)
        return [
            {"id": str(number), "channel": "help", "author": author, "text": text}
            | {"time": (start + timedelta(minutes=number)).isoformat()}
            | dict(*more)
            for number, (author, text, *more) in enumerate(said, first)
        ]

    return rows


@pytest.fixture
def saved(tmp_path):
    """Writes text, or rows as JSON Lines, and gives the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        path.write_text(text, encoding="utf-8")
        return path

    return save
