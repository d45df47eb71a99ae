"""No planted identity survives in any output, links still hold, and ordinary text is left alone."""

import json
import re
import subprocess
import sys
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unsnarl.errors import InputError
from unsnarl.formats import read
from unsnarl.output import write
from unsnarl.pseudonyms import Census, pseudonymize
from unsnarl.types import Analyzed, Link, Message, Receipt

PSEUDONYM = re.compile(r"[A-Z][a-z]+[A-Z][a-z]+\d{3,}")
OUTPUTS = ["a.jsonl", "a.csv", "a.tsv", "a.parquet", "a.convokit", "a.md", "a.html"]
PLANTED = [
    *["zenobia", "quillfeather", "zquill", "U0ZQ77XK", "thaddeus", "oakhollow", "7700", "900123"],
    *["lurkwell", "marisol", "vexley", "k3ybmv5q", "planted-host", "010-4477", "ignatius"],
    *["Zen%C3%B6bia", "ottoline", "brackwater", "918273645"],
]
POST = "at://did:plc:k3ybmv5q/app.bsky.feed.post/"
EXPORT = [
    {"author": "Zenobia Quillfeather", "author_id": "U0ZQ77XK", "text": "Thaddeus, seen this?"},
    {"author": "thaddeus_o", "text": "ZENOBIA: quillfeather's patch? ask @lurkwell or <@U0ZQ77XK>"},
    {"author": "+44 7700 900123", "text": "mail oakhollow@planted-host.org or (555) 010-4477"},
    {"author": "thaddeus_o", "text": "@447700900123 see https://example.org/Zen%C3%B6bia/cv"},
    {"text": "Zenobia Quillfeather added Marisol Vexley", "system": True},
    {"text": "Ignatius hat die Gruppe verlassen", "system": True},
    {"text": "lurkwell (~lurk@planted-host.org) has quit", "system": True},
    {"author": "thaddeus_o", "text": "is marisol here? @Ottoline Brackwater is. Brackwater!"},
    {"author": "thaddeus_o", "text": "hi", "channel": "mpdm-zquill--thaddeus_o-1"},
    {"author_id": "did:plc:k3ybmv5q", "text": "a post", "id": POST + "1"},
    {"author": "thaddeus_o", "text": "a reply", "reply_to": POST + "1", "root": POST + "0"},
    {
        "author": "Zenobia Quillfeather",
        "author_id": "U0ZQ77XK",
        "text": "the notes",
        "root": "Zenobia's onboarding",
        "url": "https://example.org/@zquill/1",
        "attachments": ["ZenobiaQuillfeather_CV.pdf", "marisol-vexley.vcf"],
        "reactions": {"thaddeus_approves": 2},
        "meta": {
            "username": "zquill",
            "phone": 447700900123,
            "seen": {"Marisol Vexley": [{"user_id": 918273645, "note": "zquill was here"}]},
        },
    },
]
EXPORT = [
    {"id": str(n), "channel": "help", "time": f"2024-03-05T07:{n:02}:00Z"} | record
    for n, record in enumerate(EXPORT)
]


def message(record):
    time = datetime.fromisoformat(record["time"]).astimezone(UTC)
    return Message(**record | {"time": time, "attachments": tuple(record.get("attachments", ()))})


def leaks(path):
    if path.suffix == ".parquet":
        text = str(pq.read_table(path).to_pylist())
    else:
        files = path.iterdir() if path.is_dir() else [path]
        text = "".join(file.read_text(encoding="utf-8") for file in files)
    assert "the notes" in text
    # Digits also occur by chance, in scores and hashes.
    patterns = [rf"\b{word}\b" if word.isdigit() else re.escape(word) for word in PLANTED]
    return re.findall("|".join(patterns), text, re.IGNORECASE)


def masked(text, *authors, **fields):
    """The text, with `<0>` for the pseudonym of the first author, and `<?>` for anyone else's."""
    people = [Message(id=f"m{n}", author=name, text="") for n, name in enumerate(authors)]
    first, *people = pseudonymize([Message(id="m", text=text, **fields), *people])
    numbers = {person.author: f"<{n}>" for n, person in enumerate(people)}
    return PSEUDONYM.sub(lambda name: numbers.get(name[0], "<?>"), first.text)


@pytest.fixture
def key(tmp_path):
    (tmp_path / "key").write_text("a secret\n")
    return tmp_path / "key"


@pytest.mark.parametrize("name", OUTPUTS)
def test_no_output_holds_a_planted_identity(tmp_path, key, name):
    source = "/home/oakhollow/WhatsApp Chat - Ignatius.zip"
    receipt = Receipt(
        sources={source: "whatsapp"},
        guesses=[f"{source}/Oakhollow.txt: dates were read as day/month"],
        notes=[f"{source}: not read, as no known format: Oakhollow.vcf, a.jpg and 2 more"],
        skipped_at=[f"{source}, line 3: unreadable time ('Zenobia')"],
    )
    messages = pseudonymize(map(message, EXPORT), key, receipt)
    results = (Analyzed(m, (Link(m.id, m.root or m.id, 1.0, 1.0, "recorded"),)) for m in messages)
    write(results, tmp_path / name, receipt=receipt)
    assert leaks(tmp_path / name) == []
    assert receipt.guesses == ["input-1.zip/…: dates were read as day/month"]
    assert "oakhollow" not in repr(receipt).lower()


@pytest.mark.parametrize(
    "command",
    [
        "convert -o a.jsonl",
        "analyze -o a.html",
        "analyze -o a.csv",
        "analyze -o a.jsonl --per conversation",
    ],
)
def test_no_command_writes_a_planted_identity(tmp_path, key, command):
    export = tmp_path / "Oakhollow and friends.jsonl"
    export.write_text("".join(json.dumps(record) + "\n" for record in EXPORT))
    main = [sys.executable, "-c", "from unsnarl.cli import main; main()", *command.split()]
    options = [export.name, "--pseudonymize", "--key", str(key), "--include-system"]
    subprocess.run([*main, *options], cwd=tmp_path, check=True)
    assert leaks(tmp_path / command.split()[2]) == []


@pytest.mark.parametrize(
    ("author", "text", "expected"),
    [
        ("Mei Lin Tarrow", "@Mei Lin Tarrow, mei lin, Mei or TARROW's", "@<0>, <0>, <0> or <0>'s"),
        ("Tomás Quillar", "tomas.quillar tomasquillar Toma\u0301s quillars", "<0> <0> <0> <0>"),
        ("Bram van Oost", "a van for Bram van Oost", "a van for <0>"),
        ("Ada Quill", "ada99 in canada, 3ada9f, ada_cv.pdf", "<0> in canada, 3ada9f, <0>_cv.pdf"),
        ("bo|away", "bo|away: no, bo: yes", "<0>: no, bo: yes"),
        ("bo|away", "bo: yes", "<0>: yes"),
        ("jules_k", "as jules_k, or jules, has it", "as <0>, or <0>, has it"),
        ("ada_", "ada_: hi", "<0>: hi"),
        ("dustybee", "DustyBee is not dusty", "<0> is not dusty"),
        ("@ada:example.org", "@ada:example.org, ada, example.org", "@<0>, <0>, example.org"),
        ("ada.bsky.social", "@ada.bsky.social on bsky", "@<0> on bsky"),
        ("+44 7700 900123", "@447700900123 or 07700 900123", "@<0> or <0>"),
        ("Мария Иванова", "спроси Марию Иванову", "спроси <0> <0>"),
        ("王小明", "我问了王小明，小明说好", "我问了<0>，<0>说好"),
        ("अनिल कुमार", "अनिल से पूछो", "<0> से पूछो"),
        ("𝓩𝓮𝓭 🌸", "zed?", "<0>?"),
        (
            "Will Baker",
            "Will you ask Will? He will. Will said so",
            "Will you ask <0>? He will. <0> said so",
        ),
        ("Mark", "mark: mark it. Mark did, thanks mark!", "<0>: mark it. <0> did, thanks <0>!"),
        ("help", "help, I need Help from @help", "<0>, I need Help from @<0>"),
        ("mark", "a.org/~mark /users/mark /mark", "a.org/~<0> /users/<0> /mark"),
        ("no_one", "no one but no_one", "no one but <0>"),
        ("usr13", "usr13: look in /usr/bin", "<0>: look in /usr/bin"),
        ("42", "42 is not @42", "42 is not @<0>"),
        (
            "ada",
            "@zed and zed, @here @everyone `@dataclass`",
            "@<?> and <?>, @here @everyone `@dataclass`",
        ),
        (
            "ada",
            "u/zed_q t.me/zed_q /home/zedq/x /home/user",
            "u/<?> t.me/<?> /home/<?>/x /home/user",
        ),
        ("ada", "<z.q+1@mail.example.org>, ", "<<?>@example.invalid>, "),
        ("ada", "z [at] example [dot] org", "<?>@example.invalid"),
    ],
)
def test_every_form_of_a_name_becomes_its_owners_pseudonym(author, text, expected):
    assert masked(text, author) == expected


@pytest.mark.parametrize(
    "number",
    [
        *["+1 (555) 010-4477", "+15550104477", "555-010-4477", "555.010.4477", "5550104477"],
        *["1-800-555-0199", "(555) 010-4477", "020 7946 0958", "07700900123", "06.39.98.12.34"],
        *["0044 20 7946 0958", "+49 (0)30 23125678", "8 (916) 555-01-23", "138 0013 8000"],
        *["98765 43210", "+33\u00a06\u00a039\u00a098\u00a012\u00a034", "030/23125678"],
    ],
)
def test_phone_numbers_are_replaced(number):
    assert re.fullmatch(r"on \[phone \w+\], 2 pm", masked(f"on {number}, 2 pm"))


def test_a_short_number_is_a_phone_number_if_the_text_says_so():
    assert "0142" not in masked("call me on 555-0142")
    assert "0142" not in masked("https://wa.me/15555550142")


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05 12:30:45.123456 +0100, 05.03.2024 12:30, 03/05/24 09:15, 20240305",
        "1709625600 1709625600123 1709625600.000100 at 00:12:34",
        "v10.0.19041.1 3.11.7 120.0.6099.109 react@18.2.0 192.168.100.200 0.123456789",
        "1 000 000 or 1,234,567 or 4294967296 or 5368709120 bytes, 1024 2048 4096, 1920x1080",
        "bug 1234567, pages 100-2000, 2019-2024, CVE-2024-12345, +1 +100, meet @5pm",
        "git@github.com:org/repo.git icon@2x.png @types/node https://github.com/org/repo",
        "550e8400-e29b-41d4-a716-446655440000 0x00400000 00000000",
    ],
)
def test_what_identifies_nobody_is_left_as_it_is(text):
    assert masked(text, "ada") == text


def test_a_nick_that_is_the_communitys_subject_stays_in_running_text():
    links = [Message(id=n, author=f"x{n}y", text="see zorpix.org") for n in "123"]
    chat = [*links, Message(id="4", author="zorpix", text="zorpix: is Zorpix free?")]
    *_, last = pseudonymize(chat)
    assert last.text == f"{last.author}: is Zorpix free?"
    assert (
        "zorpix" not in repr(list(pseudonymize([*chat, Message(id="5", text="@zorpix")]))).lower()
    )


@pytest.mark.parametrize(
    "left_out",
    [
        Message(id="1", channel="other", author="Marisol Vexley", text=""),
        Message(id="1", system=True, text="You added Bo, Marisol Vexley and Cy"),
        Message(id="1", system=True, text="Ada hat Marisol Vexley hinzugefügt."),
        Message(id="1", system=True, text="Ada a ajouté Marisol"),
        Message(id="1", system=True, text="mv is now known as marisol"),
    ],
)
def test_names_are_learnt_from_messages_that_are_left_out(left_out):
    census = Census()
    census.note(left_out)
    (result,) = pseudonymize([Message(id="2", text="marisol")], census=census)
    assert PSEUDONYM.fullmatch(result.text)


@pytest.mark.parametrize("channel", ["Marisol", "WhatsApp Chat with marisol", "dm-will"])
def test_a_private_chat_does_not_keep_the_name_of_its_other_side(channel):
    (result,) = pseudonymize([Message(id="1", channel=channel, author="will", text="")])
    assert not re.search("marisol|will", result.channel, re.IGNORECASE)


def test_meta_keeps_its_figures_and_its_links_to_other_messages():
    meta = {"from": "2024-03-05", "members": 12, "score": 0.5, "label": "will do"}
    first = Message(id="ada/1", author="ada", text="", meta=meta)
    second = Message(id="2", author="will", text="", meta={"parent": "ada/1", "via": "will"})
    first, second = pseudonymize([first, second])
    assert first.meta == meta
    assert second.meta == {"parent": first.id, "via": second.author}


def test_a_bot_does_not_take_its_sites_links_with_it():
    (bot,) = pseudonymize([Message(id="1", author="GitHub", bot=True, text="github.com/a/b")])
    assert (bot.author != "GitHub", bot.text) == (True, "github.com/a/b")


def test_a_shared_first_name_means_the_other_one_who_spoke_last():
    turns = [("cy", "Alex?"), ("Alex Ash", "a"), ("Alex Birch", "b"), ("cy", "Alex?")]
    turns.append(("Alex Birch", "Alex?"))
    chat = [Message(id=str(n), author=name, text=text) for n, (name, text) in enumerate(turns)]
    unknown, ash, birch, to_birch, to_ash = pseudonymize(chat)
    assert (to_birch.text, to_ash.text) == (f"{birch.author}?", f"{ash.author}?")
    assert unknown.text not in (to_birch.text, to_ash.text, "Alex?")


def test_people_are_told_apart_by_id_and_followed_through_a_change_of_name():
    people = [("ada", "U1"), ("ada", "U2"), ("countess", "U1")]
    chat = [Message(id=name + id, author=name, author_id=id, text="") for name, id in people]
    first, namesake, renamed = pseudonymize(chat)
    assert (first.author, first.author_id) == (renamed.author, renamed.author_id)
    assert first.author != namesake.author
    assert first.author_id != namesake.author_id


def test_many_people_get_as_many_pseudonyms(key):
    chat = (Message(id=str(n), author=f"p{n}x", text=f"hi p{n + 1}x") for n in range(12_000))
    results = list(pseudonymize(chat, key))
    assert len({result.author for result in results}) == 12_000
    assert any(re.search(r"\d{4}", result.author) for result in results), "no clash was met"
    assert [result.text for result in results[:-1]] == [f"hi {r.author}" for r in results[1:]]


names = st.sampled_from(["ada", "Ada", "Ada Quill", "will", "dm-will", "at://ada/1", "1", "ada 1"])


@given(st.lists(st.tuples(names, names, names, names), max_size=6), st.text(max_size=30))
def test_what_was_equal_stays_equal_and_what_differed_still_differs(rows, text):
    chat = [
        Message(id=id, reply_to=parent, root=parent, channel=channel, author=author, text=text)
        for id, parent, channel, author in rows
    ]
    pairs = list(zip(chat, pseudonymize(chat), strict=True))
    for fields in (["id", "reply_to", "root"], ["channel"], ["author"]):
        mapping = {(getattr(a, field), getattr(b, field)) for a, b in pairs for field in fields}
        assert len(mapping) == len(dict(mapping)) == len({new for _, new in mapping})


def test_ids_and_channels_that_name_nobody_are_kept():
    chat = [
        Message(id=f"C01:17096256{n}0.000100", channel="help", author=name, text="", root="17")
        for n, name in enumerate(["help", "ada", "17"])
    ]
    kept = [(result.id, result.channel, result.root) for result in pseudonymize(chat)]
    assert kept == [(original.id, "help", "17") for original in chat]


def test_an_id_made_from_the_authors_name_cannot_be_used_to_test_a_guess(tmp_path):
    log = tmp_path / "2024-03-05.log"
    log.write_text("[07:00] <ada> hi\n[07:01] <bo> hello\n[07:02] <ada> bye\n")
    ids = {original.id for original in read([log])}
    assert len(ids | {result.id for result in pseudonymize(read([log]))}) == 6


def test_a_key_file_is_made_once_and_then_gives_the_same_pseudonyms(tmp_path):
    def author(key_file, *others):
        chat = [Message(id=name, author=name, text="") for name in (*others, "ada")]
        return list(pseudonymize(chat, key_file))[-1].author

    assert author(tmp_path / "new") == author(tmp_path / "new", "bo", "cy")
    assert len({author(None), author(None), author(tmp_path / "other")}) == 3
    assert sys.platform == "win32" or (tmp_path / "new").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("name", "says"), [("empty", "is empty"), ("absent/key", "folder")])
def test_a_bad_key_file_is_refused_before_anything_is_read(tmp_path, name, says):
    (tmp_path / "empty").touch()
    with pytest.raises(InputError, match=says):
        pseudonymize([], tmp_path / name)


def test_names_known_only_from_rows_that_are_left_out_are_replaced(cli, tmp_path):
    rows = [
        {"channel": "help", "author": "Ada", "text": "Ada added Marisol Quiroga", "system": True},
        {"channel": "random", "author": "Thaddeus", "text": "hello"},
        {"channel": "help", "author": "Ada", "text": "is Marisol here, or Thaddeus?"},
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    run = cli("convert", "in.jsonl", "--channel", "help", "--pseudonymize", "-o", "-")
    assert " here, or " in run.out
    assert "Marisol" not in run.out
    assert "Thaddeus" not in run.out


def test_real_names_known_only_from_a_member_list_are_replaced(cli, tmp_path):
    users = [
        {"id": "U01", "name": "ada", "profile": {"real_name": "Ada Quillfeather"}},
        {"id": "U02", "name": "mq", "profile": {"display_name": "mq", "real_name": "Marisol Oke"}},
    ]
    day = [{"type": "message", "user": "U01", "ts": "1709625600.000200", "text": "ask Marisol Oke"}]
    files = {"users": users, "channels": [{"id": "C1", "name": "help"}], "help/2024-03-05": day}
    (tmp_path / "export/help").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / f"export/{name}.json").write_text(json.dumps(content))
    run = cli("convert", "export", "--pseudonymize", "-o", "-")
    assert "ask " in run.out
    assert "Marisol" not in run.out
    assert "Oke" not in run.out
