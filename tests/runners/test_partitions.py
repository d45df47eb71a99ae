"""Cutting a stream into partitions loses nothing, and does not show in the results."""

import pytest
from msgspec.structs import replace

import unsnarl
from unsnarl.runners.partitions import rounds

pytestmark = pytest.mark.usefixtures("small_partitions")


@pytest.mark.parametrize("count", [0, 1, 100, 101, 250, 251, 290, 500, 1234])
def test_every_message_has_one_owner(make_chat, count):
    chat = make_chat(count, seed=count)
    dealt = list(rounds(chat))
    assert [message for each in dealt for message in each.messages] == chat
    for each in dealt:
        for number, partition in enumerate(each.partitions):
            owned = [m for m, by in zip(each.messages, each.owners, strict=True) if by == number]
            assert [partition.messages[at] for at in partition.own] == owned
            assert 0 < len(owned) <= 100
            times = [message.time for message in partition.messages]
            assert times == sorted(set(times))


def test_long_messages_make_short_rounds(make_chat, monkeypatch):
    monkeypatch.setattr("unsnarl.runners.partitions.ROUND_CHARACTERS", 10_000)
    chat = [replace(message, text="x" * 1000) for message in make_chat(95)]
    dealt = list(rounds(chat))
    assert [len(each.messages) for each in dealt] == [10] * 9 + [5]
    assert [message for each in dealt for message in each.messages] == chat


@pytest.mark.parametrize("tasks", [None, ["threads"]])
def test_workers_give_exactly_what_one_core_does(make_chat, tasks):
    chat = make_chat(900)
    alone = list(unsnarl.analyze(chat, tasks, workers=1, include_system=True))
    assert [result.message for result in alone] == chat
    assert list(unsnarl.analyze(iter(chat), tasks, workers=3, include_system=True)) == alone


def test_conversations_and_segments_carry_on_across_cuts(make_chat):
    results = list(unsnarl.analyze(make_chat(1200), ["segments"], workers=1))
    by_id, latest = {result.id: result for result in results}, {}
    for result in results:
        assert result.thread == by_id[result.thread].thread
        if result.root is None:
            assert result.thread == by_id[result.parent].thread
        if not result.system:
            assert result.segment in (result.id, latest.get(result.thread))
            latest[result.thread] = result.segment


def test_a_reply_is_judged_against_its_parent_however_far_back(make_chat):
    chat, plan = make_chat(1200), unsnarl.Plan(["stance"], workers=1)
    pairs = list(zip(plan.run(chat), plan.pipeline().run(chat), strict=True))
    far = [(cut, whole) for cut, whole in pairs if cut.reply_to]
    assert sum(int(cut.id[1:]) - int(cut.reply_to[1:]) > 500 for cut, _ in far) > 10
    for cut, whole in far:
        assert cut.parent == whole.parent
        assert cut.stance_scores == pytest.approx(whole.stance_scores, abs=1e-6)


def test_cuts_change_few_decisions(sample):
    plan = unsnarl.Plan(["threads"], workers=1)
    pairs = zip(plan.run(sample), plan.pipeline().run(sample), strict=True)
    assert sum(cut.parent == whole.parent for cut, whole in pairs) > 0.95 * len(sample)


def test_segments_alone_are_the_same_on_workers(make_chat):
    chat = make_chat(500)
    assert list(unsnarl.segment(chat, workers=2)) == list(unsnarl.segment(chat, workers=1))


def test_a_plugin_that_reads_links_in_order_runs_after_the_workers(make_chat, monkeypatch):
    from dataclasses import replace as changed

    task = unsnarl.registry.task
    monkeypatch.setattr(
        "unsnarl.registry.task",
        lambda name: changed(task(name), per_channel=name == "threads"),
    )
    chat = make_chat(400)
    assert list(unsnarl.analyze(chat, workers=2)) == list(unsnarl.analyze(chat, workers=1))
