from hypothesis import given
from hypothesis import strategies as st

from unsnarl.insights import conversations, select


def ids(results):
    return [result.id for result in results]


def test_interleaved_messages_are_gathered_in_order_of_first_message(chat):
    first = chat.say("ada", "How do I mount an NTFS drive?")
    other = chat.say("bo", "The printer driver crashes")
    chat.say("cy", "ada: install ntfs-3g", to=first)
    chat.say("ada", "which printer?", to=other)
    drive, printer = conversations(chat)
    assert (drive.id, ids(drive.messages), drive.people) == ("0", ["0", "2"], ["ada", "cy"])
    assert (drive.start, drive.end, drive.positions) == (chat[0].time, chat[2].time, [0, 2])
    assert printer.messages == [chat[1], chat[3]]


def test_a_reply_a_year_later_stays_in_its_conversation(chat):
    first = chat.say("ada", "Is the backup encrypted?")
    chat.chatter(500)
    late = chat.say("bo", "It is now.", to=first, minutes=60 * 24 * 365)
    assert next(conversations(chat)).messages == [first, late]


def test_one_topic_label_in_two_channels_is_two_conversations(chat):
    chat.say("ada", "morning", channel="a", root="release plan")
    chat.say("bo", "evening", channel="b", root="release plan")
    found = [(each.channel, each.title) for each in conversations(chat)]
    assert found == [("a", "release plan"), ("b", "release plan")]


def test_messages_need_only_text(chat):
    chat.say(None, "half an emoji \ud83d", channel=None, time=None, root="\ud83d1")
    (only,) = conversations(chat)
    assert (only.people, only.start, only.messages) == ([], None, list(chat))
    assert list(conversations([])) == []


def test_select_keeps_whole_conversations_that_touch_the_period(chat):
    before = chat.say("ada", "asked before the period")
    chat.say("bo", "over before the period")
    answer = chat.say("cy", "answered in it", to=before)
    inside = chat.say("di", "asked in it")
    at_until = chat.say("ed", "begun at its end")
    chat.say("fay", "answered after it", to=inside)
    chat.say("gus", "no time", time=None)
    assert ids(select(chat, answer.time, at_until.time)) == ["0", "2", "3", "5"]
    assert ids(select(chat, at_until.time, None)) == ["3", "4", "5"]
    assert list(select(chat, None, None)) == chat


def test_select_changes_no_output(chat):
    chat.say("ada", "Is the backup encrypted?")
    later = chat.say("bo", "good morning", minutes=5000)
    assert [each.to_dict() for each in select(chat, None, later.time)] == [chat[0].to_dict()]


@given(
    rows=st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.sampled_from("xyz"), st.text()))
)
def test_conversations_partition_their_input(new_chat, rows):
    chat = new_chat()
    for channel, topic, text in rows:
        chat.say("ada", text, channel=channel, root=topic)
    found = list(conversations(chat))
    assert len(found) == len({row[:2] for row in rows})
    placed = [pair for each in found for pair in zip(each.positions, each.messages, strict=True)]
    assert [result for _, result in sorted(placed)] == chat
