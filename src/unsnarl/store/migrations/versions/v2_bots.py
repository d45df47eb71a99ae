"""What bots keep."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, Text

revision = "2"
down_revision = "1"

_NUMBER = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "bots", Column("workspace", Text, primary_key=True), Column("body", Text, nullable=False)
    )
    for table, label in (("bot_messages", "channel"), ("bot_nudges", "code")):
        op.create_table(
            table,
            Column("key", _NUMBER, primary_key=True, autoincrement=False),
            Column("time", _NUMBER, nullable=False),
            *(Column(name, Text, nullable=False) for name in ("workspace", label, "body")),
        )
        op.create_index(f"ix_{table}_order", table, ["workspace", "time"])
    op.create_index("ix_bot_nudges_code", "bot_nudges", ["code"])
