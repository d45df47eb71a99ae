import json

import pytest

from unsnarl.formats import ReadOptions, read
from unsnarl.types import Receipt


class Result(list):
    """The messages that were read, with their receipt."""

    def __init__(self, inputs, options):
        self.receipt = Receipt()
        super().__init__(read(inputs, options, self.receipt))

    def of(self, field):
        return [getattr(message, field) for message in self]

    @property
    def times(self):
        return [message.time and f"{message.time:%Y-%m-%d %H:%M:%S}" for message in self]

    @property
    def remarks(self):
        return "\n".join(self.receipt.guesses + self.receipt.notes)


@pytest.fixture(scope="session")
def load():
    """Read some paths, with options as keywords."""
    return lambda *inputs, **options: Result(inputs, ReadOptions(**options))


@pytest.fixture
def save(tmp_path):
    """Write bytes or text. Anything else is written as JSON, or JSON Lines if the name says so."""

    def save(name, content):
        if not isinstance(content, str | bytes):
            if name.endswith(".jsonl"):
                content = "".join(json.dumps(record) + "\n" for record in content)
            else:
                content = json.dumps(content, indent=1)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
