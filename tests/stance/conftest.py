import json

import pytest


@pytest.fixture
def jsonl(tmp_path):
    """Writes records to a file in the scratch folder."""

    def write(records, name="pairs.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def slang():
    """Labelled pairs from a community whose words for yes and no the bundled model never saw."""
    things = [
        "cache",
        "index",
        "parser",
        "router",
        "kernel",
        "driver",
        "queue",
        "ledger",
        "socket",
        "mirror",
    ]
    replies = {"attack": "cap", "support": "based", "neutral": "brb"}
    return [
        {"parent": f"the {one} feeds the {other}", "reply": f"{word} {other}", "label": label}
        for one in things
        for other in things[:5]
        for label, word in replies.items()
    ]
