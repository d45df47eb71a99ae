"""Reddit, X, Mastodon, Bluesky and captions."""

import json

import pytest

from unsnarl.errors import InputError


def test_reddit_dumps_join_posts_and_comments(load, save, tmp_path):
    common = {"subreddit": "help", "author": "[deleted]"}
    comment = {"id": "c", "created_utc": "1709625700", "parent_id": "t3_p", "link_id": "t3_p"}
    post = {"id": "p", "created_utc": 1709625600, "title": "Q&amp;A", "selftext": "why?"}
    save("RC.jsonl", [common | comment | {"body": "&gt; why?\n\n&amp;lt;", "edited": True}])
    save("RS.jsonl", [common | post | {"num_comments": 4, "edited": 1709625650.0}])
    post, comment = load(tmp_path, strict=True)
    assert (post.text, post.root, post.meta["reply_count"]) == ("Q&A\n\nwhy?", "t3_p", 4)
    assert (comment.text, comment.reply_to, comment.person) == ("> why?\n\n&lt;", "t3_p", None)
    assert comment.url == "https://www.reddit.com/comments/p/_/c/"


def test_reddit_counts_replies_that_a_listing_leaves_out(load, save):
    def listing(*children):
        return {"kind": "Listing", "data": {"children": list(children)}}

    def comment(id, parent, replies=""):
        return {
            "kind": "t1",
            "data": {"id": id, "body": id, "parent_id": parent, "replies": replies},
        }

    more = {
        "kind": "more",
        "data": {"id": "m", "parent_id": "t1_a", "count": 2, "children": ["x", "y"]},
    }
    result = load(
        save("thread.json", listing(comment("a", "t3_p", listing(comment("b", "t1_a"), more))))
    )
    assert (result.of("id"), result[0].meta) == (["t1_a", "t1_b"], {"reply_count": 3})


def test_x_archive(load, save, tmp_path):
    def script(name, entries):
        save(
            f"data/{name}.js", f"window.YTD.{name.replace('-', '_')}.part0 = {json.dumps(entries)}"
        )

    links = {
        "urls": [{"url": "https://t.co/a", "expanded_url": "https://e.org"}],
        "media": [{"url": "https://t.co/b", "media_url_https": "https://e.org/b.jpg"}],
    }
    tweet = {"id_str": "1", "created_at": "Tue Mar 05 08:00:00 +0000 2024", "entities": links}
    direct = {"id": "2", "senderId": "9", "createdAt": "2024-03-05T09:00:00.000Z", "text": "psst"}
    script("account", [{"account": {"username": "ada", "accountId": "9"}}])
    script("tweets", [{"tweet": tweet | {"full_text": "see https://t.co/a https://t.co/b"}}])
    script("tweet-headers", [{"tweet": {"tweet_id": "1"}}])
    script(
        "direct-messages",
        [{"dmConversation": {"conversationId": "8-9", "messages": [{"messageCreate": direct}]}}],
    )
    (message,) = load(tmp_path, strict=True)
    assert (message.author, message.text, message.attachments) == (
        "ada",
        "see https://e.org",
        ("b.jpg",),
    )
    assert load(tmp_path, include_private=True)[1].text == "psst"


def status(id, content, **more):
    account = {"id": "7", "acct": "ada@e.org"}
    return {
        "id": str(id),
        "created_at": f"2024-03-05T10:00:0{id}Z",
        "account": account,
        "content": content,
    } | more


def test_mastodon_stream(load, save):
    mention = '<p><a href="https://f.org/@bo" class="u-url mention">@<span>bo</span></a> a<br>b</p>'
    first = status(1, mention, mentions=[{"username": "bo", "acct": "bo@f.org"}], spoiler_text="cw")
    events = [
        ("update", status(5, "", reblog=first)),
        ("status.update", status(2, "new", edited_at="2024-03-05T11:00:00Z")),
        *(
            ("update", each)
            for each in (status(2, "old"), status(3, "x"), status(4, "psst", visibility="direct"))
        ),
        ("delete", 3),
        ("notification", {}),
    ]
    result = load(
        save(
            "a.jsonl",
            [{"stream": ["user"], "event": e, "payload": json.dumps(p)} for e, p in events],
        )
    )
    assert result.of("text") == ["cw\n\n@bo@f.org a\nb", "new"]
    assert result.receipt.left_out == {"private": 1, "not a post": 1, "deleted": 1}


def test_mastodon_context_and_outbox(load, save):
    context = {"ancestors": [status(1, "a")], "descendants": [status(2, "b", in_reply_to_id="1")]}
    assert load(save("context.json", context)).of("reply_to") == [None, "1"]
    note = {
        "id": "n",
        "published": "2024-03-05T10:00:00Z",
        "attributedTo": "https://e.org/users/ada",
        "content": "<p>hi</p>",
    }
    public = note | {"to": ["https://www.w3.org/ns/activitystreams#Public"]}
    items = [{"actor": "a", "object": each} for each in (public, note, "https://f.org/boosted")]
    result = load(save("outbox.json", {"orderedItems": items}))
    assert (result.of("author"), result.receipt.left_out) == (
        ["ada"],
        {"private": 1, "not a post": 1},
    )


def test_bluesky_thread(load, save):
    def view(key, text, **record):
        author = {"did": "did:plc:a", "handle": "ada.example"}
        record |= {"text": text, "createdAt": f"2024-03-05T10:00:0{key}Z"}
        return {
            "post": {
                "uri": f"at://did:plc:a/app.bsky.feed.post/{key}",
                "author": author,
                "record": record,
            }
        }

    facet = {
        "index": {"byteStart": 5, "byteEnd": 16},
        "features": [{"uri": "https://e.org/long/path"}],
    }
    opening = view(1, "🎉 e.org/lo...!", facets=[facet])
    parent = {"uri": opening["post"]["uri"]}
    reply = view(2, "yes", reply={"parent": parent, "root": parent})
    first, second = load(
        save("a.json", {"thread": opening | {"replies": [reply, {"notFound": True}]}}), strict=True
    )
    assert (first.text, first.author) == ("🎉 https://e.org/long/path!", "ada.example")
    assert second.reply_to == second.root == first.id


def vtt(*cues):
    return "WEBVTT\n" + "".join(
        f"\n00:{at:02}.000 --> 00:{at + 1:02}.000\n{text}\n" for at, text in cues
    )


def test_cues_become_turns(load, save):
    cues = (0, "<v Ada>so</v>"), (1, "<v Ada>then &amp; now</v><v Bo>no</v>"), (30, "<v Bo>later")
    result = load(save("a.vtt", vtt(*cues)))
    assert [(m.author, m.text) for m in result] == [
        ("Ada", "so then & now"),
        ("Bo", "no"),
        ("Bo", "later"),
    ]
    film = load(save("b.vtt", vtt((0, "Note: wet paint"), (1, "Mind it."), (2, "Oops."))))
    assert (film.of("author"), film[0].text) == ([None] * 3, "Note: wet paint")


def test_rolling_captions_say_each_line_once(load, save):
    cues = (
        (0, "one<00:00.500><c> two</c>"),
        (1, "one two"),
        (2, "one two\nthree<00:02.500><c> four</c>"),
    )
    assert load(save("a.vtt", vtt(*cues))).of("text") == ["one two", "three four"]


def test_damaged_and_truncated_captions(load, save):
    srt = "1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:03 --> later\nb\n\n"
    srt += "3\n00:00:05,000 --> 00:00:06,000\nc\n"
    result = load(save("a.srt", srt))
    assert (result.of("text"), result.receipt.skipped) == (["a", "c"], {"not a cue": 1})
    with pytest.raises(InputError, match="truncated"):
        load(save("a.srt", srt + "\n4\n00:00:0"))
