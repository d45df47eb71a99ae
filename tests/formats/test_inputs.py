"""Finding, unpacking, merging and filtering, which are the same for every format."""

import gzip
import io
import os
import sys
import tarfile
import zipfile
from compression import zstd
from datetime import UTC, datetime, timedelta, timezone

import pytest

from unsnarl.errors import InputError, UsageError
from unsnarl.formats import Format, ReadOptions, UnrecognizedError, parse_time, read, stream
from unsnarl.types import Message, Receipt

LINES = b"".join(b'{"id": "%d", "text": "line %d"}\n' % (n, n) for n in range(300))


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(content):
    data, info = io.BytesIO(), tarfile.TarInfo("./export/chat.jsonl")
    info.size = len(content)
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


PACKINGS = {
    "gzip": gzip.compress,
    "zstd": zstd.compress,
    "two-zstd-frames": lambda data: zstd.compress(data[:99]) + zstd.compress(data[99:]),
    "zip": lambda data: zipped({"wrapper/chat": data, "__MACOSX/wrapper/._chat": b"\0\5"}),
    "gzip-in-zip": lambda data: zipped({"chat.jsonl.gz": gzip.compress(data)}),
    "export.tar.gz": tarred,
}


def row(id, minute=0, **more):
    return {"id": id, "time": f"2024-03-05T10:{minute:02}:00Z", "text": id} | more


@pytest.mark.parametrize("name", PACKINGS)
def test_packing_changes_nothing(load, save, name):
    assert load(save(name, PACKINGS[name](LINES))) == load(save("plain", LINES))


@pytest.mark.parametrize("name", PACKINGS)
def test_truncated_archive_is_an_error(load, save, name):
    with pytest.raises(InputError, match="truncated"):
        load(save(name, PACKINGS[name](LINES)[:-30]))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, PACKINGS["zip"]])
def test_standard_input(load, monkeypatch, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(LINES))))
    result = load("-")
    assert (len(result), result.receipt.sources) == (300, {"standard input": "jsonl"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        (b"Dear Ada,\nthanks for the post, and the message.\n", "--format"),
        (b"<!DOCTYPE html><html></html>", "web page"),
        (bytes(range(256)) * 4, "not in a format"),
        (b'{"a": 1, "b": 2}\n', "--columns text=NAME. It has: a, b"),
        (b'{"text": "a"}\n{"text": "b', "truncated"),
        (b'[{"text": "a"}, {"text": "b"}', "truncated"),
        (b'[{"text": "a"} {"text": "b"}]', "not valid JSON"),
        (b'id,text\n1,"never closed\n2,b\n', "quote that opens on line 2"),
        (b"id,author,text\n1,ada,a\n2,b", "truncated"),
        (b'{"text": "a", "time": "soon"}\n', "No record .* line 1: unreadable time"),
        (zipped({"a.bin": b"\1", "b.bin": b"\2"}), "holds no chat export"),
    ],
)
def test_bad_input_names_its_cause(load, save, content, cause):
    with pytest.raises(InputError, match=cause):
        load(save("input", content))


def test_missing_file_and_empty_folder(load, tmp_path):
    with pytest.raises(InputError, match=r"nothing\.zip does not exist"):
        load(tmp_path / "nothing.zip")
    with pytest.raises(UnrecognizedError, match="It is empty"):
        load(tmp_path)


@pytest.mark.parametrize("format", ["slack", "telegram", "discord", "matrix", "irc", "whatsapp"])
def test_a_wrong_format_is_not_an_empty_export(load, save, format):
    with pytest.raises(InputError, match="--format"):
        load(save("chat.jsonl", LINES), format=format)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (lambda: b'{"text": "%s"}\n' % (b"a" * 1_000_001), "1,000,000 characters"),
        (lambda: b'{"text": "a", "x": %s}\n' % (b"[" * 300 + b"]" * 300), "nested"),
        (lambda: b'[{"text": "a", "x": ' + b"[" * 1_000_000, "nested"),
        (lambda: zipped({"chat.jsonl": bytes(101_000_000)}), "times its size"),
        (lambda: zstd.compress(LINES + (b" " * 99_999 + b"\n") * 1100), "times its size"),
    ],
)
def test_limits(load, save, content, limit):
    with pytest.raises(InputError, match=limit):
        load(save("input", content()))


@pytest.mark.parametrize("name", ["chat.json", "chat.jsonl"])
def test_brackets_in_text_are_not_nesting(load, save, name):
    texts = ['\\"' + "[{" * 300, "\\", '",[' * 40_000]
    assert load(save(name, [{"text": text} for text in texts])).of("text") == texts


def test_folder_names_what_it_passed_over(load, save, tmp_path):
    save("a/chat.jsonl", [row("1")])
    save("b.zip", zipped({"chat.csv": "id,time,text\n2,2024-03-05T10:01Z,hi\n"}))
    save("members.csv", "id,name\n1,ada\n")
    save(".hidden/chat.jsonl", [row("3")])
    result = load(tmp_path)
    assert result.of("id") == ["1", "2"]
    assert "no known format: members.csv" in result.remarks


def test_inputs_merge_by_time_and_ties_keep_their_order(load, save):
    first = save("a.jsonl", [row("a3", 3), row("a1", 1), {"id": "untimed", "text": ""}])
    second = save("b.jsonl", [row("b1", 1), row("b2", 2)])
    assert load(first, second).of("id") == ["a1", "untimed", "b1", "b2", "a3"]


def test_a_log_keeps_its_order_and_a_late_notice_drags_nothing(load, save):
    chat = "25/03/2024, 09:00 - Encrypted\n05/03/2024, 10:02 - A: x\n05/03/2024, 10:01 - B: y\n"
    result = load(save("chat.txt", chat), save("b.jsonl", [row("early"), row("late", 5)]))
    assert result.of("text") == ["early", "x", "y", "late"]


def test_the_latest_edit_of_a_repeat_wins(load, save):
    new = row("1", text="new", meta={"edited": "2024-03-05T11:00:00Z"})
    result = load(save("a.jsonl", [row("1"), row("2"), new, row("1")]))
    assert (result.of("text"), result.receipt.repeats) == (["new", "2"], 2)


def test_an_id_that_two_tables_share_costs_no_message(load, save):
    result = load(save("a.jsonl", [row("1", 1)]), save("b.jsonl", [row("1", 2)]))
    assert (len(result), result.receipt.repeats) == (2, 0)
    assert "different messages share" in result.remarks


def test_damaged_records_are_reported_or_refused(load, save):
    path = save("a.jsonl", '{"text": \n{"text": "a"}\n\n[1]\n{"text": "b", "time": "noon"}\n')
    result = load(path)
    assert (result.of("text"), sum(result.receipt.skipped.values())) == (["a"], 3)
    for line, position in zip((1, 4, 5), result.receipt.skipped_at, strict=True):
        assert f"a.jsonl, line {line}: " in position
    with pytest.raises(InputError, match=r"line 1: not valid JSON.*--strict"):
        load(path, strict=True)


def test_filters_account_for_every_record(load, save):
    rows = [row(str(minute), minute, channel="Help") for minute in range(4)]
    path = save(
        "a.jsonl", [*rows, row("x", 1, channel="dev"), row("s", 1, channel="help", system=True)]
    )
    since, until = (datetime(2024, 3, 5, 10, minute, tzinfo=UTC) for minute in (1, 3))
    result = load(path, channels=("#help",), since=since, until=until)
    assert (result.of("id"), result.receipt.messages, result.receipt.system) == (["1", "2"], 2, 1)
    assert result.receipt.left_out == {"outside the dates": 2, "other channels": 1}
    with pytest.raises(InputError, match=r"no channel 'hlep'\. It has: Help, dev, help"):
        load(path, channels=("hlep",))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("[]", "no messages"),
        ("id,text\n", "no messages"),
        ('{"text": "", "system": true}', "only system"),
    ],
)
def test_a_valid_export_with_no_messages_says_so(load, save, content, says):
    result = load(save("quiet", content))
    assert result == []
    assert says in result.remarks


@pytest.mark.parametrize(
    ("options", "choice"),
    [
        ({"format": "skype"}, "slack"),
        ({"timezone": "Europe/Berlim"}, "Europe/Berlin"),
        ({"encoding": "rot13"}, "utf-8"),
        ({"columns": {"body": "x"}}, "text"),
    ],
)
def test_bad_options_list_good_ones(options, choice):
    with pytest.raises(UsageError, match=choice):
        read(["unread"], ReadOptions(**options))


def test_parse_time():
    assert parse_time("2024-07", "america/new_york").isoformat() == "2024-07-01T04:00:00+00:00"
    assert parse_time("03/04/2024", "+02:00", True).isoformat() == "2024-04-02T22:00:00+00:00"
    for text, cause in (
        ("03/04/2024", "--day-first"),
        ("Tuesday", "not a date"),
        ("9:30", "not a date"),
    ):
        with pytest.raises(UsageError, match=cause):
            parse_time(text)


def test_a_plugin_is_a_format_like_any_other(save):
    def shouts(file, reading):
        return (Message(id=line, text=line[1:]) for line in file.lines() if line)

    plugin = Format("shout", lambda file, options: file.head.startswith("!"), shouts)
    receipt, path = Receipt(), save("chat.gz", gzip.compress(b"!a\n!b\n!a\n"))
    assert [message.text for message in read([path], receipt=receipt, plugins=[plugin])] == [
        "a",
        "b",
    ]
    assert (receipt.sources, receipt.repeats) == ({str(path): "shout"}, 1)


def test_stream_yields_each_line_before_the_next_is_written(monkeypatch):
    reader, writer = os.pipe()
    receipt = Receipt()
    with os.fdopen(writer, "wb", buffering=0) as feed:
        monkeypatch.setattr(sys, "stdin", os.fdopen(reader))
        messages = stream(ReadOptions(), receipt)
        feed.write(b'{"text": "late", "time": "2024-03-05"}\n')
        assert next(messages).text == "late"
        feed.write(b'oops\n{"text": "early", "time": "2020-01-01"}\r\n')
        assert next(messages).text == "early"
        feed.close()
        assert list(messages) == []
    assert (receipt.messages, receipt.skipped) == (2, {"not valid JSON": 1})


def test_a_pattern_that_no_shell_expanded_names_its_files(tmp_path):
    for number in (10, 2):
        (tmp_path / f"part {number}.jsonl").write_text(f'{{"id": {number}, "text": "hi"}}')
    assert [message.id for message in read([tmp_path / "part *.jsonl"])] == ["2", "10"]
    with pytest.raises(InputError, match="does not exist"):
        list(read([tmp_path / "*.csv"]))


def test_times_before_now_start_at_midnight_in_the_users_zone():
    def local(text):
        return parse_time(text, "+09:00").astimezone(timezone(timedelta(hours=9)))

    this, last = local("this-month"), local("Last month")
    assert (this.day, this.hour, last.day, last.hour) == (1, 0, 1, 0)
    assert 28 <= (this - last).days <= 31
    assert local("last-week").weekday() == 0
    assert local("today") - local("yesterday") == timedelta(days=1)
    assert (local("30d") - local("5 weeks ago")).total_seconds() == pytest.approx(5 * 86400, abs=60)
