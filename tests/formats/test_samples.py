"""Every sample export gives its count and its known fact."""

import csv

import pytest

# Samples whose stated count is not simply that of the rows yielded, with how it is made up.
COUNTED = {
    "discord/server.json": lambda r: len(r) + r.receipt.repeats,
    "irc/": lambda r: r.receipt.messages,
    "matrix/element_style.json": lambda r: r.receipt.messages + r.receipt.left_out["deleted"],
    "matrix/synapse_messages.json": lambda r: (
        r.receipt.messages + r.receipt.left_out["deleted"] + sum("edited" in m.meta for m in r)
    ),
    "captions/": lambda r: sum(message.meta["cues"] for message in r),
    "bluesky/": lambda r: len(r) + r.receipt.left_out["deleted"],
}


@pytest.fixture
def sample(data, load):
    return lambda name, **options: load(data / "formats" / name, **options)


def by_id(messages, ending):
    (found,) = [message for message in messages if message.id.endswith(ending)]
    return found


def test_every_sample_gives_its_count_and_format(data, sample):
    with (data / "formats" / "expected.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["records"].isdigit()]
    assert len(rows) >= 50
    for row in rows:
        path = row["path"]
        result = sample(path, include_system=True, include_private=True, strict=True)
        count = next((how for start, how in COUNTED.items() if path.startswith(start)), len)
        assert count(result) == int(row["records"]), path
        format = path[-3:] if path.startswith("captions") else path.split("/")[0]
        assert list(result.receipt.sources.values()) == [format], path
        assert len(set(result.of("id"))) == len(result), path


def test_slack_small(sample):
    result = sample("slack/small_2023.zip")
    assert (len(result), result.receipt.system, len(set(result.of("channel")))) == (4, 1, 3)
    example = by_id(result, ":1681413829.513479")
    assert example.text == "Example message"
    assert example.author


def test_slackdump(sample):
    result = sample("slack/slackdump_dir")
    parent = by_id(result, ":1736478630.905399")
    assert result.receipt.system == 2
    assert sum(message.root not in (None, message.id) for message in result) == 4
    assert result.of("root").count(parent.id) == 3


@pytest.mark.parametrize("name", ["traps", "traps_rezipped", "traps_backslash"])
def test_slack_traps(sample, name):
    result = sample(f"slack/{name}.zip", include_system=True)
    assert (result.of("channel").count("help"), result.of("channel").count("雑談")) == (11, 1)
    assert sum(message.root not in (None, message.id) for message in result) == 4
    assert (result[0].system, result[0].author_id) == (True, "U02")
    assert result.times[0] == "2024-03-04 23:46:40"
    assert result[1].text.startswith("@ada is `a < b && c` valid?")
    assert result[2].text == "> quoted line\n@here typed literally: &lt;"
    assert {"dee", "ci", "Bo Example"} < set(result.of("author"))
    assert {"build 12 failed", "text only in blocks @ada:tada:"} < set(result.of("text"))


def test_discord_json(sample):
    server = sample("discord/server.json")
    assert (len(server), server[0].author, server[1].author) == (4, "Deleted User", "alice")
    assert server[0].time.isoformat() == "2018-05-20T16:09:44.209000+00:00"
    group = sample("discord/group_reply.json")
    assert len(group) == 3
    assert by_id(group, "530805779645595660").reply_to == "1064990824305274930"


def test_discord_csv(sample):
    new, old = sample("discord/iso_dates.csv"), sample("discord/old_dates.csv")
    assert new[0].time.isoformat() == "2024-03-05T07:00:00.123000+00:00"
    assert (new[0].author, new[0].text.count("\n"), new[2].text) == ("ada", 1, "NA")
    assert old.of("text") == ["hello", "hello", "@ada hi"]
    assert old.times[-1] == "2020-05-17 12:05:00"
    assert "--timezone" in old.remarks


def test_telegram(sample):
    direct = sample("telegram/dm_entities.json")
    assert direct.receipt.system == 2
    assert (direct[0].author, direct[0].text) == ("Bob", "https://google.com 👀")
    assert None not in direct.times
    first = sample("telegram/whole_account.json")[0]
    assert (first.author, first.time.timestamp()) == ("Author 1", 1544006350)
    edits = sample("telegram/reply_edit.json")
    assert by_id(edits, ":5").reply_to == by_id(edits, ":4").id
    assert "edited" in by_id(edits, ":7").meta
    assert sample("telegram/invalid_as_exported.json").of("text") == ["a\x01b and C:\\x01", "🙂"]


def test_telegram_forum(sample):
    result = sample("telegram/forum_topics.json")
    topics = {message.id: message.meta["topic"] for message in result if message.root}
    assert topics == {"1001:4": "Bugs", "1001:5": "Ideas", "1001:6": "Bugs"}
    assert [(m.id, m.reply_to) for m in result if m.reply_to] == [("1001:6", "1001:4")]
    assert result.times[0] == "2024-03-05 08:04:00"


@pytest.mark.parametrize(
    ("name", "index", "author", "time", "text"),
    [
        ("ios_ar", 1, "Ada E", "2022-03-27 21:41:35", "Hello World"),
        ("ios_vi_time_first", 2, "Ada E", "2022-03-27 21:41:55", ""),
        ("ios_id_dotted_time", 2, "Ada E", "2022-03-27 21:41:55", ""),
        ("ios_buddhist_year", 2, "Ada E", "2022-03-27 21:41:55", ""),
        ("android_ru", 1, "Ada E", "2022-03-18 14:56:00", "Hello"),
        ("android_nl", 1, "Ada E", "2022-03-18 14:56:00", "Hello"),
        ("android_nl", 3, "Ada E", "2022-03-18 15:10:00", "Caption"),
        ("ios_en_12h", 3, "Mallory", "2018-01-29 12:24:12", "Hey! :)"),
        ("ios_en_12h", 35, "Carol", "2018-01-29 23:59:03", ""),
        ("ios_en_12h", 37, "Bob", "2018-01-30 00:02:03", "Alright, lets go 😌😄"),
        ("android_de_12h", 3, "Mallory", "2018-01-29 12:24:00", "Hey! :)"),
        ("android_dotted_ampm", 7, "🤓", "2021-12-20 12:10:00", "Lorem ipsum 🤓"),
        ("android_u202f_ambiguous", 2, "Bo", "2024-04-04 00:01:00", ""),
        ("android_u202f_ambiguous", 3, "Bo", "2024-04-04 12:01:00", "lunch?"),
    ],
)
def test_whatsapp_lines(sample, name, index, author, time, text):
    result = sample(f"whatsapp/{name}.txt", include_system=True)
    message = result[index]
    assert (message.author, result.times[index], message.text) == (author, time, text)
    assert not message.system


def test_whatsapp_notices(sample):
    french = sample("whatsapp/ios_fr.txt", include_system=True)
    assert (french[0].system, french[0].author) == (True, "Bo Example")
    assert french.times[0] == "2022-03-18 14:56:00"
    dotted = sample("whatsapp/android_dotted_ampm.txt")
    assert (dotted.receipt.system, dotted.times[-1]) == (2, "2021-12-30 22:01:00")
    assert dotted[-1].text.count("\n") == 1
    ambiguous = sample("whatsapp/android_u202f_ambiguous.txt")
    assert (ambiguous.receipt.system, ambiguous.times[0]) == (1, "2024-04-03 23:59:00")
    assert "day/month" in ambiguous.remarks


@pytest.mark.parametrize(
    ("name", "second"), [("irssi.log", 0), ("weechat.weechatlog", 3), ("znc", 3)]
)
def test_irc_clients_agree(sample, name, second):
    result = sample(f"irc/{name}")
    assert (result[0].author, result.times[0]) == ("bo|away", f"2027-01-04 18:44:0{second}")
    assert " ".join(result.of("author")) == "bo|away [cy] ada ada bo [cy] dee [cy] ada bo [cy] ada"
    assert [m.meta["kind"] for m in result if "kind" in m.meta] == ["action", "notice"]
    assert set(result.of("channel")) == {"help"}
    assert result[4].person == result[0].person
    assert result[7].text == "thanks it worked 🎉"
    assert result[9].text == "log says:\t[12:01:02] <kernel> *** firmware timeout"


def test_irc_ubuntu(sample):
    result = sample("irc/ubuntu_2005-06-27.txt")
    assert (result[0].author, result.times[0]) == ("cthulfuego", "2005-06-27 09:19:00")
    assert result.receipt.system == 51


def test_matrix(sample):
    page = sample("matrix/synapse_messages.json")
    assert (page[0].author_id, page[0].time.timestamp()) == ("@bo:example.org", 1799088355.463)
    assert page.of("text")[1:3] == ["how do i undo my last git commit", "git reset --soft HEAD~1"]
    assert sum(message.reply_to is not None for message in page) == 2
    assert sum(message.root not in (None, message.id) for message in page) == 2
    assert page[5].text.startswith("> quoting myself")
    element = sample("matrix/element_style.json")
    for field in ("id", "channel", "author", "text", "reply_to", "root"):
        assert element.of(field) == page.of(field)


def test_reddit(sample):
    thread = sample("reddit/thread_listing.json")
    assert thread.of("id") == ["t3_testpost", "t1_testc1", "t1_testc2"]
    assert thread.of("reply_to") == [None, "t3_testpost", "t1_testc1"]
    more = sample("reddit/morechildren.json")
    assert by_id(more, "t1_ghi").reply_to == "t1_def"
    assert by_id(more, "t1_jkl").meta["reply_count"] == 1
    dump = sample("reddit/pushshift_comments.ndjson")
    assert (dump[0].id, dump[0].time.timestamp()) == ("t1_gjacwx5", 1610668310)
    assert sum(parent in dump.of("id") for parent in dump.of("reply_to")) == 5
    assert sample("reddit/pushshift_comments.zst") == dump


def test_mattermost(sample):
    result = sample("mattermost/bulk_export.jsonl", include_system=True)
    assert (result[0].system, result[0].time.timestamp()) == (True, 1709625600)
    assert result.of("root") == [None, *[result[1].id] * 3]
    assert result.receipt.left_out == {"private": 1}


def test_zulip(sample):
    first, second = sample("zulip")
    assert (first.channel, first.root, first.author) == ("help", "reset a key", "Bo Example")
    assert first.text == "How do I reset my key? `a < b`"
    assert second.text == "@Bo Example under Settings :thumbs_up:"


def test_captions(sample):
    teams = sample("captions/teams_style.vtt")
    assert (teams[0].author, teams[0].meta["start"], teams[1].author) == ("Speaker A", 4.963, None)
    assert sample("captions/voice_classes.vtt").of("author") == ["Esme", "Mary"] * 2
    assert sample("captions/bom.vtt")[0].text == "Caption text #1"
    assert sample("captions/plain.srt")[0].time.timestamp() == 0.5
    assert sample("captions/gb2312.srt")[0].text.startswith("宇宙守护神")
    assert sample("captions/zoom_style.vtt").of("author") == ["Ada Example", "Bo (he/him)"]


def test_mastodon(sample):
    update = sample("mastodon/stream_update.json")
    assert update.of("author") == ["testperson@example.com"]
    assert (update.times, update[0].reply_to) == (["2022-08-30 21:38:22"], "108913981098896721")
    (edited,) = sample("mastodon/status_edited.json")
    assert (edited.author, "edited" in edited.meta, "<" in edited.text) == ("person", True, False)


def test_bluesky(data, sample, load, save):
    assert sample("bluesky/jetstream_v1.jsonl").receipt.left_out == {"not a post": 3, "deleted": 1}
    events = (data / "formats/bluesky/jetstream_v1.jsonl").read_bytes().splitlines(keepends=True)
    (post,) = load(save("before_the_delete", b"".join(events[:-1])))
    assert post.reply_to.endswith("/3mmojbrjwbs26")


def test_twitter(sample):
    result = sample("twitter/tweets.js")
    assert (result[0].text, result.times[0]) == ("release day", "2024-03-05 08:00:00")
    assert result[1].text == "@bo_example Q&A is at 5"
    assert result[1].reply_to == "1764900000000000002"
    assert result[2].meta == {"forwarded": True}
