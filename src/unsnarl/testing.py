"""What every method must do, as checks that a plugin can run with pytest or without.

For example:

    @pytest.mark.parametrize("check", CHECKS)
    def test_my_method(check):
        check(Subject("threads", method="mine"))
"""

import math
import tempfile
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from unsnarl.api.analysis import SAMPLE
from unsnarl.api.reading import read
from unsnarl.loading import Plan
from unsnarl.models import save_model
from unsnarl.types import Analyzed, Message

TOLERANCE = 1e-6
_AWKWARD_TEXTS = ("", " \n", "\ud83d", "🙂", "c u tmrw, Ada", "я не знаю", "好", "ab" * 1500)


def awkward_chat() -> list[Message]:
    """Some of the demo's chat, one long recorded thread, and messages with little to go by."""
    sample = list(read(SAMPLE))
    start = datetime(2030, 1, 1, tzinfo=UTC)
    thread = [
        Message(
            id=f"long {n}",
            channel="long",
            time=start + timedelta(minutes=n),
            author=message.author,
            text=message.text,
            root="long 0",
        )
        for n, message in enumerate(sample[-30:])
    ]
    odd = [
        Message(id=f"odd {n}", text=text, reply_to=f"odd {n - 1}")
        for n, text in enumerate(_AWKWARD_TEXTS)
    ]
    return [*sample[:40], Message(id="join", text="joined", system=True), *thread, *odd]


class Subject:
    """A task's method or model, and the chat to try it on. `options` are those of `Plan`."""

    def __init__(self, task: str, chat: Iterable[Message] | None = None, **options: Any) -> None:
        self.task, self.options = task, options
        self.chat = awkward_chat() if chat is None else list(chat)

    def plan(self, **options: Any) -> Plan:
        return Plan([self.task], **self.options | options)

    def run(self, batch_size: int | None = None, **options: Any) -> list[Analyzed]:
        """By default, in one batch."""
        return list(self.plan(**options).pipeline().run(self.chat, batch_size or len(self.chat)))

    @cached_property
    def results(self) -> list[Analyzed]:
        return self.run()


def empty_input_works(subject: Subject) -> None:
    pipeline = subject.plan().pipeline()
    _require([*pipeline.feed([]), *pipeline.finish()] == [], "empty input gave results")


def each_message_is_answered_in_order(subject: Subject) -> None:
    answered = [result.message for result in subject.results]
    _require(answered == subject.chat, f"{len(subject.chat)} messages gave {len(answered)} results")


def batch_size_changes_nothing(subject: Subject) -> None:
    for size in (1, 17):
        _compare(subject.run(size), subject.results, TOLERANCE, f"in batches of {size}")


def live_use_has_no_delay(subject: Subject) -> None:
    """And a stream of single messages equals one batch."""
    pipeline, results = subject.plan(live=True).pipeline(), list[Analyzed]()
    for count, message in enumerate(subject.chat, 1):
        results += pipeline.feed([message])
        _require(len(results) == count, f"message {message.id!r} was held back in live use")
    _compare(results, subject.run(live=True), TOLERANCE, "when fed alone in live use")


def runs_repeat_exactly(subject: Subject) -> None:
    """Even when one plan has just run another stream."""
    plan, expected = subject.plan(), subject.results
    list(plan.pipeline().run(subject.chat[::5]))
    again = list(plan.pipeline().run(subject.chat, len(subject.chat)))
    _compare(again, expected, 0, "in a second run")


def a_reloaded_model_equals_the_saved_one(subject: Subject) -> None:
    model = subject.plan().steps[subject.task].setup.model
    # A method may borrow another's bundled model. The copy is its own.
    manifest = replace(
        model.manifest, method=subject.options.get("method") or model.manifest.method
    )
    with tempfile.TemporaryDirectory() as folder:
        save_model(Path(folder), manifest, {file: model.read(file) for file in manifest.files})
        reloaded = subject.run(model=folder)
    _compare(reloaded, subject.results, 0, "with a saved copy of the model")


CHECKS = (
    empty_input_works,
    each_message_is_answered_in_order,
    batch_size_changes_nothing,
    live_use_has_no_delay,
    runs_repeat_exactly,
    a_reloaded_model_equals_the_saved_one,
)


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def _compare(
    found: Sequence[Analyzed], expected: Sequence[Analyzed], tolerance: float, when: str
) -> None:
    _require(len(found) == len(expected), f"{len(found)} results of {len(expected)} came {when}")
    for one, other in zip(found, expected, strict=True):
        # What cannot be turned into plain values cannot be written either.
        new, old = msgspec.to_builtins((one.annotations, other.annotations))
        if not _agree(new, old, tolerance):
            raise AssertionError(f"message {one.message.id!r} gave {new} {when}, and not {old}")


def _agree(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=0, abs_tol=tolerance)
    if isinstance(one, dict) and isinstance(other, dict):
        return _agree(list(one.items()), list(other.items()), tolerance)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        pairs = zip(one, other, strict=False)
        return len(one) == len(other) and all(_agree(*pair, tolerance) for pair in pairs)
    return bool(one == other)
