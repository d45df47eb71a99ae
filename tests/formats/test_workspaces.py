"""Slack, Mattermost and Zulip, whose exports hold private channels beside public ones."""

import pytest

from unsnarl.errors import InputError


def said(second, text, **more):
    return {
        "type": "message",
        "user": "U1",
        "ts": f"{1709625600 + second}.000100",
        "text": text,
    } | more


@pytest.fixture
def slack(save, tmp_path):
    save("users.json", [{"id": "U1", "name": "ada"}, {"id": "U2", "name": "ci", "is_bot": True}])
    save("channels.json", [{"id": "C1", "name": "help"}, {"id": "C2", "name": "quiet"}])

    def export(*rows):
        save("help/2024-03-05.json", list(rows))
        return tmp_path

    return export


def test_slack_threads_links_and_bots(load, slack):
    opening = said(0, "why?", reply_count=3, reactions=[{"name": "eyes", "count": 2}])
    question, reply = load(slack(opening, said(1, "because", user="U2", thread_ts=opening["ts"])))
    assert question.id == question.root == reply.root == "C1:1709625600.000100"
    assert (question.meta, question.reactions) == ({"reply_count": 3}, {"eyes": 2})
    assert (reply.reply_to, reply.bot, question.bot) == (None, True, False)
    assert question.url == "https://slack.com/archives/C1/p1709625600000100"
    assert reply.url.endswith("?thread_ts=1709625600.000100&cid=C1")


def test_slack_edits_and_deletions(load, slack):
    one, two, three = (
        said(1, "one"),
        said(2, "two"),
        said(3, "three", thread_ts="0000000000.000000"),
    )
    result = load(
        slack(
            said(9, "three, last", subtype="message_changed", original_ts=three["ts"]),
            *(one, two, three),
            said(5, "", subtype="message_changed", message=one | {"text": "one, edited"}),
            said(6, "", subtype="message_deleted", deleted_ts=two["ts"]),
            said(7, "three, earlier", subtype="message_changed", original_ts=three["ts"]),
        )
    )
    assert (result.of("text"), result.receipt.left_out) == (
        ["one, edited", "three, last"],
        {"deleted": 1},
    )
    assert result.of("root") == [None, None]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<@U1|old> <@U9> <#C2|> <!subteam^S1|@ops> <!channel>", "@ada @U9 #quiet @ops @channel"),
        ("<http://setup.py|setup.py> <mailto:a@b.org|a@b.org>", "setup.py a@b.org"),
        ("<!date^1^{date}|5 March> &amp;gt;", "5 March &gt;"),
        ("<https://files.slack.com/a.png?t=xoxe-12-ab>", "https://files.slack.com/a.png"),
        ("<https://files.slack.com/a?t=xoxe-12-ab&amp;x=1>", "https://files.slack.com/a?x=1"),
    ],
)
def test_slack_markup(load, slack, source, text):
    assert load(slack(said(0, source))).of("text") == [text]


def test_slack_private_channels(load, slack, save):
    save("groups.json", [{"id": "G1", "name": "secret"}])
    save("dms.json", [{"id": "D1", "members": ["U1", "U2"]}])
    for folder in ("secret", "D1", "mpdm-ada--ci-1"):
        save(f"{folder}/2024-03-05.json", [said(1, "psst")])
    export = slack(said(0, "hello"))
    assert (load(export).of("text"), load(export).receipt.left_out) == (["hello"], {"private": 3})
    assert load(export / "secret") == []
    assert {"secret", "ada, ci"} < set(load(export, include_private=True).of("channel"))
    with pytest.raises(InputError, match=r"It has: help, quiet\. .*--include-private"):
        load(export, channels=("secret",))


def test_slack_damage(load, slack, save):
    export = slack(said(0, "ok"), {"type": "message"}, said(2, ["not text"]), None)
    assert (load(export).of("text"), sum(load(export).receipt.skipped.values())) == (["ok"], 3)
    for content in ("", '[{"ts": "1.0", "te'):
        save("help/2024-03-06.json", content)
        with pytest.raises(InputError, match=r"2024-03-06\.json is truncated"):
            load(export)


def test_slack_without_messages_or_without_an_export(load, slack, save, tmp_path):
    assert "no messages" in load(tmp_path).remarks
    page = save("saved/api/dev.json", {"ok": True, "messages": [said(1, "b"), said(0, "a")]})
    assert (load(page).of("text"), load(page)[0].channel) == (["a", "b"], "dev")


def test_slack_cards_and_nested_threads(load, slack):
    card = {"attachments": [{"title": "Build 12", "fields": [{"title": "State", "value": "red"}]}]}
    opening = said(0, "see this", **card)
    reply = said(1, "Failed", bot_id="B1", thread_ts=opening["ts"], **card)
    result = load(slack(opening | {"slackdump_thread_replies": [reply]}))
    assert result.of("text") == ["see this", "Failed\nBuild 12\nState: red"]


def test_mattermost(load, save):
    def post(channel, message, **more):
        fields = {"team": "t", "channel": channel, "user": "ada", "create_at": 1709625600000}
        return {"type": "post", "post": fields | {"message": message} | more}

    reply = {"user": "bo", "message": "yes", "create_at": 1709625601000}
    lines = [
        {"type": "version", "version": 1},
        {"type": "channel", "channel": {"team": "t", "name": "secret", "type": "P"}},
        post("secret", "psst", replies=[reply]),
        post("help", "ok?", replies=[{"user": "bo"}, reply], reactions=[{"emoji_name": "+1"}] * 2),
        post("help", "bo joined the team."),
        post("help", "x", type="system_header_change"),
    ]
    result = load(save("export.jsonl", lines))
    assert result.of("text") == ["ok?", "bo joined the team.", "yes"]
    assert (result[0].reactions, result[2].root) == ({"+1": 2}, result[0].id)
    receipt = result.receipt
    assert (receipt.left_out, receipt.system, receipt.skipped) == (
        {"private": 2},
        1,
        {"malformed": 1},
    )


def test_zulip_server_export(load, save, tmp_path):
    rows = [
        {
            "id": n,
            "sender": 1,
            "recipient": n,
            "subject": "keys",
            "content": "@_**Bo|2** hi",
            "date_sent": 1.7e9,
        }
        for n in (1, 2, 3)
    ]
    messages = save("messages-000001.json", {"zerver_message": rows, "zerver_usermessage": []})
    with pytest.raises(InputError, match=r"realm\.json"):
        load(messages)
    realm = {
        "zerver_reaction": [{"message": 1, "emoji_name": "tada"}],
        "zerver_recipient": [
            {"id": n, "type": type, "type_id": id}
            for n, type, id in ((1, 2, 7), (2, 2, 8), (3, 1, 7))
        ],
        "zerver_stream": [
            {"id": 7, "name": "help"},
            {"id": 8, "name": "staff", "invite_only": True},
        ],
        "zerver_userprofile": [{"id": 1, "full_name": "Ada"}],
    }
    save("realm.json", realm)
    (message,) = result = load(tmp_path)
    assert (message.channel, message.root, message.author, message.text) == (
        "help",
        "keys",
        "Ada",
        "@Bo hi",
    )
    assert (message.reactions, result.receipt.left_out) == ({"tada": 1}, {"private": 2})


def test_zulip_archive(load, save, tmp_path):
    html = (
        '<blockquote>\n<p>why<br>\nnot</p>\n</blockquote>\n<p>see <a href="https://e.org/">this</a></p>\n'
        '<div class="codehilite"><pre><code><span>if</span> a:\n    b\n</code></pre></div>'
    )
    save("stream_index.json", {"streams": {"new members": {"id": 5}}})
    row = {"id": 1, "sender_full_name": "Ada", "timestamp": 1709625600, "content": html}
    save("5-new-members/v1.2E2.20caf.C3.A9.json", [row])
    (message,) = load(tmp_path)
    assert (message.channel, message.root) == ("new members", "v1.2 café")
    assert message.text == "> why\n> not\n\nsee this (https://e.org/)\n\n```\nif a:\n    b\n```"
