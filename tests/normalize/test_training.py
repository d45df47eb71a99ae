"""Learning from corrections and from labelled tokens, with none of the public data."""

import json
import random
from pathlib import Path

import pytest

import unsnarl
from unsnarl import normalize

NOISE = {"plz": "please", "da": "the", "gud": "good", "alot": "a lot"}


def posts(count):
    rng, words = random.Random(0), [*NOISE, "please", "the", "good", "tea", "is", "here", "we"]
    for _ in range(count):
        tokens = rng.choices(words, k=6)
        yield tokens, [NOISE.get(token, token) for token in tokens]


def test_corrections_adapt_the_bundled_model(tmp_path):
    rows = [
        {"text": "im wfo today", "normalized": "i'm working from the office today"},
        {"text": "wfo again, pls call", "normalized": "working from the office again, please call"},
        {"text": "ask on the servr", "normalized": "ask on the servr"},
    ]
    (tmp_path / "own.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    unsnarl.train("normalize", tmp_path / "own.jsonl", tmp_path / "model")
    texts = ["she is wfo tmrw", "we should restart the servr today"]
    assert normalize(texts) == ["she is wfo tomorrow", "we should restart the server today"]
    assert normalize(texts, model=tmp_path / "model") == [
        "she is working from the office tomorrow",
        texts[1],
    ]


@pytest.mark.parametrize("method", ["default", "jin"])
def test_training_from_scratch_on_columns(cli, method):
    blocks = ("".join(f"{t}\t{f}\n" for t, f in zip(*post, strict=True)) for post in posts(100))
    Path("own.norm").write_text("\n".join(blocks))
    Path("settings.yaml").write_text("from_scratch: true\nfolds: 2\n")
    Path("pairs.txt").write_text("12\tgud | good | god\n")
    arguments = ("normalize", "own.norm", "--method", method)
    arguments += ("--dictionary", "pairs.txt") * (method == "jin")
    assert cli("train", *arguments, "--config", "settings.yaml", "-o", "model").status == 0
    run = cli("evaluate", *arguments, "--model", "model", "--split", "dev", "--json")
    assert json.loads(run.out)["scores"]["held-out posts"]["F1"] > 95


def test_the_metrics_are_the_official_ones(tmp_path):
    """Of three changes needed, one is made, one is made wrongly and one is missed."""
    post = {"input": ["thx", "ppl", "the", "cat"], "output": ["thanks", "pupils", "a", "cat"]}
    (tmp_path / "posts.json").write_text(json.dumps([post]))
    (scores,) = unsnarl.evaluate("normalize", tmp_path / "posts.json").values()
    assert scores == pytest.approx({"precision": 50, "recall": 100 / 3, "F1": 40, "ERR": 100 / 3})


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"input": ["a", "b"], "output": ["a"]}', "one output"), ('{"text": "a"}', "--label")],
)
def test_bad_labels_name_their_cause(cli, content, cause):
    Path("own.jsonl").write_text(content + "\n")
    run = cli("train", "normalize", "own.jsonl", "-o", "model")
    assert (run.status, Path("model").exists()) == (1, False)
    assert cause in run.err
