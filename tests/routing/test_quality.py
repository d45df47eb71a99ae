"""The metric, and the bundled model's quality on the development sets."""

import numpy as np
import pytest

import unsnarl
from unsnarl.analyses.routing.metrics import catch


def test_catch_counts_only_what_is_surer_than_the_confident_mistakes():
    truth = np.arange(2000) % 2
    sure = np.repeat([0.99, 0.6, 0.1], [1000, 900, 100])
    table = np.where(np.eye(2)[truth], sure[:, None], 1 - sure[:, None])
    assert catch(table, truth) == pytest.approx(50, abs=2)


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("reddit5", {"accuracy": 86, "catch": 65}),
        ("clojurians_slack", {"accuracy": 43, "top3": 68}),
    ],
)
def test_dev(data, name, floors):
    scores = unsnarl.evaluate("routing", data / "routing" / name)[f"{name} dev"]
    assert all(scores[metric] >= floor for metric, floor in floors.items()), scores
    assert scores["false_nudges"] <= 2
