"""Chooses the data that `train threads` and `evaluate threads` use, and scores a model on it."""

from collections.abc import Sequence

from unsnarl.analyses.threads import labels
from unsnarl.analyses.threads.labels import Log
from unsnarl.formats import read
from unsnarl.tasks import Lesson, Run, Source
from unsnarl.tasks.threads import exports
from unsnarl.tasks.threads.corpora import CREDITS, find_corpora
from unsnarl.types import Link

_HELD_OUT = "later conversations"


def lesson(source: Source) -> Lesson:
    with find_corpora(source.path) as corpora:
        if not corpora:
            earlier, later = exports.split(_own_log(source))
            return Lesson([earlier], {_HELD_OUT: [later]}, {source.path.name: "your own"}, True)
        # A test split is trained on only if it is asked for by name.
        chosen = source.choose(corpora, ["train", "dev", "pilot"])
        others = [corpus for corpus in corpora if corpus not in chosen]
        return Lesson(
            train=[log for corpus in chosen for log in corpus.read()],
            held_out={c.title: c.read() for c in others if c.split in ("dev", "pilot")},
            credits={corpus.title: CREDITS[corpus.name] for corpus in chosen},
            adapts=False,
        )


def test_sets(source: Source) -> dict[str, Sequence[Log]]:
    with find_corpora(source.path) as corpora:
        if corpora:
            chosen = source.choose(corpora, ["dev", "test", "pilot", "train"])
            return {corpus.title: corpus.read() for corpus in chosen}
    log = _own_log(source)
    if source.split is None:
        return {source.path.name: [log]}
    earlier, later = exports.split(log)
    return {"earlier conversations": [earlier]} if source.split == "train" else {_HELD_OUT: [later]}


def score(data: Sequence[Log], run: Run) -> dict[str, float]:
    return labels.score(data, [[result.get(Link) for result in run(log.messages)] for log in data])


def _own_log(source: Source) -> Log:
    messages = list(read([source.path], source.options, source.receipt))
    return exports.labelled_log(messages, source.label, source.receipt)
