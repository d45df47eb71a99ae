import pytest

from unsnarl.errors import InputError


@pytest.fixture
def small(store, chat):
    store.add(
        chat(
            ("ada", "how do I fix the zq pump?"),
            ("bo", "Zq again, see `zq` and /zq/log", {"reply_to": "1"}),
            ("cy", "who has the keys?", {"root": "keys"}),
            ("di", "bleed the air", {"reply_to": "2"}),
            ("ed", "lunch", {"channel": "random"}),
        )
    )
    return store


def by_id(store):
    return {result.id: result for result in store.messages()}


def test_a_relinked_message_takes_its_replies_along_and_survives_reanalysis(small):
    small.correct("threads", "2", parent="2")
    for _ in range(2):
        results = by_id(small)
        assert [results[id].thread for id in "124"] == ["1", "2", "2"]
        assert (results["2"].parent_source, results["2"].reply_to) == ("corrected", "1")
        assert [each.conversation.id for each in small.search("bleed")] == ["2"]
        small.add(reanalyze=True)


def test_a_revised_word_takes_effect_at_once_wherever_it_is_a_word(small):
    small.correct("normalize", "1", start=17, end=19, text="zinc")
    results = by_id(small)
    assert results["1"].normalized == "how do I fix the zinc pump?"
    assert results["2"].normalized == "Zinc again, see `zq` and /zq/log"
    assert results["2"].text.startswith("Zq")
    small.correct("threads", "2", parent="2")
    assert len(small.search("zinc")) == 2


def test_a_word_can_be_revised_in_one_message_only(small):
    small.correct("normalize", "1", start=17, end=19, text="zinc", everywhere=False)
    assert "inc" not in by_id(small)["2"].to_dict().get("normalized", "")
    assert small.search("zinc")


def test_a_common_word_is_revised_in_one_message_only(small):
    small.correct("normalize", "1", start=13, end=16, text="that")
    assert [by_id(small)[id].normalized[:18] for id in "14"] == [
        "how do I fix that ",
        "bleed the air",
    ]


def test_stances_boundaries_and_channels_are_corrected_beside_the_predictions(small):
    small.correct("stance", "2", stance="attack")
    small.correct("segments", "2", opens=True)
    small.correct("routing", "1", channel="#Random")
    results = by_id(small)
    assert (results["2"].stance, results["2"].segment) == ("attack", "2")
    assert results["1"].suggest == "random"
    assert results["1"].corrections == [{"task": "routing", "channel": "random"}]
    small.correct("threads", "2", parent="2")
    assert by_id(small)["2"].to_dict().get("stance") is None


def test_a_correction_that_makes_no_sense_is_refused(small):
    for task, id, value, cause in [
        ("threads", "1", {"parent": "2"}, "an earlier message"),
        ("threads", "5", {"parent": "1"}, "same channel"),
        ("threads", "9", {"parent": "1"}, "0 messages"),
        ("normalize", "1", {"start": 20, "end": 900, "text": "x"}, "mark a word"),
        ("stance", "1", {"stance": "attack"}, "answers no other"),
        ("stance", "2", {"stance": "rude"}, "one of"),
        ("routing", "1", {"channel": "nowhere"}, "no channel"),
        ("segments", "2", {"open": True}, "has the fields opens"),
    ]:
        with pytest.raises(InputError, match=cause):
            small.correct(task, id, **value)
    assert not any("corrections" in result.to_dict() for result in small.messages())
