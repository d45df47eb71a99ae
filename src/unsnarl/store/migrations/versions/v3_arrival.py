"""The order in which a bot heard messages that have one time."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer

revision = "3"
down_revision = "2"

_NUMBER = BigInteger().with_variant(Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("bot_messages", Column("arrival", _NUMBER, nullable=False, server_default="0"))
