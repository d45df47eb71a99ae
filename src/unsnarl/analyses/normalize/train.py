"""Trains the default method: from scratch, or by adding a user's corrections to a model."""

from collections.abc import Iterator, Sequence

import numpy as np
import safetensors.numpy
from msgspec.structs import asdict, replace

from unsnarl.analyses.normalize import capitals, context, fit
from unsnarl.analyses.normalize.lexicon import FILE as LEXICON
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Collection, Post
from unsnarl.analyses.normalize.ranker import WEIGHTS
from unsnarl.analyses.normalize.speller import CAPITALS, MEMORY, Reach
from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.analyses.training import Job, Trained
from unsnarl.models import BUNDLED, Manifest, Model, bundled_models

THRESHOLD = 0.5
#: A user's correction counts as this many labelled tweets: it was made on purpose, and in place.
OWN_WEIGHT = 5
#: A labelled example counts as this many made-up ones.
LABELLED_WEIGHT = 3


def train(job: Job[Collection]) -> Trained:
    settings, posts = job.settings(fit.Settings), [p for each in job.data for p in each.posts]
    if job.base:
        return _adapted(job.base, posts)
    reach = reach_for(settings.language or job.data[0].language)
    return from_scratch(posts, reach.lexicon(), reach, settings)


def reach_for(language: str) -> Reach:
    """A language with no bundled lexicon is learned from its labels alone."""
    for model in bundled_models():
        if model.name == language and model.manifest.task == "normalize":
            return Reach.borrowed_from(model)
    return Reach()


def from_scratch(
    posts: Sequence[Post],
    lexicon: Lexicon,
    reach: Reach,
    settings: fit.Settings,
    more: Sequence[fit.Examples] = (),
) -> Trained:
    """`more` holds made-up examples, to learn from beside the posts."""
    labelled = list(fit.out_of_fold(posts, lexicon, settings.folds))
    weighed = [*labelled * LABELLED_WEIGHT, *more] if more else labelled
    network = fit.fit(fit.Examples.joined(weighed), settings)
    arrays = {WEIGHTS: network.arrays, MEMORY: Memory().plus(posts).arrays()}
    if capitals.corrects_capitals(posts):
        examples = fit.Examples.joined(list(_capital_examples(posts, lexicon, settings.folds)))
        chooser = fit.fit(examples, replace(settings, members=1, noise=settings.noise / 2))
        arrays[CAPITALS] = capitals.Capitals(capitals.habits_of(posts), chooser).arrays()
    manifest = Manifest(
        task="normalize",
        method="default",
        description="Ranks each word's candidate spellings in context, with a small network.",
        features=list(context.NAMES),
        thresholds={"edit": THRESHOLD},
        config=asdict(settings) | asdict(reach),
    )
    return Trained(manifest, {name: safetensors.numpy.save(each) for name, each in arrays.items()})


def _adapted(base: Model, posts: Sequence[Post]) -> Trained:
    """The ranker has learned how far to trust counts, so new counts are all that it needs."""
    files = {name: base.read(name) for name in base.manifest.files}
    memory = Memory.from_arrays(base.arrays(MEMORY)).plus([*posts] * OWN_WEIGHT)
    files[MEMORY] = safetensors.numpy.save(memory.arrays())
    config = base.manifest.config
    if base.folder.parent == BUNDLED:
        files.pop(LEXICON, None)
        config = config | asdict(Reach.borrowed_from(base))
    description = f"The model {base.folder.name}, with your own corrections."
    manifest = replace(base.manifest, description=description, config=config, licence="")
    return Trained(manifest, files)


def _capital_examples(
    posts: Sequence[Post], lexicon: Lexicon, folds: int
) -> Iterator[fit.Examples]:
    for others, own in fit.folds(posts, folds):
        habits = capitals.habits_of(others)
        for tokens, forms in own:
            # As the ranker would hand them over if it were always right.
            drafts = [
                token
                if lowered(form or token) == lowered(token)
                else capitals.written_like(token, lowered(form or ""))
                for token, form in zip(tokens, forms, strict=True)
            ]
            for at, ways, rows in capitals.choices(tokens, drafts, habits, lexicon):
                right = np.array([way == forms[at] for way in ways])
                yield fit.Examples(np.array(rows, np.float32), right, np.array([len(ways)]))
