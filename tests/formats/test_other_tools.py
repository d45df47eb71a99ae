"""Files that other tools and older versions write, beside the usual layouts."""

import pytest


@pytest.mark.parametrize("null", ["NULL", "NaN", "<NA>", "\\N"])
def test_a_databases_null_is_absent_except_in_text(load, save, null):
    table = f"id,time,author,text,reply_to\n1,{null},ada,{null},{null}\n2,2024-03-14,bo,yes,1\n"
    messages = load(save("dump.csv", table), strict=True)
    assert messages.of("text") == [null, "yes"]
    assert messages.of("reply_to") == [None, "1"]
    assert messages.times == [None, "2024-03-14 00:00:00"]


def test_null_means_absent_inside_a_platforms_record(load, save):
    row = {"type": "message", "ts": "1710444600.000100", "user": "U1", "text": "hi"}
    nulls = {"files": [None], "reactions": [{"name": "eyes", "count": 1, "users": None}]}
    (message,) = load(save("general/2024-03-14.json", [row | nulls]), strict=True)
    assert (message.text, message.attachments, message.reactions) == ("hi", (), {"eyes": 1})


def test_our_own_lines_are_not_mistaken_for_the_platform_they_came_from(load, save):
    line = {"id": "a", "author": "ada", "text": "&lt;b&gt;", "ts": "1.0", "type": "message"}
    (message,) = load(save("chat.jsonl", [line | {"user": "U1"}]))
    assert (message.id, message.author, message.text) == ("a", "ada", "&lt;b&gt;")


def test_another_key_does_not_stand_in_for_a_missing_author(load, save):
    rows = [{"author": "ada", "text": "a", "name": "x.png"}, {"text": "b", "name": "y.png"}]
    assert load(save("chat.jsonl", rows)).of("author") == ["ada", None]


def test_a_reddit_table_finds_parents_whose_ids_have_a_prefix(load, save):
    table = "id,parent_id,body\nabc,t3_post,first\ndef,t1_abc,second\n"
    assert load(save("comments.csv", table)).of("reply_to") == ["post", "abc"]


def test_timed_rows_without_ids_keep_their_ids_in_a_later_export(load, save):
    rows = [{"time": f"2024-03-14T07:0{n}:00Z", "author": "ada", "text": "hi"} for n in range(3)]
    assert load(save("all.jsonl", rows)).of("id")[1:] == load(save("new.jsonl", rows[1:])).of("id")


def test_a_whole_but_damaged_last_line_is_skipped_not_called_truncated(load, save):
    messages = load(save("chat.jsonl", '{"text": "a"}\n{"text": oops}\n'))
    assert (messages.of("text"), sum(messages.receipt.skipped.values())) == (["a"], 1)


@pytest.mark.parametrize(
    "line",
    [
        "[2024-03-14 19:30:00] #help <ada> hi",
        "[2024-03-14 19:30:00] <ada!a@example.org> hi",
        "19:30 - ada: hi",
    ],
)
def test_what_log_bots_put_around_the_nick_is_no_part_of_it(load, save, line):
    (message,) = load(save("#help.log", line + "\n"))
    assert (message.channel, message.author, message.text) == ("help", "ada", "hi")


@pytest.mark.parametrize(
    "stamp",
    [
        "Mar 14, 2024, 7:30 PM - ",
        "14/03/2024 7:30 da noite - ",
        "14.03.2024, 7:30 вечера - ",
        "[2024-03-14, 19 h 30 min 00 s] ",
    ],
)
def test_whatsapp_times_in_words(load, save, stamp):
    messages = load(save("chat.txt", f"{stamp}Ada: hi\n{stamp}Bo: hello\n"))
    assert messages.of("author") == ["Ada", "Bo"]
    assert messages.times == ["2024-03-14 19:30:00"] * 2


def test_whatsapp_notices_with_a_colon_and_names_with_a_quote(load, save):
    lines = ["Ada changed the subject to Trip: day 2", 'Bo 6": <my credit card>']
    chat = save("chat.txt", "".join(f"14/03/2024, 19:30 - {line}\n" for line in lines))
    assert [(m.author, m.text) for m in load(chat)] == [('Bo 6"', "<my credit card>")]
