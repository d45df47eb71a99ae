import json
import random
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import unsnarl
from unsnarl import Message
from unsnarl.api.analysis import SAMPLE
from unsnarl.errors import InputError, ModelError, UsageError
from unsnarl.models import BUNDLED

QUICK = {"epochs": 12, "batch_size": 32}


@pytest.fixture
def ticket_desk(tmp_path):
    """A community with a habit of its own: each "ack" answers the message three places back."""
    rng = random.Random(0)
    things = ["printer", "laptop", "badge", "vpn", "monitor", "invoice", "desk", "phone"]
    messages = []
    for number in range(600):
        asks = number % 6 < 3
        messages.append(
            Message(
                id=str(number),
                time=datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=number),
                author=f"user{rng.randrange(500)}",
                text=f"my {rng.choice(things)} is broken" if asks else "ack",
                reply_to=None if asks else str(number - 3),
            )
        )
    unsnarl.write(messages, tmp_path / "desk.jsonl")
    return tmp_path / "desk.jsonl"


def test_recorded_replies_teach_a_communitys_habits(ticket_desk, tmp_path):
    training = unsnarl.train("threads", ticket_desk, tmp_path / "model")
    (before,), (after,) = training.before.values(), training.after.values()
    assert after["link_f1"] > before["link_f1"] + 25
    again = unsnarl.evaluate("threads", ticket_desk, split="dev", model=tmp_path / "model")
    assert again == training.after


def test_learning_from_replies_does_not_unlearn_that_conversations_begin(ticket_desk, tmp_path):
    def openers(**options):
        return sum(result.parent == result.id for result in unsnarl.threads(SAMPLE, **options))

    unsnarl.train("threads", ticket_desk, tmp_path / "model")
    assert openers(model=tmp_path / "model") > 0.7 * openers()


def test_adapting_needs_no_torch(ticket_desk, tmp_path):
    code = (
        "import sys, unsnarl; unsnarl.train('threads', *sys.argv[1:]);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, ticket_desk, tmp_path / "model"], check=True)


@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl", "labels.convokit"])
def test_own_labels_from_the_command_line(cli, sample, tmp_path, name):
    records = [
        {"id": m.id, "time": m.time, "author": m.author, "text": m.text, "channel": m.channel}
        | {"case": m.meta["conversation"]}
        for m in sample
    ]
    unsnarl.write(unsnarl.read(records), tmp_path / name)
    run = cli("train", "threads", name, "--label", "case", "-o", "model")
    assert run.status == 0
    assert "before" in run.out
    assert "after" in run.out
    manifest = json.loads((tmp_path / "model/manifest.json").read_text(encoding="utf-8"))
    assert name in manifest["data"]
    assert manifest["scores"]["later conversations"]["one_to_one"] > 60
    assert "threads: model " in cli("threads", SAMPLE, "--model", "model").err


def test_a_field_that_was_taken_for_the_labels_is_named(cli):
    run = cli("train", "threads", SAMPLE, "-o", "model")
    assert "Labels came from the field 'conversation'" in run.err


def test_from_scratch_with_a_yaml_config(cli, ticket_desk, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    (tmp_path / "config.yaml").write_text("from_scratch: true\nepochs: 20\nbatch_size: 32\n")
    assert cli("train", "threads", ticket_desk, "--config", "config.yaml", "-o", "m").status == 0
    (scores,) = unsnarl.evaluate("threads", ticket_desk, split="dev", model=tmp_path / "m").values()
    assert scores["link_f1"] > 90


def test_the_network_gives_the_same_scores_in_torch_and_numpy():
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from unsnarl.analyses.threads.network import Network
    from unsnarl.analyses.threads.scorer import Parameters
    from unsnarl.models import open_model

    weights = Parameters.load(open_model("threads", "threads")).second
    rng = np.random.default_rng(0)
    profile = rng.random((5, len(weights["profile"])), np.float32)
    pairs = rng.random((5, 4, len(weights["pairs"])), np.float32)
    inputs = profile, rng.integers(0, 99, (5, 6)), rng.random((5, 6), np.float32), pairs

    def logits(weights, profile, words, shares, pairs):
        network = Network(weights)
        summaries = network.describe(profile, words, shares)[rng_rows]
        return network.logits(pairs, network.hidden(pairs, summaries))

    rng_rows = rng.integers(0, 5, (5, 4))
    in_torch = logits({k: torch.tensor(w) for k, w in weights.items()}, *map(torch.tensor, inputs))
    assert in_torch.numpy() == pytest.approx(logits(weights, *inputs), abs=1e-4)


def test_a_model_for_a_transformer_runs_only_with_it(tiny_transformer, tmp_path):
    folder = tmp_path / "model"
    unsnarl.train("threads", SAMPLE, folder, encoder=tiny_transformer, config=QUICK)
    named = list(unsnarl.threads(SAMPLE, model=folder, encoder=tiny_transformer))
    assert list(unsnarl.threads(SAMPLE, model=folder)) == named
    with pytest.raises(ModelError, match="other vectors"):
        unsnarl.threads(SAMPLE, model=folder, encoder="encoder")
    with pytest.raises(ModelError, match="unsnarl train threads DATA --encoder"):
        unsnarl.threads(SAMPLE, encoder=tiny_transformer)


@pytest.mark.parametrize("method", ["elsner", "elsner-bert"])
def test_the_published_methods_train_on_the_replications_files(request, data, tmp_path, method):
    encoder = request.getfixturevalue("tiny_transformer") if method == "elsner-bert" else None
    corpus = data / "threads/linux-irc/elsner-charniak.tar.xz"
    training = unsnarl.train("threads", corpus, tmp_path / "m", method=method, encoder=encoder)
    assert list(training.after) == ["linux pilot"]
    assert training.after["linux pilot"]["loc3"] > 80


def test_what_cannot_be_trained_is_refused_with_its_cause(tmp_path):
    (tmp_path / "plain.jsonl").write_text('{"text": "hi", "mood": "glad"}\n')
    with pytest.raises(InputError, match=r"no recorded replies.*--label.*mood"):
        unsnarl.train("threads", tmp_path / "plain.jsonl", tmp_path / "m")
    with pytest.raises(InputError, match="too few labelled conversations"):
        unsnarl.train("threads", tmp_path / "plain.jsonl", tmp_path / "m", label="mood")
    with pytest.raises(UsageError, match=r"no setting 'epoch'.*caution"):
        unsnarl.train("threads", SAMPLE, tmp_path / "m", config={"epoch": 1})
    with pytest.raises(ModelError, match="--method elsner-bert -o DIR"):
        unsnarl.threads(SAMPLE, method="elsner-bert")
    assert not (tmp_path / "m").exists()


def test_a_test_split_is_not_trained_on_by_accident(data, tmp_path):
    with pytest.raises(InputError, match="no train split"):
        unsnarl.train("threads", data / "threads/ubuntu-irc/test.tar.xz", tmp_path / "m")


@pytest.mark.parametrize(
    "options",
    [
        {"model": "threads-elsner"},
        {"model": "threads", "method": "elsner"},
        {"model": "threads", "config": {"from_scratch": True}},
    ],
)
def test_a_model_that_would_not_be_built_on_is_refused(ticket_desk, tmp_path, options):
    with pytest.raises(UsageError, match=r"buil[dt] on"):
        unsnarl.train("threads", ticket_desk, tmp_path / "model", **options)


def test_another_tasks_model_is_not_overwritten(ticket_desk, tmp_path):
    shutil.copytree(BUNDLED / "routing", tmp_path / "model")
    with pytest.raises(unsnarl.UnsnarlError, match="holds a routing model"):
        unsnarl.train("threads", ticket_desk, tmp_path / "model")
