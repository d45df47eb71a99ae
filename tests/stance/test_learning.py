"""Training each method, and reading labels."""

import csv
import json
import shutil

import pytest

import unsnarl
from unsnarl.analyses.stance.teacher import Teacher
from unsnarl.analyses.stance.voice import exchange
from unsnarl.errors import InputError, ModelError
from unsnarl.models import open_model, save_model

CLASSIFIERS = [
    "naive-bayes",
    "svm",
    "random-forest",
    "nearest-neighbours",
    "adaboost",
    "perceptron",
]
HELD_OUT = "held-out conversations"


def test_own_labels_adapt_the_bundled_model(jsonl, slang, tmp_path):
    # Here "thanks" is counted as support, which the bundled model does not do.
    wording = {"attack": "that's wrong", "support": "thanks", "neutral": "which version?"}
    pairs = [pair | {"reply": wording[pair["label"]]} for pair in slang]
    training = unsnarl.train("stance", jsonl(pairs), tmp_path / "model")
    assert training.before[HELD_OUT]["macro_f1"] < 70 < training.after[HELD_OUT]["macro_f1"]
    assert "iac" in (tmp_path / "model" / "README.md").read_text()


def test_adapting_learns_local_words_and_keeps_the_rest(jsonl, slang, tmp_path):
    claim, first, second = "the queue feeds it", tmp_path / "first", tmp_path / "second"
    unsnarl.train("stance", jsonl(slang), first)
    # A later round of corrections builds on the earlier one.
    later = [pair | {"reply": "yeet"} for pair in slang if pair["label"] == "attack"]
    unsnarl.train("stance", jsonl(later[:20]), second, model=first)
    expected = {"cap": "attack", "based": "support", "yeet": "attack", "I agree": "support"}
    assert {word: unsnarl.stance(word, claim, model=second).stance for word in expected} == expected


def test_a_student_learns_from_scratch(jsonl, slang, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    config = {"from_scratch": True, "epochs": 8, "batch_tokens": 64}
    unsnarl.train("stance", jsonl(slang), tmp_path / "model", config=config)
    assert (
        unsnarl.stance("cap index", "the queue feeds it", model=tmp_path / "model").stance
        == "attack"
    )


def test_a_transformer_is_fine_tuned_and_run(cli, jsonl, slang, tiny_transformer, tmp_path):
    settings = (
        "{epochs: 12, learning_rate: 0.01, batch_tokens: 400, parent_tokens: 2, reply_tokens: 4}"
    )
    (tmp_path / "config.yaml").write_text(settings)
    with_encoder = "--encoder", tiny_transformer
    trained = cli(
        "train", "stance", jsonl(slang), *with_encoder, "--config", "config.yaml", "-o", "m"
    )
    assert trained.status == 0
    assert unsnarl.evaluate("stance", jsonl(slang), model="m")["pairs.jsonl"]["accuracy"] > 90

    chat = jsonl(
        [{"id": "1", "text": "it is"}, {"text": "cap cache", "reply_to": "1"}], "chat.jsonl"
    )
    result = cli("stance", chat, "--model", "m", *with_encoder)
    assert json.loads(result.out.splitlines()[1])["stance"] == "attack"
    assert "train stance" in cli("stance", chat, *with_encoder).err


def test_the_shortcut_for_deberta_changes_no_score(tiny_transformer, tmp_path):
    import torch
    import transformers

    config = transformers.DebertaV2Config(
        vocab_size=80,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        relative_attention=True,
        position_buckets=64,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        initializer_range=0.3,
        num_labels=3,
    )
    plain = transformers.DebertaV2ForSequenceClassification(config).eval()
    plain.save_pretrained(tmp_path)
    shutil.copy(f"{tiny_transformer}/tokenizer.json", tmp_path)
    teacher = Teacher(tmp_path, reply_tokens=100, parent_tokens=100)
    for repeats in (1, 4, 9):
        (encoded,) = teacher.encode([exchange("it is so", "no it is not " * repeats)])
        expected = plain(torch.tensor([encoded[0]])).logits
        assert torch.allclose(teacher.logits([encoded]).cpu(), expected, atol=1e-4)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_published_classifier_is_studied_saved_and_run(jsonl, slang, tmp_path, classifier):
    pytest.importorskip("skops", reason="needs the train extra")
    config, folder = {"classifiers": [classifier], "folds": 3}, tmp_path / "model"
    training = unsnarl.train("stance", jsonl(slang), folder, method="features", config=config)
    assert training.after[HELD_OUT]["accuracy"] > 90
    trials = list(csv.DictReader((folder / "comparison.csv").read_text().splitlines()))
    assert {"all", "reply edges", "length"} <= {trial["feature_set"] for trial in trials}
    assert classifier in (folder / "folds.svg").read_text()


def test_a_classifier_with_a_strange_type_is_refused(jsonl, slang, tmp_path):
    skops = pytest.importorskip("skops.io", reason="needs the train extra")
    config, folder = {"classifiers": ["naive-bayes"]}, tmp_path / "model"
    unsnarl.train("stance", jsonl(slang), folder, method="features", config=config)
    manifest = open_model(folder, "stance").manifest
    save_model(folder, manifest, {"classifier.skops": skops.dumps(json.JSONEncoder())})
    with pytest.raises(ModelError, match="JSONEncoder"):
        unsnarl.stance("no", model=folder)


def test_weak_labels_follow_the_rules(cli, jsonl):
    tree = [
        ("post", None, "op", "CMV: tea beats coffee"),
        ("first", "post", "a", "Coffee wakes you up."),
        ("gone", "post", None, "[removed]"),
        ("won", "first", "op", "So it does. ∆"),
        ("bot 1", "won", "DeltaBot", "Confirmed: 1 delta awarded"),
        ("unconfirmed", "first", "b", "∆"),
        ("bot 2", "unconfirmed", "DeltaBot", "This delta is currently disallowed"),
        ("quoted", "first", "c", "> ∆\nwhy?"),
        ("bot 3", "quoted", "DeltaBot", "Confirmed: 1 delta awarded"),
        ("agrees", "quoted", "d", "You're right."),
    ]
    chat = jsonl(dict(zip(("id", "reply_to", "author", "text"), row, strict=True)) for row in tree)
    rows = map(json.loads, cli("stance", chat, "--weak-labels").out.splitlines())
    labels = {row["id"]: row["label"] for row in rows}
    assert labels == {"first": "attack", "won": "support", "agrees": None}


def test_labels_in_an_export(jsonl):
    chat = [
        {"id": "1", "text": "we should pin the compiler"},
        {"id": "2", "text": "+1", "reply_to": "1", "side": "Agree"},
        {"id": "3", "text": "that's wrong", "reply_to": "1", "side": "attack"},
        {"id": "4", "text": "hm", "reply_to": "1"},
    ]
    assert unsnarl.evaluate("stance", jsonl(chat), label="side")["pairs.jsonl"]["accuracy"] == 100
    with pytest.raises(InputError, match="--label"):
        unsnarl.evaluate("stance", jsonl(chat))


def test_a_label_that_is_no_stance_is_named(jsonl):
    with pytest.raises(InputError, match="line 1: 'angry' is no stance"):
        unsnarl.evaluate("stance", jsonl([{"reply": "no", "label": "angry"}]))
