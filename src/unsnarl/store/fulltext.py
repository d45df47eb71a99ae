"""The full-text index of conversations: FTS5 in SQLite, a GIN index in PostgreSQL."""

from collections.abc import Mapping, Sequence

import numpy as np
from sqlalchemy import Connection, column, table, text

from unsnarl.store import rows
from unsnarl.store.backlog import Ints

_INDEX = table("search_index", column("rowid"))
#: PostgreSQL allows a row a megabyte of distinct terms, which is some 100,000 of them.
_MOST_BYTES = 900_000


def create(db: Connection) -> None:
    if _is_sqlite(db):
        options = "tokenize = \"ascii tokenchars '_+#'\", detail = none, columnsize = 0"
        db.exec_driver_sql(f"CREATE VIRTUAL TABLE search_index USING fts5(terms, {options})")
    else:
        columns = "rowid bigint PRIMARY KEY, terms tsvector NOT NULL"
        db.exec_driver_sql(f"CREATE TABLE search_index ({columns})")
        db.exec_driver_sql("CREATE INDEX ix_search_index_terms ON search_index USING gin (terms)")


def replace(db: Connection, numbers: Sequence[int], terms: Mapping[int, list[str]]) -> None:
    rows.among(db, _INDEX.delete(), _INDEX.c.rowid, numbers)
    value = ":terms" if _is_sqlite(db) else "array_to_tsvector(string_to_array(:terms, ' '))"
    if terms:
        insert = text(f"INSERT INTO search_index (rowid, terms) VALUES (:number, {value})")
        db.execute(insert, [{"number": n, "terms": _joined(own)} for n, own in terms.items()])


def matching(db: Connection, wanted: Sequence[Sequence[str]], prefix: str = "") -> Ints:
    """The conversations that have, of each group of terms, at least one, and one with a `prefix`.

    Terms hold no quotes.
    """
    if not (wanted or prefix):
        return np.empty(0, np.int64)
    if _is_sqlite(db):
        parts = [f"""("{'" OR "'.join(group)}")""" for group in wanted]
        query = " AND ".join(parts + [f'"{prefix}"*'] * bool(prefix))
        found = "SELECT group_concat(rowid) FROM search_index WHERE search_index MATCH :query"
    else:
        parts = [f"""('{"' | '".join(group)}')""" for group in wanted]
        query = " & ".join(parts + [f"'{prefix}':*"] * bool(prefix))
        found = (
            "SELECT string_agg(CAST(rowid AS text), ',') FROM search_index"
            " WHERE terms @@ CAST(:query AS tsquery)"
        )
    # A common word matches too many to fetch a row for each.
    numbers = db.scalar(text(found), {"query": query}) or ""
    return np.sort(np.fromstring(numbers, np.int64, sep=","))


def purge(db: Connection) -> None:
    """FTS5 only marks deleted terms, and keeps them until its index is made anew."""
    if _is_sqlite(db):
        db.exec_driver_sql("INSERT INTO search_index (search_index) VALUES ('rebuild')")


def _is_sqlite(db: Connection) -> bool:
    return db.dialect.name == "sqlite"


def _joined(terms: list[str]) -> str:
    return " ".join(terms).encode()[:_MOST_BYTES].decode(errors="ignore").strip()
