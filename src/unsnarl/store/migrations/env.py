"""Alembic runs this file to migrate."""

from alembic import context

from unsnarl.store.migrations import VERSION_TABLE

# Tools that import every module, such as doctest, have no migration under way.
if hasattr(context, "config"):
    context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE)
    context.run_migrations()
