import pytest
from sqlalchemy import text

import unsnarl
from unsnarl.errors import InputError
from unsnarl.loading import Plan
from unsnarl.store import models, upkeep
from unsnarl.store.schema import metadata
from unsnarl.types import Annotation

MARKER = "qzvmarkerx"
TARGETS = {
    "person": {"people": ["Zorblina"]},
    "channel": {"channels": ["#Vaultqz"]},
    "date": {"before": "2024-03-05T09:02:00.5"},
}


@pytest.fixture
def export(saved, chat):
    hers = {"author_id": "U7", "channel": "vaultqz"}
    rows = chat(
        ("Zorblina", f"how do I reset {MARKER}?", hers | {"root": MARKER}),
        ("Zorblina", f"{MARKER} again", hers),
        ("bo", "what is for lunch?"),
        ("cy", "soup", {"reply_to": "3"}),
    )
    return saved("Zorblina.jsonl", rows)


def traces(store):
    """Every byte of a SQLite store's folder, or every row of a PostgreSQL one."""
    if file := store.database.file:
        return b"".join(p.read_bytes() for p in file.parent.rglob("*") if p.is_file()).lower()
    with store.database.read() as db:
        tables = [*metadata.tables, "search_index"]
        return repr([db.execute(text(f"SELECT * FROM {t}")).all() for t in tables]).lower().encode()


@pytest.mark.parametrize("target", TARGETS)
def test_what_is_forgotten_is_in_no_byte_and_stays_out(store, export, target, tmp_path):
    store.add(export)
    store.correct("normalize", "2", start=0, end=len(MARKER), text="marker")
    list(store.changes())
    (store.database.private_folder("uploads") / "left").write_text(MARKER)
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "words").write_text(MARKER)
    with store.database.write() as db:
        models.add(db, "other", {}, tmp_path / "model")
    models.folders(store.database)
    assert MARKER.encode() in traces(store)

    assert store.forget(**TARGETS[target], dry_run=True) == 2
    assert store.forget(**TARGETS[target]) == 2
    assert store.add(export).barred == 2
    assert store.forget(**TARGETS[target]) == 0
    assert [result.id for result in store.messages()] == ["3", "4"]
    assert store.search("lunch")
    for word in (MARKER, "zorblina", "vaultqz"):
        assert word.encode() not in traces(store)


def test_a_forgotten_person_stays_out_under_a_new_name(store, export, chat):
    store.add(export)
    store.forget(people=["U7"])
    assert store.add(chat(("Zed", "back again", {"author_id": "U7"}), first=9)).barred == 1


def test_a_name_that_is_unknown_or_shared_forgets_nobody(store, chat):
    store.add(chat(("Sam", "one", {"author_id": "U1"}), ("sam", "two", {"author_id": "U2"})))
    with pytest.raises(InputError, match=r"2 people go by .* U1, U2"):
        store.forget(people=["sam"])
    with pytest.raises(InputError, match="No stored message is by"):
        store.forget(people=["U1", "Sma"])
    assert len(list(store.messages())) == 2


class Echo(Annotation, frozen=True):
    reason: str


def test_another_messages_prediction_stops_quoting_it(store, export, monkeypatch):
    def quoting(self, messages):
        said = []
        for result in run(self, messages):
            said.append(result.text)
            yield unsnarl.Analyzed(result.message, (*result.annotations, Echo(said[0])))

    run = Plan.run
    monkeypatch.setattr(Plan, "run", quoting)
    store.add(export)
    assert all(MARKER in result.get(Echo).reason for result in store.messages())
    store.forget(channels=["vaultqz"])
    assert MARKER.encode() not in traces(store)


def test_the_command_takes_one_kind_of_target(cli, export):
    cli("import", export)
    assert (
        cli("forget").status
        == cli("forget", "--person", "bo", "--before", "2020-01-01").status
        == 2
    )
    assert "Forgot   1 message" in cli("forget", "--person", "bo").err


class Reasoned(Annotation, frozen=True):
    suggest_reason: dict


def test_a_precedent_that_is_edited_or_forgotten_is_quoted_no_more(store, chat, monkeypatch):
    def quoting(self, messages):
        said = list(run(self, messages))
        reason = Reasoned({"messages": [{"id": said[0].id, "text": said[0].text}]})
        return (unsnarl.Analyzed(each.message, (*each.annotations, reason)) for each in said)

    def quoted():
        return {
            each.get(Reasoned).suggest_reason["messages"][0]["text"] for each in store.messages()
        }

    run = Plan.run
    monkeypatch.setattr(Plan, "run", quoting)
    # The last has every word of the first, and lies in another channel.
    store.add(chat(("ada", "bo is out"), ("bo", "is ada out? bo is in", {"channel": "random"})))
    store.add(chat(("ada", "bo is in")))
    assert quoted() == {"bo is in"}
    store.forget(people=["ada"])
    assert quoted() == {"is ada out? bo is in"}
    # A bot's deletion is followed by no analysis.
    store.add(chat(("cy", "out where?"), first=3))
    with store.database.write() as db:
        upkeep.discard(db, ["2"])
    assert [each.get(Reasoned).suggest_reason["messages"] for each in store.messages()] == [[]]
