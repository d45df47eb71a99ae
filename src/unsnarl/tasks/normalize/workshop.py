"""Chooses the data that `train normalize` and `evaluate normalize` use, and scores a model."""

from collections.abc import Sequence

from unsnarl.analyses.normalize import metrics
from unsnarl.analyses.normalize.posts import Collection, Post, Tokenized
from unsnarl.errors import InputError
from unsnarl.formats import read
from unsnarl.tasks import Lesson, Run, Source
from unsnarl.tasks.normalize.corpora import find_corpora, holds_tokens, read_posts
from unsnarl.tasks.normalize.corrections import corrected
from unsnarl.types import Normalized

#: One conversation in this many is held out, where there are enough to spare any.
_HELD_OUT_EVERY, _ENOUGH = 5, 50


def lesson(source: Source) -> Lesson:
    if not (corpora := find_corpora(source.path)):
        train, held_out = _own(source)
        sets = {"held-out posts": held_out} if held_out else {}
        return Lesson([Collection("en", train)], {**sets}, {source.path.name: "your own"}, True)
    # A test split is trained on only if it is asked for by name.
    chosen = source.choose(corpora, ["train", "dev"])
    if len(chosen) > 1:
        raise InputError(
            f"{source.path} holds {len(chosen)} sets, and a model learns one language and "
            f"convention. Give the folder of one, such as {chosen[0].file.parent}."
        )
    (corpus,) = chosen
    dev = {
        c.title: c.read()
        for c in corpora
        if c.split == "dev" and c.name == corpus.name and c != corpus
    }
    train_set = Collection(corpus.language, corpus.read())
    return Lesson([train_set], {**dev}, {corpus.title: corpus.credit}, adapts=False)


def test_sets(source: Source) -> dict[str, Sequence[Post]]:
    if corpora := find_corpora(source.path):
        if len({corpus.language for corpus in corpora}) > 1:
            corpora = [corpus for corpus in corpora if corpus.language == "en"] or corpora
            source.receipt.notes.append("For another language, give its folder and its --model")
        return {c.title: c.read() for c in source.choose(corpora, ["dev", "test", "train"])}
    train, held_out = _own(source)
    if source.split is None:
        return {source.path.name: [*train, *held_out]}
    return {"training posts": train} if source.split == "train" else {"held-out posts": held_out}


def score(data: Sequence[Post], run: Run) -> dict[str, float]:
    messages = [Tokenized.of(post.tokens) for post in data]
    results = zip(messages, run(messages), strict=True)
    return metrics.score(data, (m.output(result.get(Normalized).edits) for m, result in results))


def _own(source: Source) -> tuple[list[Post], list[Post]]:
    if holds_tokens(source.path):
        groups = [[post] for post in read_posts(source.path)]
    else:
        groups = corrected(read([source.path], source.options, source.receipt), source.label)
    parts: tuple[list[Post], list[Post]] = ([], [])
    for number, group in enumerate(groups, 1):
        parts[len(groups) >= _ENOUGH and number % _HELD_OUT_EVERY == 0].extend(group)
    return parts
