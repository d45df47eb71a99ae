"""What the bundled model does with chat that leaves little doubt, and with recorded links."""

from datetime import UTC, datetime, timedelta

import pytest

import unsnarl
from unsnarl import Message

START = datetime(2024, 3, 5, 9, tzinfo=UTC)
METHODS = ["default", "elsner"]


def chat(*lines, step=40):
    """Each line is an author, a text and, optionally, other fields. Ids count from 0."""
    return [
        Message(
            **{"id": str(n), "channel": "help", "time": START + timedelta(seconds=n * step)}
            | {"author": author, "text": text}
            | (fields[0] if fields else {})
        )
        for n, (author, text, *fields) in enumerate(lines)
    ]


def threads(messages, **options):
    return [result.thread for result in unsnarl.threads(messages, **options)]


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("ada", "ada: {}"),
        ("Ada Lovelace", "@Ada Lovelace {}"),
        ("Ada Lovelace", "Ada, {}"),
        ("ada.l", "{} @ada.l"),
        ("~ Ada", "@Ada {}"),
        ("ada|away", "ada|away: {}"),
        ("adalovelace", "adalovel: {}"),
        ("Алёна", "Алёна, {}"),
    ],
)
def test_an_address_decides_between_two_open_questions(name, address):
    messages = chat(
        (name, "does anyone know why my printer stopped working?"),
        ("bo", "hi all, how do I change the default browser?"),
        ("cy", address.format("which version do you have?")),
    )
    assert threads(messages) == ["0", "1", "0"]


@pytest.mark.parametrize(
    "texts",
    [
        [
            "how do I back up a postgres database?",
            "my wifi keeps dropping after suspend, any ideas?",
            "use pg_dump to back up the postgres database",
        ],
        [
            "как сделать резервную копию базы данных?",
            "почему после обновления пропал звук в наушниках?",
            "резервную копию базы данных можно сделать через pg_dump",
        ],
    ],
)
def test_the_subject_decides_when_nobody_is_addressed(texts):
    assert threads(chat(*zip(["ada", "bo", "cy"], texts, strict=True))) == ["0", "1", "0"]


def test_a_reply_hours_later_still_joins_its_question():
    messages = chat(
        ("ada", "how do I rotate the API keys without downtime?"),
        ("bo", "@ada add the new key first, deploy, then revoke the old one"),
        ("ada", "that worked, thanks!"),
        step=3 * 3600,
    )
    assert threads(messages) == ["0", "0", "0"]


def test_several_messages_in_a_row_with_code_are_one_conversation():
    messages = chat(
        ("ada", "my build fails since this morning with this error:"),
        ("ada", "```\nImportError: cannot import name 'build'\n```"),
        ("ada", "any idea what causes it?"),
        step=10,
    )
    assert threads(messages) == ["0", "0", "0"]


def test_times_and_authors_may_be_missing():
    texts = ["how do I back up a postgres database?", "use pg_dump on the database", "thanks!"]
    assert threads([Message(id=str(n), text=text) for n, text in enumerate(texts)]) == ["0"] * 3


@pytest.mark.parametrize("method", METHODS)
class TestWhatThePlatformRecorded:
    def test_a_reply_is_never_overridden(self, method):
        messages = chat(
            ("ada", "lunch?"),
            ("bo", "how do I mount a disk?", {"root": "1"}),
            ("cy", "bo: use mount /dev/sdb1", {"reply_to": "0"}),
        )
        last = list(unsnarl.threads(messages, method=method))[-1]
        assert (last.parent, last.thread, last.parent_score) == ("0", "0", 1)
        assert last.parent_source == "recorded"

    def test_replies_to_an_absent_message_stay_together(self, method):
        messages = chat(("ada", "yes", {"reply_to": "old"}), ("bo", "no", {"reply_to": "old"}))
        results = list(unsnarl.threads(messages, method=method))
        assert [(r.parent, r.thread) for r in results] == [("old", "old")] * 2

    def test_a_thread_is_one_conversation_and_nothing_is_inferred_across_it(self, method):
        messages = chat(
            ("ada", "how do I mount a disk?", {"root": "0"}),
            ("bo", "what is for lunch?", {"root": "1"}),
            ("cy", "bo: pizza", {"root": "0"}),
            ("di", "something else entirely: does anyone ski?", {"root": "0"}),
        )
        results = list(unsnarl.threads(messages, method=method))
        assert [r.thread for r in results] == ["0", "1", "0", "0"]
        assert results[2].parent == "0"
        assert results[3].parent in ("0", "2")

    def test_one_label_in_two_channels_is_two_conversations(self, method):
        messages = chat(
            *[("ada", "hi", {"root": "general", "channel": name}) for name in "abab"],
        )
        assert threads(messages, method=method) == ["0", "1", "0", "1"]

    def test_a_system_row_stands_alone(self, method):
        messages = chat(
            ("ada", "how do I mount a disk?"),
            ("bo", "bo has joined", {"system": True}),
            ("bo", "ada: use mount"),
        )
        assert threads(messages, method=method) == ["0", "1", "0"]


def test_inside_a_thread_the_answered_message_is_inferred():
    inside = {"root": "0"}
    messages = chat(
        ("ada", "which editor should I learn?", inside),
        ("bo", "vim, it is on every server", inside),
        ("cy", "emacs has the better manual", inside),
        ("ada", "@bo is vim hard to learn?", inside),
    )
    last = list(unsnarl.threads(messages))[-1]
    assert (last.parent, last.parent_source) == ("1", "inferred")


def test_a_recorded_reply_joins_its_conversation_from_any_distance(monkeypatch):
    monkeypatch.setattr("unsnarl.analyses.recall.IN_MEMORY", 50)
    filler = [(f"u{n}", "hello", {"channel": "random"}) for n in range(200)]
    messages = chat(
        ("ada", "question"),
        ("bo", "answer", {"reply_to": "0"}),
        *filler,
        ("ada", "thanks", {"reply_to": "1"}),
    )
    assert threads(messages)[-1] == "0"
