"""Three newcomers, each following the README with an export made from the demo's sample."""

import csv
import json
import zipfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import unsnarl

UNANSWERED = "has anybody got 9V latching solenoids working with the v3 board?"
ASKED_EARLIER = "Does anyone know if the MQTT bridge supports client certificates?"


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def numbered(values):
    return {value: 1000 + number for number, value in enumerate(dict.fromkeys(values))}


@pytest.fixture
def slack_export(sample, tmp_path):
    """The sample's May has become last month."""
    this_month = datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    shift = (this_month - timedelta(days=1)).replace(day=1) - datetime(2025, 5, 1, tzinfo=UTC)
    people, days = numbered(message.author for message in sample), defaultdict(list)
    for message in sample:
        time = message.time + shift
        row = {"type": "message", "user": f"U{people[message.author]}", "text": message.text}
        days[f"{message.channel}/{time:%Y-%m-%d}.json"].append(
            row | {"ts": f"{time.timestamp():.0f}.{int(message.id):06}"}
        )
    channels = numbered(message.channel for message in sample)
    files = days | {
        "users.json": [{"id": f"U{id}", "name": name} for name, id in people.items()],
        "channels.json": [{"id": f"C{id}", "name": name} for name, id in channels.items()],
    }
    path = tmp_path / "Mizzle Slack export.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, rows in files.items():
            archive.writestr(name, json.dumps(rows))
    return path


@pytest.fixture
def discord_export(sample, tmp_path):
    """A file for each channel, as DiscordChatExporter writes them, and one for a forum post."""
    people, folder = numbered(message.author for message in sample), tmp_path / "discord"
    folder.mkdir()

    def row(id, time, author, text, kind="Default"):
        author = {"id": str(people[author]), "name": author, "discriminator": "0000"}
        stamp = time.isoformat()
        return {"id": id, "type": kind, "timestamp": stamp, "content": text, "author": author}

    def save(channel, rows):
        export = {"guild": {"id": "1", "name": "Mizzle"}, "channel": channel, "messages": rows}
        (folder / f"{channel['id']}.json").write_text(json.dumps(export), encoding="utf-8")

    for name, id in numbered(message.channel for message in sample).items():
        rows = [row(m.id, m.time, m.author, m.text) for m in sample if m.channel == name]
        joined = row(f"{id}0", sample[0].time, "kwame", "Joined the server.", "GuildMemberJoin")
        save({"id": str(id), "type": "GuildTextChat", "name": name}, [joined, *rows])
    post = {"id": "9000", "type": "GuildPublicThread", "name": "Pump hums at night"}
    long_text = " ".join(f"Night {n} was loud again." for n in range(80))
    save(
        post | {"categoryId": "77", "category": "forum"},
        [
            row("9000", sample[5].time, "kwame", long_text),
            row("9001", sample[6].time, "lotte", "mine too <:pump:812345678901234567>"),
        ],
    )
    return folder


def test_a_community_manager_lists_last_months_unanswered_questions(cli, slack_export):
    read = cli("questions", slack_export, "--since", "last-month")
    assert read.status == 0
    assert UNANSWERED in read.out
    assert ASKED_EARLIER not in read.out

    saved = cli("questions", slack_export, "--since", "last-month", "-o", "unanswered.csv")
    rows = read_csv("unanswered.csv")
    assert f"{len(rows)} unanswered" in saved.err
    assert {row["status"] for row in rows} == {"unanswered"}
    (row,) = (row for row in rows if row["text"].startswith(UNANSWERED))
    assert (row["channel"], row["author"]) == ("hardware", "yara")
    assert row["url"].startswith("https://slack.com/archives/C")

    cli("questions", slack_export, "--status", "all", "--pseudonymize", "-o", "all.csv")
    answered = [row for row in read_csv("all.csv") if row["status"] == "answered"]
    assert answered
    assert all(row["answer"] and row["answered_by"] for row in answered)
    assert "yara" not in Path("all.csv").read_text(encoding="utf-8")


def test_a_period_that_the_export_does_not_cover_says_so(cli, slack_export):
    run = cli("questions", slack_export, "--until", "2020", "-o", "none.csv")
    assert "The input runs from" in run.err
    assert Path("none.csv").read_text(encoding="utf-8-sig").startswith("status,channel,time")


def test_an_engineer_gets_capped_chunks_of_discord_history(discord_export, sample):
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame(unsnarl.chunks(discord_export, max_size=500))

    assert table["text"].str.len().max() <= 500
    assert table["id"].is_unique
    assert table["url"].str.startswith("https://discord.com/channels/1/").all()
    assert set(table["message_ids"].explode()) == {m.id for m in sample} | {"9000", "9001"}
    post = table[table["channel"] == "forum"]
    assert set(post["title"]) == {"Pump hums at night"}
    assert all(f"Night {n} was loud again." in " ".join(post["text"]) for n in range(80))
    assert post["text"].iloc[-1].endswith("lotte: mine too :pump:")


def test_a_researcher_gets_reply_trees_and_trains_on_their_own_labels(cli, discord_export):
    assert cli("stance", discord_export, "-o", "chat.convokit").status == 0
    lines = Path("chat.convokit/utterances.jsonl").read_text(encoding="ascii").splitlines()
    utterances = {each["id"]: each for each in map(json.loads, lines)}
    replies = [each for each in utterances.values() if each["reply-to"]]
    assert len(replies) > len(utterances) / 2
    for reply in replies:
        assert utterances[reply["reply-to"]]["conversation_id"] == reply["conversation_id"]
        assert sum(reply["meta"]["stance_scores"].values()) == pytest.approx(1)

    # The researcher's scheme is their own: whoever asks back attacks.
    for reply in replies:
        reply["meta"]["mine"] = "attack" if "?" in reply["text"] else "neutral"
    labelled = "".join(f"{json.dumps(each)}\n" for each in utterances.values())
    Path("chat.convokit/utterances.jsonl").write_text(labelled, encoding="ascii")
    trained = cli("train", "stance", "chat.convokit", "--label", "mine", "-o", "my-model")
    assert trained.status == 0

    def accuracy(*model):
        run = cli("evaluate", "stance", "chat.convokit", "--label", "mine", "--json", *model)
        return json.loads(run.out)["scores"]["chat.convokit"]["accuracy"]

    assert accuracy("--model", "my-model") > accuracy()
    again = cli("stance", "chat.convokit", "--model", "my-model", "-o", "again.convokit")
    assert "my-model" in again.err
    kept = {m.id: m.meta.get("mine") for m in unsnarl.read("again.convokit")}
    assert kept == {id: each["meta"].get("mine") for id, each in utterances.items()}
