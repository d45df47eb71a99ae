"""Metrics, training and the published methods."""

import json
import logging
import subprocess
import sys
from random import Random

import pytest

import unsnarl
from unsnarl.analyses.segments import metrics
from unsnarl.api.analysis import SAMPLE
from unsnarl.errors import InputError, ModelError

TINY = {
    "default": {"from_scratch": True, "width": 16, "cue_width": 8, "epochs": 8, "batch_size": 64},
    "tesey": {
        "width": 24,
        "heads": 2,
        "layers": 1,
        "epochs": 6,
        "batch_size": 64,
        "learning_rate": 0.01,
    },
    "bilstm": {"width": 16, "layers": 1, "epochs": 6, "batch_size": 64, "learning_rate": 0.02},
    "pairwise": {},
    "graphseg": {},
}


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("count", range(5, 65, 4))
def test_pk_and_windowdiff_are_those_of_segeval(count):
    rng = Random(count)
    pair = [[1, *(int(rng.random() < 0.2) for _ in range(count))] for _ in range(2)]
    segeval = pytest.importorskip("segeval", reason="segeval is not installed")
    truth, found = ([len(run) + 1 for run in "".join(map(str, x)).split("1")[1:]] for x in pair)
    ours = metrics.score([pair[0]], [pair[1]])
    assert ours["Pk"] == pytest.approx(100 * float(segeval.pk(found, truth)))
    assert ours["WD"] == pytest.approx(100 * float(segeval.window_diff(found, truth)))


def test_f1_is_pooled_and_never_counts_a_first_sentence():
    scores = metrics.score([[1, 1, 0, 1], [1, 0, 0]], [[1, 1, 0, 0], [1, 0, 1]])
    assert scores["F1"] == 50


@pytest.mark.parametrize("method", TINY)
def test_each_method_learns_and_runs_through_the_same_commands(cli, corpus, method, tmp_path, wall):
    if method in ("default", "tesey", "bilstm"):
        pytest.importorskip("torch", reason="needs the train extra")
    folder = tmp_path / "model"
    unsnarl.train("segments", corpus, folder, method=method, encoder="encoder", config=TINY[method])
    run = cli("evaluate", "segments", corpus, "--model", folder, "--split", "test", "--json")
    (scores,) = json.loads(run.out)["scores"].values()
    assert scores["F1"] > 70
    assert len(unsnarl.segment(wall, model=folder)) > 1


def test_a_model_for_one_unit_cuts_that_and_refuses_the_others(cli, corpus, tmp_path, wall):
    folder = tmp_path / "model"
    unsnarl.train("segments", corpus, folder, method="pairwise", encoder="encoder", unit="section")
    assert len(unsnarl.segment(wall, model=folder, unit="section")) > 1
    refused = cli("analyze", SAMPLE, "--model", folder)
    assert (refused.status, "--unit section" in refused.err) == (1, True)


def test_tesey_keeps_vectors_draws_curves_and_resumes(corpus, tmp_path, tiny_transformer, caplog):
    settings = TINY["tesey"] | {"epochs": 3, "vectors": str(tmp_path / "vectors.jsonl")}
    (config := tmp_path / "tesey.yaml").write_text(
        "".join(f"{k}: {v}\n" for k, v in settings.items())
    )

    def train(name):
        options = {"method": "tesey", "encoder": tiny_transformer, "config": config}
        unsnarl.train("segments", corpus, tmp_path / name, **options)
        return (tmp_path / name / "curves.csv").read_text()

    def interrupt(record):
        if record.getMessage().startswith("Epoch 2"):
            raise KeyboardInterrupt
        return True

    caplog.set_level(logging.INFO, "unsnarl")
    with caplog.filtering(interrupt), pytest.raises(KeyboardInterrupt):
        train("resumed")
    resumed = train("resumed")
    assert "from epoch 3" in caplog.text
    assert resumed == train("whole")
    with (tmp_path / "vectors.jsonl").open() as kept:
        assert json.loads(next(kept)).keys() >= {"sentence_embeddings", "labels"}


def test_corrected_topics_adapt_the_bundled_model_without_torch(dialogue, tmp_path):
    """These people take each question and its answer for a topic."""
    rows = [
        row | {"channel": f"desk{copy}", "segment": str(at // 2)}
        for copy in range(10)
        for at, row in enumerate(dialogue)
    ]
    (tmp_path / "own.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    script = (
        "import sys, unsnarl; sys.modules['torch'] = None;"
        "done = unsnarl.train('segments', 'own.jsonl', 'model');"
        "print(*(s['F1'] for each in (done.before, done.after) for s in each.values()))"
    )
    out = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    before, after = map(float, out.split())
    assert after > before + 20
    prose = "One thing. Then another thing. And a third."
    assert unsnarl.segment(prose, model=tmp_path / "model") == unsnarl.segment(prose)


def test_a_model_refuses_a_unit_that_it_did_not_learn(corpus, tmp_path):
    unsnarl.train(
        "segments", corpus, tmp_path / "m", method="pairwise", encoder="encoder", unit="section"
    )
    with pytest.raises(ModelError, match="--unit section"):
        unsnarl.segment("One. Two.", model=tmp_path / "m")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[["One.", 1], ["Two.", 2]]\n', "line 1"),
        ('[["One.", 1], ["Two.", 1]]\n', "Label another"),
        ('{"text": "hi", "subject": "a"}\n', "subject"),
    ],
)
def test_unusable_labels_are_explained(tmp_path, content, cause):
    (tmp_path / "own.jsonl").write_text(content)
    with pytest.raises(InputError, match=cause):
        unsnarl.train("segments", tmp_path / "own.jsonl", tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "metric", "worst"),
    [("ru_blog", "WD", 42), ("dlg_superdialseg", "Pk", 26)],
)
def test_the_bundled_model_keeps_its_quality_on_dev(data, name, metric, worst):
    (scores,) = unsnarl.evaluate("segments", data / "segments" / name).values()
    assert scores[metric] < worst
