"""The methods that `--method` chooses from."""

from functools import lru_cache, partial

from unsnarl.analyses.contract import Method, Setup
from unsnarl.analyses.normalize import context
from unsnarl.analyses.normalize.dictionaries import user_words
from unsnarl.analyses.normalize.network import Network
from unsnarl.analyses.normalize.normalizer import Normalizer
from unsnarl.analyses.normalize.ranker import WEIGHTS, Ranker
from unsnarl.analyses.normalize.speller import Speller
from unsnarl.errors import UsageError
from unsnarl.models import Model

_HERE = "unsnarl.analyses.normalize"


@lru_cache(maxsize=3)
def _speller(model: Model) -> Speller:
    """A loaded model remembers the words it has met, so it is kept for the next stream."""
    model.check_features(context.NAMES)
    return Speller(model, partial(Ranker, network=Network(model.arrays(WEIGHTS))))


def _start(setup: Setup) -> Normalizer:
    if setup.options.get("constrained"):
        raise UsageError("--constrained is a mode of --method jin. Give both, or neither.")
    dictionary = {word: forms[0] for word, forms in user_words(setup.options).items()}
    return Normalizer(
        _speller(setup.model), dictionary, lang=setup.options.get("lang"), live=setup.live
    )


@lru_cache(maxsize=1)
def _jin_speller(model: Model, pairs: tuple[tuple[str, ...], ...], constrained: bool) -> Speller:
    """Each of `pairs` is a word and then its forms."""
    from unsnarl.analyses.normalize.jin.method import load

    return load(model, {word: forms for word, *forms in pairs}, constrained=constrained)


def _start_jin(setup: Setup) -> Normalizer:
    """Here a dictionary's pairs are only candidates, as in the paper."""
    words = user_words(setup.options)
    kept = {word: word for word, forms in words.items() if forms[0] == word}
    pairs = tuple((word, *forms) for word, forms in words.items() if word not in kept)
    speller = _jin_speller(setup.model, pairs, bool(setup.options.get("constrained")))
    return Normalizer(speller, kept, lang=setup.options.get("lang"), live=setup.live)


DEFAULT = Method(_start, f"{_HERE}.train:train", "en", shares_encoder=False, by_language=True)
JIN = Method(_start_jin, f"{_HERE}.jin.train:train", "en-jin", shares_encoder=False)
