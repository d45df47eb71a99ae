"""The tables as they are today. Any change needs a migration too: see `migrations`."""

import re
from enum import IntEnum
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
#: In SQLite only a key of the type INTEGER is the row's own address.
Number = BigInteger().with_variant(Integer(), "sqlite")


class Label(TypeDecorator[str]):
    """A name or title from the chat, less what PostgreSQL cannot hold. Bodies keep it exactly."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _UNSTORABLE.sub("\ufffd", value)


class Stage(IntEnum):
    """What a message or a conversation waits for. Work goes down the list."""

    ANALYSIS = 4
    GROUPING = 3
    QUESTIONS = 2
    SUMMARY = 1
    DONE = 0


metadata = MetaData()


def _number() -> Column[Any]:
    """Numbers come from `settings.take`: they are never reused, and a failed run skips none."""
    return Column("number", Number, primary_key=True, autoincrement=False)


def _message() -> Column[Any]:
    """Makes a row part of a message, so that deleting or forgetting one takes the row along."""
    owner = ForeignKey("messages.number", ondelete="CASCADE")
    return Column("message", Number, owner, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = Number, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


# The facts.

settings = Table(
    "settings", metadata, Column("name", Text, primary_key=True), _required("value", Text)
)
imports = Table("imports", metadata, _number(), _required("time"), _required("receipt", Text))
channels = Table(
    "channels", metadata, _number(), _required("key", index=True), Column("name", Label)
)
people = Table("people", metadata, _number(), _required("key", index=True), Column("name", Label))
messages = Table(
    "messages",
    metadata,
    _number(),
    _required("channel"),
    _required("person"),
    # Its time in microseconds, made never to go back. The order of messages is (place, number).
    _required("place"),
    Column("time", Number),
    # Ids may be of any length, so they are indexed by hash. An address is an id in a channel.
    _required("id_hash", index=True),
    _required("address", index=True),
    Column("root_address", Number),
    # Another message of the channel had this id first.
    _required("namesake", Boolean),
    # The `Message` as JSON, and hashes of the versions of it that were replaced.
    _required("body", Text),
    _required("replaced", Text),
    Index("ix_messages_order", "place", "number"),
    Index("ix_messages_channel", "channel", "place", "number"),
    Index("ix_messages_root", "root_address", "place"),
)
corrections = Table(
    "corrections",
    metadata,
    _message(),
    Column("task", Text, primary_key=True, index=True),
    # Tells apart several corrections of one message: the offset of a revised word.
    Column("slot", Number, primary_key=True),
    _required("value", Text),
    _required("serial"),
)
#: Hashes of the people, channels and messages that imports must not bring back.
barred = Table("barred", metadata, Column("key", Number, primary_key=True, autoincrement=False))
models = Table(
    "models",
    metadata,
    _number(),
    _required("task", Text),
    _required("time"),
    # The scores before and after, and whether it is in use, was rejected or was undone.
    _required("trial", Text),
    _required("state", Text),
)
model_files = Table(
    "model_files",
    metadata,
    Column("model", Number, ForeignKey("models.number", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    _required("content", LargeBinary),
)

# What bots keep: see `bots`. Each body is JSON, and each time is in microseconds.

bots = Table("bots", metadata, Column("workspace", Text, primary_key=True), _required("body", Text))
bot_messages = Table(
    "bot_messages",
    metadata,
    # A hash of the workspace and the message's id.
    Column("key", Number, primary_key=True, autoincrement=False),
    _required("time"),
    *(_required(name, Text) for name in ("workspace", "channel", "body")),
    # It orders messages that have one time: some logs give only the minute.
    Column("arrival", Number, nullable=False, server_default="0"),
    Index("ix_bot_messages_order", "workspace", "time"),
)
bot_nudges = Table(
    "bot_nudges",
    metadata,
    # That of its message, which it outlasts.
    Column("key", Number, primary_key=True, autoincrement=False),
    _required("time"),
    *(_required(name, Text) for name in ("workspace", "code", "body")),
    Index("ix_bot_nudges_order", "workspace", "time"),
    Index("ix_bot_nudges_code", "code"),
)

# What is derived from them.

pending = Table(
    "pending",
    metadata,
    _message(),
    _required("stage"),
    _required("place"),
    Index("ix_pending_order", "stage", "place", "message"),
)
#: JSON: the name of each annotation's type, to its fields.
predictions = Table("predictions", metadata, _message(), _required("body", Text))
#: The other messages that a prediction quotes. It is made again when one of them changes or goes.
quotes = Table(
    "quotes", metadata, _message(), Column("id_hash", Number, primary_key=True, index=True)
)
doubts = Table(
    "doubts",
    metadata,
    _message(),
    Column("task", Text, primary_key=True),
    _required("certainty", Double),
    Index("ix_doubts_order", "task", "certainty"),
)
#: Where each message stands, by the predictions and corrections together.
links = Table(
    "links",
    metadata,
    _message(),
    _required("conversation", index=True),
    _required("parent_address", index=True),
    # Null if the parent is not stored.
    Column("parent", Number),
)
questions = Table(
    "questions",
    metadata,
    _message(),
    _required("status", Text),
    Column("reason", Text, index=True),
    Column("answer", Number, index=True),
    Column("wait", Double),
    _required("bumps"),
)
#: A conversation that has lost all its messages stays as a blank row, so that readers notice.
conversations = Table(
    "conversations",
    metadata,
    _number(),
    # Its public id.
    _required("id", Text, index=True),
    _required("channel"),
    _required("stage", index=True),
    # Rises with every change, across all conversations, in the order of commits.
    _required("revision", index=True),
    _required("size"),
    _required("system", Boolean),
    Column("start", Number),
    Column("end", Number),
    _required("thread", Label),
    _required("title", Label),
    _required("vector", LargeBinary),
    # How many replies take each side, and how many answers were confirmed.
    _required("attacks"),
    _required("supports"),
    _required("confirmed"),
)
#: What `export` last made of each conversation, for each way of cutting them up.
documents = Table(
    "documents",
    metadata,
    Column("cut", Text, primary_key=True),
    Column("conversation", Number, primary_key=True),
    Column("id", Text, primary_key=True),
    # Null once it is removed.
    Column("hash", Text),
    # The conversation's revision when it was last looked at, and the cursor when it last changed.
    _required("revision"),
    _required("cursor"),
    Index("ix_documents_cursor", "cut", "cursor"),
)
# The table `search_index` differs between the databases: see `fulltext`.
