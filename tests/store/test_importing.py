import json
import signal
import subprocess
import sys
from functools import partial

import pytest

import unsnarl
from unsnarl.api.analysis import SAMPLE
from unsnarl.errors import StoreError
from unsnarl.store import analysing
from unsnarl.store.importing import Imported


@pytest.fixture
def export(saved):
    return saved("chat.jsonl", "\n".join(SAMPLE.read_text("utf-8").splitlines()[:60]))


def texts(store):
    return [result.text for result in store.messages()]


def contents(store):
    return [result.to_dict() for result in store.messages()], list(store.documents())


def links(results):
    return [(result.message, result.parent, result.thread) for result in results]


def slack(saved, name, rows, channel="help"):
    saved(f"{name}/channels.json", json.dumps([{"id": "C1", "name": channel}]))
    saved(f"{name}/users.json", json.dumps([{"id": "U1", "name": "ada"}]))
    day = json.dumps([{"type": "message", "user": "U1"} | row for row in rows])
    return saved(f"{name}/{channel}/2024-03-05.json", day).parent.parent


def test_a_store_gives_back_what_analyze_gives_and_a_repeat_changes_nothing(store, export):
    assert store.add(export) == Imported(new=60)
    before = contents(store)
    assert links(store.messages()) == links(unsnarl.analyze(export))
    assert store.add(export) == Imported(known=60)
    assert contents(store) == before


@pytest.mark.parametrize("parts", [[(0, 70), (50, 120)], [(60, 120), (0, 70)]])
def test_overlapping_parts_in_either_order_give_the_whole(store, sample, parts):
    sample = sample[:120]
    for start, end in parts:
        store.add(sample[start:end])
    results = list(unsnarl.analyze(sample))
    assert links(store.messages()) == links(results)
    titles = {each.title for each in unsnarl.conversations(results)}
    assert {document["title"] for document in store.documents()} == titles


def test_a_reply_joins_a_conversation_from_long_before(store, chat, monkeypatch):
    for name in ("REDECIDED", "CONTEXT", "RECENT"):
        monkeypatch.setattr(analysing, name, 10)
    filler = [("bo", f"note {n}", {"root": "notes"}) for n in range(50)]
    store.add(chat(("ada", "why does the pump stall?"), ("cy", "air?", {"reply_to": "1"}), *filler))
    store.add(
        chat(("di", "bleed it", {"reply_to": "2"}), ("bo", "end", {"root": "notes"}), first=999)
    )
    pump, notes = store.documents()
    assert pump["message_ids"] == ["1", "2", "999"]
    assert len(notes["message_ids"]) == 51


def test_equal_lines_are_two_messages_but_an_overlap_adds_none(store, saved):
    lines = [f"[2024-03-05 09:0{m}] <ada> {text}\n" for m, text in enumerate(["a", "ok", "b"])]
    first, twice, last = lines
    store.add(saved("1/help.log", first + twice + twice))
    assert store.add(saved("2/help.log", twice * 3 + last)) == Imported(new=2, known=2)
    assert texts(store) == ["a", "ok", "ok", "ok", "b"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "txt"])
def test_an_overlap_adds_none_in_any_format_with_no_ids(store, saved, suffix):
    head, line = {
        "csv": ("time,author,text\n", "2024-03-15 09:0{},ada,{}\n"),
        "jsonl": ("", '{{"time": "2024-03-15T09:0{}:00Z", "author": "ada", "text": "{}"}}\n'),
        "txt": ("", "15/03/2024, 09:0{} - ada: {}\n"),
    }[suffix]
    first, twice, last = (line.format(m, text) for m, text in enumerate(["a", "ok", "b"]))
    store.add(saved(f"1/chat.{suffix}", head + first + twice + twice))
    store.add(saved(f"2/chat (1).{suffix}", head + twice * 3 + last))
    assert texts(store) == ["a", "ok", "ok", "ok", "b"]


def test_tables_that_each_number_their_rows_from_one_lose_nothing(store, chat):
    for day, said in (("05", "tea?"), ("06", "cake?")):
        time = {"time": f"2024-03-{day}T09:00:00Z"}
        store.add(
            chat(("ada", said, time | {"root": day}), ("bo", "yes", time | {"reply_to": "1"}))
        )
    assert [d["text"] for d in store.documents()] == ["ada: tea?\nbo: yes", "ada: cake?\nbo: yes"]


def test_edits_and_deletions_apply_and_an_old_export_undoes_none(store, saved):
    stamps = [f"170962920{n}.000100" for n in range(5)]
    old = slack(saved, "old", [{"ts": ts, "text": f"first{n}"} for n, ts in enumerate(stamps)])
    new = [
        {"ts": stamps[0], "text": "edited", "edited": {"ts": "1709630000.0"}},
        {"ts": "1709630001.0", "subtype": "message_deleted", "deleted_ts": stamps[1]},
        {"ts": stamps[2], "subtype": "tombstone", "text": "This message was deleted."},
        {"ts": stamps[3], "text": "unmarked"},
    ]
    store.add(old)
    assert store.add(slack(saved, "new", new)) == Imported(changed=2, deleted=2)
    assert store.add(old) == Imported(known=3, barred=2)
    # The last is absent from the new export, which is no deletion.
    assert texts(store) == ["edited", "unmarked", "first4"]
    assert [len(store.search(word)) for word in ("edited", "first0", "first1")] == [1, 0, 0]


def test_an_edit_reaches_a_message_of_an_earlier_export(store, saved):
    event = {"type": "m.room.message", "sender": "@ada:x", "room_id": "!r:x"}
    said = {"event_id": "$1", "origin_server_ts": 1709629200000, "content": {"body": "helo"}}
    relation = {"rel_type": "m.replace", "event_id": "$1"}
    content = {"body": "* hello", "m.new_content": {"body": "hello"}, "m.relates_to": relation}
    edit = {"event_id": "$2", "origin_server_ts": 1709629300000, "content": content}
    for name, row in (("a.json", said), ("b.json", edit), ("a.json", said)):
        store.add(saved(name, json.dumps({"chunk": [event | row], "start": "s"})))
    assert texts(store) == ["hello"]


def test_a_renamed_channel_is_not_doubled(store, saved):
    rows = [{"ts": "1709629200.000100", "text": "hello"}]
    store.add(slack(saved, "old", rows))
    store.add(slack(saved, "new", rows, channel="support"))
    assert [document["channel"] for document in store.documents()] == ["support"]


def test_awkward_values_come_back_exactly(store):
    rows = [
        {"id": "x" * 9000, "channel": "a\0b", "author": "n\0", "text": "nul \0 '; DROP TABLE"},
        {"id": "2", "text": "", "time": "1901-01-01T00:00:00Z", "extra": {"deep": [1.5]}},
        {"id": "3", "text": " ".join(f"w{n}x" for n in range(110_000))},
    ]
    store.add(rows)
    assert {r.id: r.message for r in store.messages()} == {m.id: m for m in unsnarl.read(rows)}


KILLED = """
import os, signal, sys, unsnarl
from unsnarl.store import rows, upkeep
rows.BATCH, rows.batches.__defaults__, upkeep._SUMMARIES_A_STEP = 20, (20,), 5
def progress(stage, done, total):
    if stage == sys.argv[3] and done:
        os.kill(os.getpid(), signal.SIGKILL)
unsnarl.Store(sys.argv[1]).add(sys.argv[2], progress=progress)
"""


class CutOffError(Exception):
    pass


def test_a_run_that_was_cut_off_at_every_stage_and_repeated_gives_the_same_store(new_db, sample):
    def cut_off(stage, current, done, total):
        if current == stage and done:
            raise CutOffError

    with unsnarl.Store(new_db()) as whole, unsnarl.Store(new_db()) as broken:
        for store in (whole, broken):
            store.add(sample[:40])
        whole.add(sample[20:120])
        for stage in ("Storing", "Analysing", "Grouping", "Finding questions", "Indexing"):
            with pytest.raises(CutOffError):
                broken.add(sample[20:120], progress=partial(cut_off, stage))
        broken.add(sample[20:120])
        assert contents(broken) == contents(whole)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_import_is_finished_by_the_next(new_db, export):
    with unsnarl.Store(new_db()) as whole, unsnarl.Store(db := new_db()) as broken:
        killed = subprocess.run([sys.executable, "-c", KILLED, db, export, "Grouping"], check=False)
        assert killed.returncode == -signal.SIGKILL
        for store in (whole, broken):
            store.add(export)
        assert contents(broken) == contents(whole)


def test_a_full_disk_is_one_clear_error_and_loses_nothing(tmp_path, export):
    from sqlalchemy import event

    with unsnarl.Store(tmp_path / "whole") as whole, unsnarl.Store(tmp_path / "full") as full:
        whole.add(export)
        whole.close()
        # SQLite then fails just as it does when the disk has no room for another page.
        limit = f"PRAGMA max_page_count = {(tmp_path / 'whole').stat().st_size // 4096 - 8}"
        event.listen(full.database._engine, "checkout", lambda db, *_: db.execute(limit))
        with pytest.raises(StoreError, match=r"disk is full\. Free some disk space"):
            full.add(export)
        with unsnarl.Store(tmp_path / "full") as freed:
            freed.add(export)
            assert contents(freed) == contents(whole)


def test_readers_and_corrections_work_during_an_import_but_a_second_import_waits(db, store, sample):
    store.add(sample[:40])
    stages = set()

    def meanwhile(stage, done, total):
        assert other.search("frost warning")
        other.correct("threads", "4", parent="4")
        if not stages:
            with pytest.raises(StoreError, match="Another import"):
                other.add(sample[:1])
        stages.add(stage)

    with unsnarl.Store(db) as other:
        store.add(sample[:80], progress=meanwhile)
    assert len(stages) == 6
    assert [r.thread for r in store.messages() if r.id == "4"] == ["4"]
