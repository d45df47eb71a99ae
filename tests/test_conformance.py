"""Every registered method keeps the streaming contract, and a third party's parts plug in."""

import json
import os
import subprocess
import sys
from itertools import count

import pytest

import unsnarl
from unsnarl import Link, registry
from unsnarl.api.analysis import SAMPLE
from unsnarl.errors import MissingExtraError
from unsnarl.testing import CHECKS, Subject, awkward_chat

METHODS = [(task, name) for task in registry.task_names() for name in registry.method_names(task)]
#: Settings that train a method with no bundled model in a moment. Quality does not matter here.
TINY = {
    "tesey": {"width": 8, "heads": 2, "layers": 1, "epochs": 1},
    "bilstm": {"width": 8, "layers": 1, "epochs": 1},
    "graphseg": {"relatedness": [0.25], "min_size": [2]},
    "transformer": {"reply_tokens": 8, "parent_tokens": 4},
    "features": {"classifiers": ["naive-bayes"], "folds": 2},
}


def options_for(task, name, sample):
    """So that there are suggestions and cuts to compare, in so short a chat."""
    if (task, name) == ("routing", "default"):
        return {"budget": 0.5, "history": sample[40:], "learn": True}
    return {"granularity": 3} if task == "segments" else {}


def labelled(task, sample):
    if task == "stance":
        words = {"attack": "no, not", "support": "yes, indeed", "neutral": "and what of"}
        return [
            {"parent": message.text, "reply": f"{word} {n}", "label": label}
            for n, message in enumerate(sample[:20])
            for label, word in words.items()
        ]
    if task == "segments":
        texts = [message.text for message in sample[:120] if message.text.strip()]
        return [[[text, int(n % 4 == 0)] for n, text in enumerate(texts[at::8])] for at in range(8)]
    return [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]


@pytest.fixture(scope="module", params=METHODS, ids=".".join)
def subject(request, sample, tmp_path_factory):
    (task, name), folder = request.param, tmp_path_factory.mktemp("conformance")
    method, options = (
        registry.method(task, name),
        options_for(task, name, sample) | {"method": name},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNSNARL_CACHE", str(folder / "cache"))
        try:
            if not method.bundled:
                data, options["model"] = folder / "labelled.jsonl", folder / "model"
                data.write_text("".join(json.dumps(row) + "\n" for row in labelled(task, sample)))
                needs_transformer = method.encoder and task != "segments"
                encoder = request.getfixturevalue("tiny_transformer") if needs_transformer else None
                training = {"encoder": encoder or "encoder", "config": TINY.get(name)}
                unsnarl.train(task, data, options["model"], method=name, **training)
            subject = Subject(task, **options)
            assert subject.results
        except MissingExtraError:
            pytest.skip("needs the train extra")
        yield subject


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_conformance(subject, check):
    check(subject)


def test_the_chat_draws_out_every_kind_of_decision(sample):
    """Or the checks would compare results that could hardly differ."""
    options = options_for("routing", "default", sample) | options_for("segments", "default", sample)
    results = list(unsnarl.Plan(**options).pipeline().run(awkward_chat()))
    assert any(result.edits for result in results)
    assert any(result.suggest for result in results)
    assert {"attack", "neutral"} <= {result.stance for result in results}
    assert len({result.segment for result in results if result.channel == "long"}) > 1


def test_another_process_gives_the_same_bytes():
    """Python hashes strings differently in each, which must not show."""
    command = [sys.executable, "-m", "unsnarl", "analyze", SAMPLE, "-o", "-"]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second


def test_the_checks_catch_a_method_that_breaks_the_contract(monkeypatch):
    runs = count(1)

    class Fickle:
        """Its scores show the run and the batch, and it holds its first message for ever."""

        def __init__(self, _setup):
            self.run, self.skip = next(runs), 1

        def feed(self, items):
            kept, self.skip = items[self.skip :], 0
            return [Link("0", "0", 1 / len(items), 1 / self.run, "inferred") for _ in kept]

        def finish(self):
            return []

    method = registry.method("threads", "default")
    monkeypatch.setattr(registry, "method", lambda *_: type(method)(Fickle, "", method.bundled))
    for check in CHECKS[1:]:
        with pytest.raises(AssertionError):
            check(Subject("threads", awkward_chat()[:5]))


PLUGIN = """
from unsnarl import Link, Message
from unsnarl.analyses.contract import Method
from unsnarl.formats import Format

def read(file, reading):
    with file.open() as lines:
        for number, line in enumerate(lines):
            if number:
                author, text = line.decode().strip().split(" says ")
                yield Message(id=f"said-{number}", author=author, text=text)

FORMAT = Format("says", lambda file, options: file.head.startswith("SAYS"), read)

class Solitude:
    def feed(self, items):
        return [Link(i.message.id, i.message.id, 1.0, 1.0, "inferred") for i in items]

    def finish(self):
        return []

METHOD = Method(lambda setup: Solitude(), trainer="", bundled="threads")
"""
ENTRY_POINTS = """
[unsnarl.formats]
says = solitude:FORMAT
[unsnarl.methods]
threads.alone = solitude:METHOD
"""
OWN_TESTS = """
from unsnarl.testing import CHECKS, Subject
for check in CHECKS:
    check(Subject("threads", method="alone"))
"""


def test_a_third_partys_reader_and_method_plug_in_through_entry_points(tmp_path):
    (tmp_path / "solitude.py").write_text(PLUGIN)
    (package := tmp_path / "solitude-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: solitude\nVersion: 1\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    (chat := tmp_path / "chat.log").write_text("SAYS\nada says why?\nbo says ada: because\n")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done

    done = python("-m", "unsnarl", "threads", chat, "--method", "alone")
    found = [(row["author"], row["thread"]) for row in map(json.loads, done.stdout.splitlines())]
    assert found == [("ada", "said-1"), ("bo", "said-2")]
    assert b"as says" in done.stderr
    python("-c", OWN_TESTS)
