import json

import pytest

import unsnarl
from unsnarl.errors import UsageError


def apply(index, changes):
    for document in changes:
        if document.get("removed"):
            index.pop(document["id"], None)
        else:
            index[document["id"]] = document


def test_changes_keep_an_index_equal_to_the_store(store, sample):
    index, cursor = {}, None
    for step in (
        lambda: store.add(sample[40:80]),
        lambda: store.add(sample[60:120]),
        lambda: store.add(sample[:50]),
        lambda: store.correct("threads", "3", parent="1"),
        lambda: store.forget(people=["kwame"]),
    ):
        step()
        changes = store.changes(cursor)
        written = list(changes)
        assert written
        assert all(index.get(document["id"]) != document for document in written)
        apply(index, written)
        cursor = changes.cursor
        assert index == {document["id"]: document for document in store.documents()}
    store.add(sample[80:120], reanalyze=True)
    assert list(store.changes(cursor)) == []


def test_a_reply_changes_the_hash_but_not_the_id(store, chat):
    store.add(chat(("ada", "tea?", {"root": "a"}), ("bo", "cake?", {"root": "b"})))
    tea, _ = first = store.changes()
    store.add(chat(("cy", "yes", {"root": "a"}), first=3))
    for _ in range(2):
        (changed,) = store.changes(first.cursor)
        assert changed["id"] == tea["id"]
        assert changed["hash"] != tea["hash"]


def test_a_change_in_the_middle_of_an_export_is_in_the_next(store, chat, monkeypatch):
    store.add(chat(("ada", "tea?", {"root": "a"})))
    changes, index = store.changes(), {}
    record = changes._record
    reply = chat(("cy", "yes", {"root": "a"}), first=2)
    monkeypatch.setattr(changes, "_record", lambda: (record(), store.add(reply)))
    apply(index, changes)
    apply(index, store.changes(changes.cursor))
    assert list(index.values()) == list(store.documents())


def test_another_stores_cursor_is_refused(store, new_db):
    with unsnarl.Store(new_db()) as other:
        list(changes := other.changes())
    for cursor in (changes.cursor, "yesterday"):
        with pytest.raises(UsageError, match="not a cursor of this store"):
            store.changes(cursor)


def test_the_command_writes_every_format(cli, tmp_path, sample):
    with unsnarl.Store() as store:
        store.add(sample := [*sample[:12], *sample[135:150]])
        store.correct("threads", "3", parent="1")
        store.correct("stance", "3", stance="attack")
    for name in ("a.jsonl", "a.csv", "a.parquet", "a.convokit"):
        assert cli("export", "-o", name).status == 0
        assert sorted(m.text for m in unsnarl.read(tmp_path / name)) == sorted(
            m.text for m in sample
        )
    for name in ("a.md", "a.html"):
        assert cli("export", "-o", name, "--channel", "hardware").status == 0
        text = (tmp_path / name).read_text("utf-8")
        assert "Water hammer" in text
        assert "frost warning" not in text
    masked = cli("export", "--pseudonymize").out
    assert masked.count("\n") == len(sample)
    assert "Hattie" not in masked


def test_a_cursor_file_makes_a_nightly_job(cli, db, saved, chat):
    cli("import", saved("1.jsonl", chat(("ada", "tea?"))), "--db", db)
    nightly = "export", "--cursor-file", "cursor", "--db", db
    tea = json.loads(cli(*nightly).out)
    assert cli(*nightly).out == ""
    cli("forget", "--person", "ada", "--db", db)
    assert cli(*nightly, "-o", "no/such/folder.csv").status == 2
    assert json.loads(cli(*nightly).out) == {"id": tea["id"], "removed": True}


def test_a_reply_changes_only_the_last_chunk(cli, saved, chat):
    said = chat(*(("ada", f"the pump on bed {n} stalls", {"root": "a"}) for n in range(7)))
    nightly = "export", "--cursor-file", "cursor", "--max-size", 70
    cli("import", saved("1.jsonl", said[:6]))
    chunks = list(map(json.loads, cli(*nightly).out.splitlines()))
    assert len({chunk["id"] for chunk in chunks}) == len(chunks) >= 3
    assert max(len(chunk["text"]) for chunk in chunks) <= 70
    index = {chunk["id"]: chunk for chunk in chunks}
    cli("import", saved("2.jsonl", said))
    changed = list(map(json.loads, cli(*nightly).out.splitlines()))
    assert chunks[0]["id"] not in [chunk["id"] for chunk in changed]
    apply(index, changed)
    assert sorted(id for chunk in index.values() for id in chunk["message_ids"]) == list("1234567")
