"""Messages, corrections, and all that is derived from them."""

import secrets
from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Text

revision = "1"
down_revision = None

_NUMBER = BigInteger().with_variant(Integer(), "sqlite")
_OWNERS = {"message": "messages.number", "model": "models.number"}
#: Each table's key, and its other columns. A question mark allows null.
_TABLES = {
    "settings": ("name", "value"),
    "imports": ("number", "time receipt"),
    "channels": ("number", "key name?"),
    "people": ("number", "key name?"),
    "messages": (
        "number",
        "channel person place time? id_hash address root_address? namesake body replaced",
    ),
    "corrections": ("message task slot", "value serial"),
    "barred": ("key", ""),
    "models": ("number", "task time trial state"),
    "model_files": ("model name", "content"),
    "pending": ("message", "stage place"),
    "predictions": ("message", "body"),
    "quotes": ("message id_hash", ""),
    "doubts": ("message task", "certainty"),
    "links": ("message", "conversation parent_address parent?"),
    "questions": ("message", "status reason? answer? wait? bumps"),
    "conversations": (
        "number",
        "id channel stage revision size system start? end? thread title vector "
        "attacks supports confirmed",
    ),
    "documents": ("cut conversation id", "hash? revision cursor"),
}
#: Any other column is a number.
_TYPES: dict[Any, str] = {
    Text: "name value receipt body replaced task trial state status reason thread title "
    "cut id hash",
    Boolean: "namesake system",
    Double: "certainty wait",
    LargeBinary: "content vector",
}
_INDEXES = {
    "channels": {"key": "key"},
    "people": {"key": "key"},
    "messages": {
        "id_hash": "id_hash",
        "address": "address",
        "order": "place number",
        "channel": "channel place number",
        "root": "root_address place",
    },
    "corrections": {"task": "task"},
    "pending": {"order": "stage place message"},
    "quotes": {"id_hash": "id_hash"},
    "doubts": {"order": "task certainty"},
    "links": {"conversation": "conversation", "parent_address": "parent_address"},
    "questions": {"reason": "reason", "answer": "answer"},
    "conversations": {"id": "id", "stage": "stage", "revision": "revision"},
    "documents": {"cursor": "cut cursor"},
}


def upgrade() -> None:
    for table, (key, others) in _TABLES.items():
        columns = [_column(name, name in key.split()) for name in f"{key} {others}".split()]
        op.create_table(table, *columns)
        for name, indexed in _INDEXES.get(table, {}).items():
            op.create_index(f"ix_{table}_{name}", table, indexed.split())
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE search_index USING fts5"
            """(terms, tokenize = "ascii tokenchars '_+#'", detail = none, columnsize = 0)"""
        )
    else:
        op.execute("CREATE TABLE search_index (rowid bigint PRIMARY KEY, terms tsvector NOT NULL)")
        op.execute("CREATE INDEX ix_search_index_terms ON search_index USING gin (terms)")
    op.execute(f"""INSERT INTO settings VALUES ('store', '"{secrets.token_hex(4)}"')""")


def _column(spec: str, is_key: bool) -> Column[Any]:
    name = spec.removesuffix("?")
    kind = next((kind for kind, names in _TYPES.items() if name in names.split()), _NUMBER)
    owner = [ForeignKey(_OWNERS[name], ondelete="CASCADE")] if name in _OWNERS else []
    return Column(
        name, kind, *owner, primary_key=is_key, nullable=spec != name, autoincrement=False
    )
