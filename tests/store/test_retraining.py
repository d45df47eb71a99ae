import pytest

import unsnarl
from unsnarl.errors import InputError
from unsnarl.retraining.cases import cases_of, split

THINGS = ["pump", "valve", "hose", "timer", "sensor", "filter", "tank", "relay"] * 2


@pytest.fixture(autouse=True)
def no_data_sets(monkeypatch, tmp_path):
    monkeypatch.setenv("UNSNARL_DATA", str(tmp_path / "absent"))


@pytest.fixture
def jargon(chat):
    """Conversations in one community's jargon, which no bundled model knows. Ids step by 4."""
    said = []
    for number, thing in enumerate(THINGS):
        root = {"root": f"topic {number}"}
        said += [
            ("ada", f"the {thing} on bed {number} needs a wibble", root),
            ("bo", f"I will order a {thing} today", root),
            ("cy", f"purple, {thing} zq", root),
            ("di", f"moving on, lunch is at {number}", root),
        ]
    return chat(*said, *(("ed", f"song number {n}", {"channel": "music"}) for n in range(4)))


#: For the conversation whose first id is `first`: the message to correct, and the correction.
LESSONS = {
    "normalize": lambda first, n: (first + 2, {"start": n - 2, "end": n, "text": "thanks"}),
    "threads": lambda first, _: (first + 3, {"parent": str(first + 1)}),
    "segments": lambda first, _: (first + 1, {"opens": True}),
    "stance": lambda first, _: (first + 2, {"stance": "attack"}),
    "routing": lambda first, _: (first, {"channel": "music"}),
}


def teach(store, jargon, task, long=True):
    # Only a long conversation is cut into topics. These put the boundary in its middle.
    late = {"time": jargon[-1]["time"]}
    more = [
        row | {"id": f"{row['id']}.{n}", "text": f"and item {n} too"} | ({} if n < 7 else late)
        for row in jargon[: 4 * len(THINGS) : 4]
        for n in range(12 if task == "segments" and long else 0)
    ]
    store.add([*jargon, *more])
    for first in range(1, 4 * len(THINGS), 4):
        number, value = LESSONS[task](first, len(jargon[first + 1]["text"]))
        store.correct(task, str(number), **value)


def test_boundaries_in_short_conversations_cannot_be_taught(jargon):
    with unsnarl.Store() as store:
        teach(store, jargon, "segments", long=False)
        with pytest.raises(InputError, match="16 messages"):
            store.retrain("segments")


@pytest.mark.parametrize("task", LESSONS)
def test_corrections_teach_a_model_that_is_used_until_it_is_undone(task, jargon, cli):
    with unsnarl.Store() as store:
        teach(store, jargon, task)
        bundled = store.plan().describe()
        trial = store.retrain(task)
        assert (trial.trained_on, trial.held_out, trial.accepted) == (12, 4, True)
        assert trial.after > trial.before
        assert [t for t, model in store.plan().describe().items() if model != bundled[t]] == [task]
        store.add(reanalyze=True)
        assert sum("corrections" in result.to_dict() for result in store.messages()) == 16
        assert cli("retrain", task, "--undo").status == 0
        assert store.plan().describe() == bundled
    assert cli("export", "--corrections", task, "-o", "data.jsonl").status == 0
    trained = cli("train", task, "data.jsonl", "-o", "model")
    assert trained.status == 0, trained.err


def test_a_worse_model_is_not_used(store, jargon):
    teach(store, jargon, "stance")
    assert store.retrain("stance").accepted
    with store.database.read() as db:
        known, held_out = split(cases_of(db, "stance"))
    assert {c.entry.conversation for c in known}.isdisjoint(c.entry.conversation for c in held_out)
    for entry, _ in known:
        store.correct("stance", entry.message.id, stance="support")
    assert not store.retrain("stance").accepted
    assert store.retrained() == {"stance": 1}


def test_too_few_corrections_are_refused(store):
    with pytest.raises(InputError, match="needs 8 corrections"):
        store.retrain("threads")
