import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import unsnarl
from unsnarl.errors import UsageError

TEXTS = {
    "cpp": "is c++ worth learning",
    "c": "plain c is enough",
    "cant": "I can’t log in",
    "can": "can the t shirt shrink",
    "joined": "see /opt/foo-bar.conf",
    "apart": "foo met bar",
    "logic": "NEAR AND OR NOT",
    "ru": "Проблемы с драйверами",
    "zh": "我的打印机坏了",
    "cafe": "Café drivers 🎉",
}
FINDS = {
    "c++": "cpp",
    "C": "c",
    "can't": "cant",
    "foo-bar": "joined",
    '"foo bar': "apart joined",
    "near AND not*": "logic",
    "драйвер": "ru",
    "打印机": "zh",
    "cafe driver": "cafe",
    "🎉": "cafe",
    "how do I make it shrink?": "can",
    "plain eno": "c",
    "shrink zeppelin": "",
    "'); -- & | ! :* ^": "",
    "": "",
}


@pytest.fixture
def filled(store):
    store.add([{"id": id, "channel": id, "text": text} for id, text in TEXTS.items()])
    return store


def test_a_query_is_plain_text(filled):
    found = {q: " ".join(sorted(f.conversation.id for f in filled.search(q))) for q in FINDS}
    assert found == FINDS
    with pytest.raises(UsageError, match="at most 1,000"):
        filled.search("word " * 300)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(query=st.text(st.characters() | st.sampled_from("'\"\\*:&|()!-+#_\0 ab\ud83d")))
def test_no_query_is_an_error(filled, query):
    assert len(filled.search(query)) <= len(TEXTS)


def test_words_may_lie_in_different_messages_and_the_best_fit_comes_first(store, chat):
    store.add(
        chat(
            ("ada", "my printer keeps jamming", {"root": "a"}),
            ("bo", "use thinner paper", {"root": "a"}),
            ("cy", "we ate pizza and cake at the beach party, with paper hats", {"root": "b"}),
            ("di", "and danced all night next to an old printer", {"root": "b"}),
        )
    )
    found = store.search("printer paper")
    assert [[m.id for m in each.conversation.messages] for each in found] == [
        ["1", "2"],
        ["3", "4"],
    ]
    assert [each.conversation.id for each in store.search("paper", since="2024-03-05T09:03")] == [
        "3"
    ]


def test_the_command_prints_whole_conversations(cli, db, sample):
    unsnarl.write(map(unsnarl.Analyzed, [*sample[:5], *sample[135:150]]), "chat.jsonl")
    assert "There is no store" in cli("search", "x", "--db", db).err
    assert "20 new" in cli("import", "chat.jsonl", "--db", db).err
    assert "oldgrowth: Water hammer" in cli("search", "pipes", "bang", "--db", db).out
    (line,) = cli("search", "arrestor", "-o", "-", "--db", db).out.splitlines()
    assert json.loads(line)["channel"] == "hardware"
    assert cli("search", "arrestor", "--channel", "#general", "--db", db).out == ""
    assert "It has: " in cli("search", "arrestor", "--channel", "nope", "--db", db).err
