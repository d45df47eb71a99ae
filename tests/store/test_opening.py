import gzip
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import unsnarl
from unsnarl.errors import StoreError
from unsnarl.store import migrations
from unsnarl.store.annotations import from_fields
from unsnarl.store.bots import journal
from unsnarl.store.schema import metadata

VERSIONS = Path(__file__).with_name("versions")


def test_the_migrations_give_the_schema(store):
    options = {
        "version_table": migrations.VERSION_TABLE,
        "include_name": lambda name, *_: "search_index" not in (name or ""),
    }
    with store.database.write() as db:
        metadata.drop_all(db)
        for table in ("search_index", migrations.VERSION_TABLE):
            db.exec_driver_sql(f"DROP TABLE {table}")
        migrations.upgrade(db)
        context = MigrationContext.configure(db, opts=options)
        assert context.get_current_revision() == str(migrations.LATEST)
        assert compare_metadata(context, metadata) == []


@pytest.mark.parametrize("version", range(1, migrations.LATEST + 1))
def test_a_store_of_every_version_opens_with_all_it_held(version, tmp_path, sample):
    path = tmp_path / "old.sqlite"
    path.write_bytes(gzip.decompress((VERSIONS / f"{version}.sqlite.gz").read_bytes()))
    with unsnarl.Store(path) as store:
        assert [r.id for r in store.messages() if r.parent_source == "corrected"] == ["4"]
        assert store.search("allotment")
        imported = store.add(sample[:12])
        assert (imported.new, imported.changed, imported.barred) == (2, 0, 3)


def test_what_a_bot_heard_outlasts_a_migration(tmp_path):
    path = tmp_path / "old.sqlite"
    path.write_bytes(gzip.decompress((VERSIONS / "2.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as old, old:
        row = 1, 5, "town", "C1", '{"id": "1", "text": "aphids?"}'
        old.execute("INSERT INTO bot_messages VALUES (?, ?, ?, ?, ?)", row)
    with unsnarl.Store(path) as store, store.database.read() as db:
        assert journal.latest(db, "town", 10) == [("C1", unsnarl.Message(id="1", text="aphids?"))]


def test_an_annotation_of_another_version_or_a_lost_plugin_still_reads():
    fields = {"Link": {"parent": "1", "since_renamed": 2}, "Mood": {"mood": "calm"}}
    result = unsnarl.Analyzed(unsnarl.Message(id="2", text=""), from_fields(fields))
    assert result.to_dict() == {"id": "2", "text": ""} | fields["Link"] | fields["Mood"]


def test_a_newer_store_is_refused_untouched(db):
    with unsnarl.Store(db) as store, store.database.write() as connection:
        connection.exec_driver_sql("UPDATE unsnarl_version SET version_num = '999'")
    file = store.database.file
    before = file and file.read_bytes()
    with pytest.raises(StoreError, match="newer unsnarl"):
        unsnarl.Store(db)
    assert before == (file and file.read_bytes())


def test_a_file_that_is_no_store_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as theirs:
        theirs.execute("CREATE TABLE recipes (name)")
    (tmp_path / "chat.jsonl").write_text('{"text": "hi"}\n' * 50)
    for name, cause in (("theirs.db", "another program's"), ("chat.jsonl", "not a database")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=cause):
            unsnarl.Store(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_only_its_owner_can_read_a_store(tmp_path, chat):
    with unsnarl.Store(tmp_path / "new" / "store.sqlite") as store:
        store.add(chat(("ada", "hi")))
        paths = [tmp_path / "new", *(tmp_path / "new").rglob("*")]
        assert len(paths) > 4
        assert [p for p in paths if stat.S_IMODE(p.stat().st_mode) & 0o077] == []


def test_errors_never_show_a_password(cli, postgres):
    url = postgres(0).replace("tester@", "tester:hunter2@") + "_absent"
    for location, status in ((url, 1), (url.replace("postgresql", "oracle"), 2)):
        run = cli("search", "x", "--db", location)
        assert (run.status, "hunter2" in run.err) == (status, False)


def test_a_postgresql_database_that_states_no_encoding_keeps_text(postgres, chat):
    import psycopg

    with psycopg.connect(url := postgres(0), autocommit=True) as server:
        server.execute("CREATE DATABASE plain ENCODING SQL_ASCII TEMPLATE template0")
    with unsnarl.Store(f"{url.rpartition('/')[0]}/plain") as store:
        store.add(chat(("ada", "где чай?")))
        assert store.search("чай")[0].conversation.people == ["ada"]
