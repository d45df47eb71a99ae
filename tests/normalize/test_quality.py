"""The bundled models keep their floors."""

import pytest

import unsnarl
from unsnarl.analyses.normalize import metrics
from unsnarl.tasks.normalize.corpora import read_posts


@pytest.mark.parametrize(
    ("folder", "model", "split", "metric", "floor"),
    [
        ("wnut2015", "en-wnut", "test", "F1", 87),
        ("multilexnorm/en", "en", "test", "ERR", 75.6),
        ("multilexnorm/de", "de", "dev", "ERR", 52),
    ],
)
def test_floors(data, folder, model, split, metric, floor):
    source = data / "normalize" / folder
    (scores,) = unsnarl.evaluate("normalize", source, model=model, split=split).values()
    assert scores[metric] >= floor


def test_the_scorer_agrees_with_the_organisers(data):
    train, test = (
        read_posts(data / f"normalize/multilexnorm/en/{split}.norm.gz")
        for split in ("train", "test")
    )
    baseline = metrics.score(test, metrics.most_frequent_replacement(train, test))
    assert baseline["ERR"] == pytest.approx(64.93, abs=0.005)
