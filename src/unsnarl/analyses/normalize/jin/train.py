"""Trains a forest for each mode. Counts are out of fold, so that it also meets unseen tokens."""

from collections.abc import Sequence

import msgspec
import safetensors.numpy
from msgspec.structs import asdict
from sklearn.ensemble import RandomForestClassifier

from unsnarl.analyses.normalize.dictionaries import read_dictionary
from unsnarl.analyses.normalize.fit import folds
from unsnarl.analyses.normalize.jin import forest, method
from unsnarl.analyses.normalize.jin.candidates import NAMES, Candidates
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Collection, Post
from unsnarl.analyses.normalize.speller import MEMORY
from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.analyses.normalize.tables import Arrays, pack
from unsnarl.analyses.normalize.train import reach_for
from unsnarl.analyses.settings import Natural, Several
from unsnarl.analyses.training import Job, Trained
from unsnarl.errors import InputError, UsageError
from unsnarl.models import Manifest


class Settings(msgspec.Struct, frozen=True):
    #: Train only the constrained forest.
    constrained: bool = False
    #: Files of outside pairs, for the unconstrained one.
    dictionary: tuple[str, ...] = ()
    folds: Several = 10
    trees: Several = 50
    leaves: Several = 300
    seed: Natural = 0


def train(job: Job[Collection]) -> Trained:
    settings, posts = job.settings(Settings), [p for each in job.data for p in each.posts]
    if settings.constrained and settings.dictionary:
        raise UsageError("The constrained method uses no outside pairs. Leave out --dictionary.")
    reach = reach_for(job.data[0].language)
    arrays = {
        MEMORY: Memory(Memory().plus(posts).forms).arrays(),
        method.CONSTRAINED: _forest(posts, None, settings) | {"pairs": pack({})},
    }
    if not settings.constrained:
        pairs = read_dictionary(*settings.dictionary)
        outside = method.outside_pairs(reach.lexicon(), pairs)
        arrays[method.UNCONSTRAINED] = _forest(posts, outside, settings) | {"pairs": pack(pairs)}
    manifest = Manifest(
        task="normalize",
        method="jin",
        description="The method of Jin (W-NUT 2015): a random forest judges each candidate.",
        features=list(NAMES),
        thresholds={"edit": 0.5},
        config=asdict(settings) | asdict(reach) | {"dictionary": len(settings.dictionary)},
    )
    return Trained(manifest, {name: safetensors.numpy.save(each) for name, each in arrays.items()})


def _forest(posts: Sequence[Post], outside: method.Pairs | None, settings: Settings) -> Arrays:
    rows, right = [], []
    for others, own in folds(posts, settings.folds):
        candidates = Candidates(Memory().plus(others), outside or {}, constrained=outside is None)
        for tokens, forms in own:
            for at, form, row in candidates.described(tokens):
                rows.append(row)
                right.append(form == lowered(forms[at] or ""))
    if len(set(right)) < 2:
        raise InputError("These posts hold too few changes to learn from. Give more of them.")
    classifier = RandomForestClassifier(
        settings.trees, max_leaf_nodes=settings.leaves, random_state=settings.seed
    )
    return forest.exported(classifier.fit(rows, right))
