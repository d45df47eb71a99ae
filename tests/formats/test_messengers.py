"""Discord, Telegram and Matrix."""

import json

import pytest

from unsnarl.errors import InputError


def discord_row(id, content, **more):
    author = {"id": "7", "name": "ada", "discriminator": "0000"}
    time = f"2024-03-05T10:00:{id:02}+00:00"
    return {
        "id": str(id),
        "type": "Default",
        "timestamp": time,
        "content": content,
        "author": author,
    } | more


def discord_file(rows, **channel):
    return {
        "guild": {"id": "90"},
        "channel": {"id": "80", "name": "help"} | channel,
        "messages": rows,
    }


def test_discord_threads_fold_into_their_channel(load, save, tmp_path):
    def created(id, thread):
        return discord_row(
            id, "Started a thread.", type="ThreadCreated", reference={"channelId": thread}
        )

    stand_in = discord_row(5, "", type="21", reference={"messageId": "1", "channelId": "80"})
    thread = {
        "id": "1",
        "type": "GuildPublicThread",
        "name": "wifi",
        "category": "help",
        "categoryId": "80",
    }
    save("a.json", discord_file([stand_in, discord_row(6, "answer")], **thread))
    save(
        "b.json",
        discord_file(
            [discord_row(1, "q1"), discord_row(2, "q2"), created(3, "1"), created(4, "2")]
        ),
    )
    result = load(tmp_path)
    assert [(m.channel, m.text, m.root) for m in result] == [
        ("help", "q1", "1"),
        ("help", "q2", "2"),
        ("help", "answer", "1"),
    ]
    assert (result[1].meta["reply_count"], result[2].meta["topic"]) == (1, "wifi")
    assert result[2].url == "https://discord.com/channels/90/1/6"
    assert "not exported (use --include-threads all there): 1" in result.remarks


def test_discord_references_mentions_and_relays(load, save):
    bo = {"id": "8", "name": "bo", "nickname": "Bo B"}
    relay = {"id": "9", "discriminator": "0000", "isBot": True}
    rows = [
        discord_row(1, "@bo hi", mentions=[bo], reference={"messageId": "50", "channelId": "81"}),
        discord_row(2, "<@!8>", mentions=[bo], type="Reply", reference={"messageId": "1"}),
        discord_row(3, "", reference={"messageId": "1"}, forwardedMessage={"content": "news"}),
        discord_row(
            4, "", author=relay | {"name": "cy"}, embeds=[{"title": "a", "description": "b"}]
        ),
        discord_row(5, "x", author=relay | {"name": "dee"}),
        discord_row(6, "boosted", type="99"),
    ]
    result = load(save("a.json", discord_file(rows)))
    assert result.of("text") == ["@Bo B hi", "@Bo B", "news", "a\nb", "x"]
    assert result.of("reply_to") == [None, "1", None, None, None]
    assert result[3].person != result[4].person


def test_discord_says_why_all_is_empty_and_keeps_namesakes_apart(load, save):
    silent = save("a.json", discord_file([discord_row(1, "")]))
    result = load(silent, save("b.json", discord_file([discord_row(2, "hi")], id="81")))
    assert result.of("channel") == ["help", "help (81)"]
    assert "Message Content intent" in result.remarks


def test_discord_csv_names_its_channel_in_the_file_name(load, save):
    table = "Author;Date;Content;Attachments;\nada#0001;17-May-20 02:21 AM;hi;https://e.org/a.png?ex=1;\n"
    (message,) = load(save("Guild - Text - help [80] [part 2].csv", table))
    assert (message.channel, message.author, message.attachments) == ("help", "ada", ("a.png",))


def telegram_chat(id, name, *rows):
    base = {"type": "message", "date": "2024-03-05T10:00:00", "from": "Ada", "from_id": 1}
    messages = [base | {"id": number} | row for number, row in enumerate(rows, 1)]
    return {"name": name, "type": "private_supergroup", "id": id, "messages": messages}


@pytest.mark.parametrize("sort_keys", [False, True])
def test_telegram_account(load, save, sort_keys):
    mention = [{"type": "mention_name", "text": "Ada", "user_id": 1}, " look"]
    chats = [
        telegram_chat(5, "Bo", {"text": "a"}),
        telegram_chat(6, "Bo", {"text": mention, "reply_to_message_id": 9}),
    ]
    left = telegram_chat(
        7, "Old", {"text": "", "file": "files/a.pdf", "edited": "1970-01-01T01:00:00"}
    )
    account = {"about": "", "chats": {"list": chats}, "left_chats": {"list": [left]}}
    result = load(save("result.json", json.dumps(account, sort_keys=sort_keys)), timezone="+01:00")
    assert [(m.id, m.channel, m.text) for m in result] == [
        ("5:1", "Bo", "a"),
        ("6:1", "Bo (6)", "@Ada look"),
        ("7:1", "Old", ""),
    ]
    assert (result[1].reply_to, result[1].url) == ("6:9", "https://t.me/c/6/1")
    assert (result[2].attachments, result[2].meta, result[2].author_id) == (("a.pdf",), {}, "user1")
    assert set(result.times) == {"2024-03-05 09:00:00"}


def test_telegram_larger_than_any_buffer(load, save):
    rows = [{"text": f"é{number}, \x01 C:\\x01"} for number in range(4000)]
    whole = json.dumps(telegram_chat(5, "Bo", *rows)).replace("\\u0001", "\\x01")
    assert load(save("result.json", whole)).of("text") == [row["text"] for row in rows]
    for cut in (len(whole) // 2, -2, -1):
        with pytest.raises(InputError, match="truncated"):
            load(save("result.json", whole[:cut]))


def test_telegram_chat_with_no_messages(load, save):
    assert "no messages" in load(save("result.json", telegram_chat(5, "Bo"))).remarks


def event(id, content, type="m.room.message", sender="@ada:e.org", **more):
    fields = {"event_id": f"${id}", "origin_server_ts": 1709625600000 + id, "room_id": "!r"}
    return fields | {"type": type, "sender": sender, "content": content} | more


def edit(id, target, text, **more):
    relation = {"rel_type": "m.replace", "event_id": target}
    return event(
        id, {"body": f"* {text}", "m.new_content": {"body": text}, "m.relates_to": relation}, **more
    )


def test_matrix_pages_that_go_backwards(load, save, tmp_path):
    def reaction(id):
        return event(
            id,
            {"m.relates_to": {"rel_type": "m.annotation", "event_id": "$3", "key": "👍"}},
            "m.reaction",
        )

    newest = [
        event(12, {}, "m.room.redaction", redacts="$4"),
        event(11, {}, "m.room.redaction", redacts="$10"),
        *(reaction(10), reaction(9)),
        edit(8, "$3", "forged", sender="@bo:e.org"),
        edit(7, "$3", "second edit"),
        edit(6, "$3", "first edit"),
        edit(5, "$404", "lost"),
    ]
    oldest = [
        reaction(9),
        *(event(4, {"body": "regret"}), event(3, {"body": "typo"})),
        event(1, {"name": "Help"}, "m.room.name", state_key=""),
    ]
    state = [event(0, {"displayname": "Ada L"}, "m.room.member", state_key="@ada:e.org")]
    save("page1.json", {"chunk": newest, "start": "b"})
    save("page2.json", {"chunk": oldest, "start": "a", "state": state})
    (message,) = result = load(tmp_path, channels=("help",))
    assert (message.channel, message.author, message.text) == ("Help", "Ada L", "second edit")
    assert (message.reactions, sum(result.receipt.left_out.values())) == ({"👍": 1}, 2)


def test_matrix_kinds_of_content(load, save):
    pill = '<a href="https://matrix.to/#/@bo:e.org">Bo</a>: hi'
    events = [
        event(1, {"body": "Bo: hi @ada:e.org", "formatted_body": pill}),
        event(2, {"msgtype": "m.image", "body": "a.png"}),
        event(3, {"msgtype": "m.image", "body": "look", "filename": "b.png"}),
        event(4, {"ciphertext": "x"}, "m.room.encrypted"),
        event(5, {"m.poll": {"question": {"m.text": [{"body": "lunch?"}]}}}, "m.poll.start"),
        event(6, {"call_id": "1"}, "m.call.invite"),
    ]
    result = load(save("events.jsonl", events))
    assert result.of("text") == ["@Bo: hi @ada", "", "look", "", "lunch?"]
    assert result.of("attachments")[1:3] == [("a.png",), ("b.png",)]
    assert "Encrypted" in result.remarks
