"""Chooses the data that `train routing` and `evaluate routing` use, and scores a model on it."""

from collections.abc import Sequence

from msgspec.structs import replace

from unsnarl.analyses.routing import metrics
from unsnarl.analyses.routing.metrics import Workspace
from unsnarl.analyses.routing.visits import Visits
from unsnarl.errors import InputError, UsageError
from unsnarl.formats import read
from unsnarl.tasks import Lesson, Run, Source
from unsnarl.tasks.routing import corpora
from unsnarl.types import Message, Route

_HELD_OUT = "later openers"
#: The share of a user's own chat that is history. The rest is measured.
_HISTORY = 0.8


def lesson(source: Source) -> Lesson:
    name = source.path.resolve().name
    if not corpora.is_corpus(source.path):
        own = _own_workspace(source)
        # A method that tunes itself on later messages must not see the ones that measure it.
        return Lesson([_split(own.history)], {_HELD_OUT: [own]}, {name: "your own"}, adapts=True)
    if source.split not in (None, "train"):
        raise UsageError("Routing trains on the train split and tunes on dev. Leave out --split.")
    dev = corpora.workspace(source.path, "dev")
    credits = {f"{name} train": corpora.CREDITS.get(name, "your own")}
    return Lesson([dev], {f"{name} dev": [dev]}, credits, adapts=name not in corpora.CREDITS)


def test_sets(source: Source) -> dict[str, Sequence[Workspace]]:
    if not corpora.is_corpus(source.path):
        return {_HELD_OUT: [_own_workspace(source)]}
    if (split := source.split or "dev") not in corpora.SPLITS[1:]:
        raise UsageError("The train split is the router's history. Give --split dev or test.")
    return {f"{source.path.resolve().name} {split}": [corpora.workspace(source.path, split)]}


def score(data: Sequence[Workspace], run: Run) -> dict[str, float]:
    (workspace,) = data
    history, later, measured, learn = workspace
    routes = [result.get(Route) for result in run(later, history=history, learn=learn)]
    return metrics.score([later[at] for at in measured], [routes[at] for at in measured])


def _own_workspace(source: Source) -> Workspace:
    messages = list(read([source.path], source.options, source.receipt))
    if source.label:
        if not any(message.meta.get(source.label) for message in messages):
            raise InputError(f"No message in {source.path} has the field {source.label!r}.")
        messages = [_relabelled(message, source.label) for message in messages]
    workspace = _split(messages)
    if len({m.channel for m in workspace.history if m.channel and m.text}) < 2:
        raise InputError(
            f"Routing needs two channels or more, and the earlier {_HISTORY:.0%} of {source.path} "
            "has fewer. Give a whole workspace, or name the field that holds them with --label."
        )
    if not workspace.measured:
        raise InputError(f"No later message in {source.path} opens a conversation. Give more chat.")
    return workspace


def _relabelled(message: Message, label: str) -> Message:
    """A message with no label belongs where it was posted."""
    channel = message.meta.get(label)
    return replace(message, channel=str(channel).lstrip("#")) if channel else message


def _split(messages: Sequence[Message]) -> Workspace:
    visits, cut = Visits(), int(_HISTORY * len(messages))
    opens = [visits.note(m).opens and bool(m.channel and m.text) for m in messages]
    measured = [at for at, is_opener in enumerate(opens[cut:]) if is_opener]
    return Workspace(messages[:cut], messages[cut:], measured, learn=True)
