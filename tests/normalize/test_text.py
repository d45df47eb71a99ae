"""What is edited in running text, and what never is."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import unsnarl
from unsnarl import Message, normalize
from unsnarl.testing import Subject, batch_size_changes_nothing


@pytest.mark.parametrize(
    ("written", "standard"),
    [
        ("c u tmrw", "see you tomorrow"),
        ("im gonna restart it lol", "i'm going to restart it lol"),
        ("ill try, but its not working", "i'll try, but it's not working"),
        ("that was sooooo goood", "that was so good"),
        ("i dont think it is neccessary", "i don't think it is necessary"),
        ("the server keeps crashng when i log in", "the server keeps crashing when i log in"),
        ("Dont  do\tthat ppl!! 🙂", "Don't  do\tthat people!! 🙂"),
        ("WHY DONT U ANSWER", "WHY DON'T YOU ANSWER"),
        ("run `cat u pls` first pls", "run `cat u pls` first please"),
    ],
)
def test_noise_is_mended_in_the_writers_capitals_and_spacing(written, standard):
    assert normalize(written) == standard


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The committee's colour scheme was cancelled in Leicester.",
        "```\nu = r + tmrw\n```",
        "see https://example.org/u/tmrw?pls=1 and /home/u/dont.txt or C:\\u\\pls",
        "sudo apt install ppl",
        "ls -r u",
        "@ppl #tmrw :thx: u@example.org",
        "version 2 of 4 has 2 bugs",
        "i wrote it in c and r",
        "take plan B on the U turn",
        "that didn't cause the perf regression, and you should've kept goin'",
        "ya, my favourite IM client",
        "its name is wrong, he is ill, and the sum of x and y is the user id",
        "restart nginx on k8s with kubectl",
        "we could use proptest here, from conftest or the procfile",
        "ich hab das nich so gemeint, aber es ist da",
        "no se si te lo dije pero ya es muy tarde",
        "я не знаю что это",
    ],
)
def test_what_is_right_or_not_ours_is_left_alone(text):
    result = normalize(text)
    assert (result, result.edits) == (text, [])


def said(*texts, **fields):
    return [{"text": text, **fields} for text in texts]


def last(chat, **options):
    return list(normalize(chat, **options))[-1].normalized


def test_names_of_people_in_the_conversation_are_kept():
    text = "i think wat is right"
    assert last(said(text)) == "i think what is right"
    assert last(said("hello", author="Wat") + said(text)) == text


def test_a_word_that_the_workspace_uses_often_is_its_own():
    text = "we should restart the servr today"
    habit = said(*(f"deploy {n} went to servr" for n in range(5)))
    assert last(said(text)) == "we should restart the server today"
    assert last(habit + said(text), live=True) == text
    assert last(said("u ok?") * 20) == "you ok?"


def test_a_short_message_is_taken_for_the_language_of_its_channel():
    german = said("ich weiss nicht, wie das geht", channel="de") * 5
    assert last(german + said("u tmrw", channel="de")) == "u tmrw"
    assert last(german + said("i will see u there", channel="de")) == "i will see you there"
    assert last(german + said("u tmrw", channel="en")) == "you tomorrow"


def test_lang_picks_a_model_or_leaves_the_text_alone():
    text = "ich hab das nich gesehen"
    assert normalize(text, lang="de-AT") == "ich habe das nicht gesehen"
    assert normalize("c u tmrw", lang="fr") == "c u tmrw"
    with pytest.raises(unsnarl.UnsnarlError, match="code"):
        normalize(text, lang="German")


def test_the_users_words_overrule_the_model(tmp_path):
    file = tmp_path / "words.txt"
    file.write_text("# ours\r\nwfh\tworking from home\r\nu\r\n", "utf-16")
    text = "Wfh tmrw, thx u"
    assert normalize(text, dictionary=file, keep="thx") == "Working from home tomorrow, thx u"
    assert normalize("wfh, not `wfh`", dictionary={"WFH": "at home"}) == "at home, not `wfh`"


def test_lists_and_tables():
    assert normalize(["thx", "ok"]) == ["thanks", "ok"]
    table = pd.DataFrame({"text": ["thx", "ok"]})
    assert normalize(table)["normalized"].tolist() == normalize(table["text"]) == ["thanks", "ok"]


WORDS = ["u", "Dont", "PLS", "gr8", "some", "thing", "soooo", "İm", "i’m", "`", "@u", "ß", "🙂"]
PIECES = st.sampled_from([*WORDS, " ", " ", " ", "\n", ", ", "...", "\ud83d"]) | st.text(max_size=4)
TEXTS = st.lists(PIECES, max_size=20).map("".join)


@given(TEXTS, st.sampled_from(["en", "de"]))
def test_the_edits_turn_the_original_into_the_result(text, model):
    result, rebuilt, done = normalize(text, model=model), "", 0
    for edit in result.edits:
        assert done <= edit["start"] < edit["end"] <= len(text)
        assert edit["text"] != text[edit["start"] : edit["end"]]
        assert 0 < edit["score"] <= 1
        rebuilt, done = rebuilt + text[done : edit["start"]] + edit["text"], edit["end"]
    assert rebuilt + text[done:] == result


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4)), st.sampled_from(["en", "de"]))
def test_every_token_gets_one_form(tokens, model):
    (forms,) = unsnarl.normalize_tokens([tokens], model=model)
    assert len(forms) == len(tokens)


@pytest.mark.parametrize(
    "text",
    [
        "a" * 10_000,
        "ab" * 500_000,
        "word " * 200_000,
        "(" * 100_000,
        "a-" * 100_000,
        "ok да 好 " * 9999,
    ],
    ids=len,
)
def test_huge_and_odd_texts_pass_through(text):
    assert normalize(text).edits == []


def test_batch_size_does_not_show_past_the_look_ahead(sample):
    noisy = [Message(id=f"n{n}", text=f"c u l8r, its the {n} servr") for n in range(800)]
    subject = Subject("normalize", sample + noisy)
    assert any(result.edits for result in subject.results)
    batch_size_changes_nothing(subject)
