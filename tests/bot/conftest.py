import os
import shutil
from datetime import UTC, datetime
from importlib import import_module

import pytest

import unsnarl
from unsnarl.store.bots import journal, profiles
from unsnarl.store.database import Database

from . import town


def _world(name, library, *needs):
    pytest.importorskip(library, reason="needs the bots extra")
    return import_module(f".worlds.{name}", __package__).start(*needs)


def _program(name):
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not on the PATH: see .ci/run")


@pytest.fixture
def slack(data):
    with _world("slack", "slack_bolt", data) as world:
        yield world


@pytest.fixture
def discord():
    with _world("discord", "discord") as world:
        yield world


@pytest.fixture
def irc(tmp_path):
    with _world("irc", "pydle", _program("ngircd"), tmp_path) as world:
        yield world


@pytest.fixture
def matrix(tmp_path):
    with _world("matrix", "nio", _program("synapse_homeserver"), tmp_path) as world:
        yield world


@pytest.fixture
def kept():
    """Gives the texts that a bot has stored."""

    def texts():
        with database.read() as db:
            journals = (journal.latest(db, name, 10_000) for name in profiles.workspaces(db))
            return [entry.message.text for own in journals for entry in own]

    database = Database(None, create=True)
    yield texts
    database.close()


@pytest.fixture
def export(tmp_path):
    """The town's last two weeks, as a file."""
    unsnarl.write(town.history(datetime.now(UTC)), path := tmp_path / "history.jsonl")
    return path
