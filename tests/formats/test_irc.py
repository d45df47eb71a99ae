from itertools import pairwise

import pytest

# Speech, an action and an event at 22:05 on 5 March 2024, as each program writes them.
LAYOUTS = {
    "irssi": "--- Log opened Tue Mar 05 22:00:00 2024\n22:05 <@ada> hi\n22:05  * bo waves\n"
    "22:05 -!- cy [u@h] has quit [bye]\n",
    "weechat": "2024-03-05 22:05:00\t+ada\thi\n2024-03-05 22:05:00\t *\tbo waves\n"
    "2024-03-05 22:05:00\t<--\tcy (u@h) has quit\n",
    "hexchat": "**** BEGIN LOGGING AT Tue Mar  5 22:00:00 2024\n\nMar 05 22:05:00 <ada>\thi\n"
    "Mar 05 22:05:00 *\tbo waves\nMar 05 22:05:00 *\tcy (u@h) has joined\n",
    "mirc": "Session Start: Tue Mar 05 22:00:00 2024\nSession Ident: #help\n[22:05] <ada> hi\n"
    "\x0306[22:05] * bo waves\n[22:05] * Joins: cy (u@h)\n",
    "limnoria": "2024-03-05T22:05:00  <ada> hi\n2024-03-05T22:05:00  * bo waves\n"
    "2024-03-05T22:05:00  *** cy <u@h> has joined #help\n",
    "eggdrop": "[00:00] --- Tue Mar  5 2024\n[22:05] <ada> hi\n[22:05] Action: bo waves\n"
    "[22:05] cy (u@h) joined #help.\n",
    "textual": "[2024-03-05T14:05:00-0800] <ada> hi\n[2024-03-05T14:05:00-0800] * bo waves\n"
    "[2024-03-05T14:05:00-0800] cy (u@h) left IRC\n",
    "lounge": "[2024-03-05T22:05:00.000Z] <ada> hi\n[2024-03-05T22:05:00.000Z] * bo waves\n"
    "[2024-03-05T22:05:00.000Z] *** cy (u@h) joined\n",
    "irccloud": "[2024-03-05 22:05:00] <ada> hi\n[2024-03-05 22:05:00] — bo waves\n"
    "[2024-03-05 22:05:00] → cy joined (u@h)\n",
    "konversation": "[Tuesday, March 5, 2024] [10:05:00 PM] <ada>\thi\n"
    "[Tuesday, March 5, 2024] [10:05:00 PM] \t * bo waves\n"
    "[Tuesday, March 5, 2024] [10:05:00 PM] Join\t cy (u@h) has joined this channel.\n",
    "pidgin": "Conversation with #help at Tue 05 Mar 2024 10:00:00 PM UTC on me@irc (irc)\n"
    "(10:05:00 PM) ada: hi\n(10:05:00 PM) ***bo waves\n(10:05:00 PM) cy left the room.\n",
    "ii": "1709676300 <ada> hi\n1709676300 * bo waves\n1709676300 -!- cy(u@h) has joined #help\n",
    "prefixed": "help 2024-03-05 [22:05] <ada>\t hi  \nhelp 2024-03-05 [22:05] *bo waves\n"
    "help 2024-03-05 === cy [u@h]  has joined #help\n",
}


def gaps(messages):
    return [(after.time - before.time).total_seconds() / 60 for before, after in pairwise(messages)]


@pytest.mark.parametrize("client", LAYOUTS)
def test_layouts(load, save, client):
    result = load(save("#help.log", LAYOUTS[client]), include_system=True, strict=True)
    assert [(m.author, m.text) for m in result[:2]] == [("ada", "hi"), ("bo", "waves")]
    assert result.of("system") == [False, False, True]
    assert (set(result.times), set(result.of("channel"))) == ({"2024-03-05 22:05:00"}, {"help"})


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ("23:59 00:01 13:00 00:30", [2, 779, 690]),
        ("11:59 12:59 01:00 02:00", [60, 1, 60]),
        ("10:30 11:59 00:00", [89, 1]),
        ("10:05 10:04 10:06", [-1, 2]),
        ("00:01 23:59 00:02", [-2, 3]),
        ("18:00 09:00", [900]),
    ],
)
def test_gaps_across_midnight_and_twelve_hour_clocks(load, save, stamps, expected):
    result = load(save("chat.log", "".join(f"[{stamp}] <a> x\n" for stamp in stamps.split())))
    assert gaps(result) == expected
    assert "has no date" in result.remarks


@pytest.mark.parametrize(
    "path",
    [
        "net/#help/2024-03-05.log",
        "#help_20240305.log",
        "2024/03/05/#help.txt",
        "help/2024-03-05.log",
    ],
)
def test_date_and_channel_from_the_path(load, save, path):
    result = load(save(path, "[09:00] <a> x\n"))
    assert (result.times, result.of("channel")) == (["2024-03-05 09:00:00"], ["help"])


def test_day_marks_and_a_new_year(load, save):
    irssi = "--- Log opened Sun Mar 03 09:00:00 2024\n09:00 <a> x\n"
    irssi += "--- Day changed Tue Mar 05 2024\n10:00 <a> x\n"
    assert gaps(load(save("a.log", irssi))) == [49 * 60]
    assert gaps(load(save("2023-12-31.log", "Dec 31 23:59:00 <a> x\nJan 01 00:01:00 <a> x\n"))) == [
        2
    ]


def test_one_row_a_line_whatever_is_in_it(load, save):
    log = (
        b"=== ada has joined #help\n[09:00] <ada> a\x1db\xe2\x80\xa8c\x0cd\n"
        b"[09:00] <b[] > caf\xe9\n[09:00] <ada>\n[09:00] <ada>\n"
    )
    result = load(save("2024-03-05.txt", log), include_system=True)
    assert result.of("text")[1:] == ["ab\u2028c\x0cd", "caf\ufffd", "", ""]
    assert (result[2].author, len(set(result.of("id"))), len(set(result.times))) == ("b[]", 5, 1)
    assert "(see --encoding): 1" in result.remarks


def test_people_are_followed_across_renames_and_days(load, save, tmp_path):
    save("#help/2024-03-05.log", "[09:00] <Bo> a\n[09:01] *** Bo is now known as bo|away\n")
    save(
        "#help/2024-03-06.log", "[09:00] <bo|away> b\n[09:00] <ubottu> c\n[09:00] <talbot> <x> d\n"
    )
    result = load(tmp_path)
    assert result.of("author_id") == ["Bo", "Bo", "ubottu", "talbot"]
    assert result.of("bot") == [False, False, True, False]


def test_overlapping_logs_give_each_line_once(load, save):
    lines = ["[09:00] <a> x\n", "[09:01] <a> ok\n", "[09:01] <a> ok\n", "[09:02] <a> y\n"]
    early, late = (
        save("1/#c-2024-03-05.log", "".join(lines[:3])),
        save("2/#c-2024-03-05.log", "".join(lines[1:])),
    )
    assert load(early, late).of("text") == ["x", "ok", "ok", "y"]


def test_a_line_with_no_stamp(load, save):
    irc = load(save("a.log", "[09:00] <a> x\n#@!\n[09:01] <b> y\n"))
    assert (irc.of("text"), irc.receipt.skipped) == (["x", "y"], {"not a line of the log": 1})
    pasted = "see:\n\n2019-12-27T19:42:24.322Z INFO retrying\n[ADB] done"
    gitter = load(
        save(
            "b.txt",
            f"[2024-03-05 09:00:00] <a> {pasted}\n" + "[2024-03-05 09:01:00] <b> y\n" * 2,
        )
    )
    assert gitter.of("text") == [pasted, "y", "y"]


def test_chat_copied_from_elsewhere(load, save):
    result = load(save("pasted", "[09:00] Ada Lovelace: note: one\ntwo\n[09:01] bo: ok\n"))
    assert (result.of("author"), result[0].text) == (["Ada Lovelace", "bo"], "note: one\ntwo")


def test_a_log_with_no_stamps_at_all(load, save):
    result = load(save("quotes", "<ada> hi\n* bo waves\n<@bo> hello\n"))
    assert (result.of("author"), result.times) == (["ada", "bo", "bo"], [None] * 3)
