from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unsnarl import Link
from unsnarl.analyses.probabilities import calibration_error
from unsnarl.analyses.threads import metrics
from unsnarl.analyses.threads.labels import score
from unsnarl.tasks.threads.corpora import find_corpora

partitions = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=20)


def link_to_previous(messages):
    previous = None
    for message in messages:
        parent = message.id if message.system or previous is None else previous
        previous = previous if message.system else message.id
        yield Link(parent, "", 1, 1, "inferred")


def test_the_previous_message_baseline_gives_the_published_figures(data):
    with find_corpora(data / "threads/ubuntu-irc/test.tar.xz") as (corpus,):
        logs = corpus.read()
    scores = score(logs, [list(link_to_previous(log.messages)) for log in logs])
    assert sum(len(parents) for log in logs for parents in log.parents.values()) == 5187
    published = {"link_f1": 35.0, "inverse_vi": 66.1, "one_to_one": 27.6, "exact_f": 0.0}
    assert {name: round(scores[name], 1) for name in published} == published


def test_a_worked_example():
    gold, predicted = "aaabbc", "xxyzzw"
    assert metrics.one_to_one(gold, predicted) == pytest.approx(100 * 5 / 6)
    assert metrics.exact_f(gold, predicted) == 50
    assert metrics.shen_f(gold, predicted) == pytest.approx((3 * 80 + 2 * 100 + 100) / 6)
    assert metrics.pair_accuracy(gold, predicted, [(0, 1), (0, 2), (2, 3), (3, 4)]) == 75
    assert metrics.link_f1([{1}, {1, 2}, {3}], [1, 2, 2]) == pytest.approx(200 * 2 / 7)
    assert calibration_error([0.9, 0.9, 0.2, 0.2], [True, False, False, False]) == (
        pytest.approx(30)
    )


@given(partitions)
def test_one_to_one_finds_the_best_pairing(pairs):
    best = max(sum(order[g] == p for g, p in pairs) for order in permutations(range(4)))
    assert metrics.one_to_one(*zip(*pairs, strict=True)) == pytest.approx(100 * best / len(pairs))


@given(partitions)
def test_renaming_conversations_is_a_perfect_score(pairs):
    gold = [g for g, _ in pairs]
    renamed = [f"t{g}" for g in gold]
    for metric in (metrics.inverse_vi, metrics.one_to_one, metrics.shen_f):
        assert metric(gold, renamed) == pytest.approx(100)
