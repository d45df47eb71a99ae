"""Brings a store of any earlier version up to this one.

To change the schema: edit `schema.py`, add the next file to `versions`, raise `LATEST`, and keep a
store of the new version with `python tests/store/versions/make.py`.
"""

import secrets
from pathlib import Path

from sqlalchemy import Connection, inspect

from unsnarl.errors import StoreError
from unsnarl.store import fulltext, settings
from unsnarl.store.schema import metadata

LATEST = 3
VERSION_TABLE = "unsnarl_version"


def version(db: Connection, name: str) -> int | None:
    """None for an empty database. One that this version must not touch is refused."""
    tables = set(inspect(db).get_table_names())
    if VERSION_TABLE not in tables:
        # A PostgreSQL database may be shared, so long as no name clashes.
        if tables if db.dialect.name == "sqlite" else tables & metadata.tables.keys():
            raise StoreError(f"{name} is another program's database. Give --db a new one.")
        return None
    found = str(db.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar())
    if not found.isdecimal() or int(found) > LATEST:
        raise StoreError(
            f"The store {name} was written by a newer unsnarl (schema {found}; this one knows "
            f"{LATEST}). It has not been changed. Upgrade unsnarl to open it."
        )
    return int(found)


def create(db: Connection) -> None:
    """A new store gets today's tables at once, as merely importing Alembic takes half a second."""
    metadata.create_all(db, checkfirst=False)
    fulltext.create(db)
    settings.put(db, "store", secrets.token_hex(4))
    db.exec_driver_sql(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) PRIMARY KEY)")
    db.exec_driver_sql(f"INSERT INTO {VERSION_TABLE} VALUES ('{LATEST}')")


def upgrade(db: Connection) -> None:
    """Runs in the caller's transaction, so it happens whole or not at all."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, "head")
