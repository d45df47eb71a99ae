"""Whatever a file holds, reading it gives sound messages or one of our own errors."""

import json
import random
from contextlib import suppress
from datetime import UTC

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unsnarl.errors import InputError
from unsnarl.formats import BUILT_IN, read_records
from unsnarl.formats.cells import guard, unguard
from unsnarl.types import Message

ODD_VALUES = [
    None,
    True,
    -1,
    10**18,
    1e300,
    "",
    "x",
    "<![x",
    "9" * 30,
    [],
    [None],
    [[]],
    {},
    {"id": {}},
]
ODD_BYTES = [b"", b"\n", b"\0", b'"', b"\xff", b"\\", b"99", b"0", b":", b"[", b"\r", "٣²".encode()]
KEYS = st.sampled_from([*Message.__struct_fields__, "date", "user", "x"])
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.text("0123/.:- TZ+apm", max_size=20),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def attempt(load, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def attempt(content, name="input", **options):
        (folder / name).write_bytes(content)
        with suppress(InputError):
            result = load(folder / name, include_system=True, include_private=True, **options)
            assert len(result) == result.receipt.messages + result.receipt.system
            for message in result:
                assert_sound(message)

    return attempt


def assert_sound(message):
    assert message.id
    assert message.time is None or message.time.tzinfo is UTC
    assert msgspec.json.decode(msgspec.json.encode(message), type=Message).text == message.text


def samples(data, folder):
    files = sorted(path for path in (data / "formats" / folder).rglob("*") if path.is_file())
    assert files
    return files


def with_odd_value(value, dice):
    """A copy of some JSON with one value replaced."""
    if not isinstance(value, dict | list) or not value or dice.random() < 0.1:
        return dice.choice(ODD_VALUES)
    key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed = value.copy()
    changed[key] = with_odd_value(value[key], dice)
    return changed


JSON_FOLDERS = [
    "slack",
    "discord",
    "telegram",
    "matrix",
    "mattermost",
    "zulip",
    "reddit",
    "mastodon",
    "bluesky",
]


@pytest.mark.parametrize("folder", [*JSON_FOLDERS, "whatsapp", "irc", "twitter", "captions"])
def test_samples_with_damaged_bytes(data, attempt, folder):
    dice, files = random.Random(0), samples(data, folder)
    for _ in range(40):
        path = dice.choice(files)
        content = path.read_bytes()
        for _ in range(dice.randint(1, 4)):
            at = dice.randrange(len(content))
            content = content[:at] + dice.choice(ODD_BYTES) + content[at + dice.randint(0, 2) :]
        attempt(content, path.name, encoding="utf-8")
        attempt(path.read_bytes()[:at], path.name, encoding="utf-8")


@pytest.mark.parametrize("folder", JSON_FOLDERS)
def test_samples_with_values_of_other_types(data, attempt, folder):
    dice = random.Random(0)
    for path in samples(data, folder):
        if path.suffix not in (".json", ".jsonl", ".ndjson") or "invalid" in path.name:
            continue
        text = path.read_text(encoding="utf-8")
        values = [
            json.loads(part) for part in ([text] if path.suffix == ".json" else text.splitlines())
        ]
        for _ in range(30):
            lines = [json.dumps(with_odd_value(value, dice)) + "\n" for value in values]
            attempt("".join(lines).encode(), format=folder)


@given(
    content=st.binary(max_size=200) | st.text('[]{}":,\n 019-/<>aPM', max_size=60).map(str.encode)
)
def test_any_bytes_in_any_format(attempt, content):
    for format in (None, *(each.name for each in BUILT_IN)):
        attempt(content, format=format, encoding="latin-1")


@given(records=st.lists(st.dictionaries(KEYS, VALUES), max_size=4))
def test_any_rows(attempt, records):
    attempt("".join(json.dumps(record) + "\n" for record in records).encode())
    with suppress(InputError):
        for message in read_records(records):
            assert_sound(message)


@given(texts=st.lists(st.text(), min_size=1), in_time_order=st.booleans())
def test_one_message_a_record_in_input_order(load, tmp_path_factory, texts, in_time_order):
    path = tmp_path_factory.getbasetemp() / "ordered.jsonl"
    rows = [
        {"text": text, "time": n // 3 if in_time_order else None} for n, text in enumerate(texts)
    ]
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    result = load(path)
    assert result.of("text") == texts
    assert len(set(result.of("id"))) == len(texts)


@given(st.text("'=+-@ \t\ra"))
def test_the_formula_guard_is_undone_exactly(cell):
    assert unguard(guard(cell)) == cell
    assert not guard(cell).lstrip().startswith(("=", "+", "-", "@"))
