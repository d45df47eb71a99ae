"""The methods that `--method` chooses from."""

from collections.abc import Callable
from functools import lru_cache
from pkgutil import resolve_name

from unsnarl.analyses.contract import Method, Setup
from unsnarl.analyses.segments.labeller import Cutting, Labeller
from unsnarl.analyses.segments.passage import Scorer
from unsnarl.analyses.segments.topics import PATIENCE, TopicFinder
from unsnarl.models import Model

_HERE = "unsnarl.analyses.segments"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@lru_cache(maxsize=2)
def _scorer(loader: str, model: Model) -> Scorer:
    """A loaded model remembers the words it has met, so it is kept for the next stream."""
    load: Callable[[Model], Scorer] = resolve_name(f"{_HERE}.{loader}")
    return load(model)


def _method(loader: str, trainer: str, bundled: str | None = None) -> Method:
    """The loader is named and not imported, since two of them need torch."""
    shares_encoder = bundled is not None

    def start(setup: Setup) -> TopicFinder:
        labeller = Labeller(setup.model, _scorer(loader, setup.model), setup.encoder)
        options = setup.options
        cutting = options.get("cutting") or Cutting("topic", granularity=options.get("granularity"))
        patience = None if options.get("whole") else 0 if setup.live else PATIENCE
        return TopicFinder(labeller, cutting, patience, shares_encoder)

    encoder = None if shares_encoder else _MULTILINGUAL
    return Method(start, f"{_HERE}.{trainer}", bundled, encoder, shares_encoder)


DEFAULT = _method("tagger:Tagger.load", "train:train", bundled="segments")
TESEY = _method("published.neural:load", "published.train_neural:train_tesey")
BILSTM = _method("published.neural:load", "published.train_neural:train_bilstm")
PAIRWISE = _method("published.pairwise:load", "published.train:train_pairwise")
GRAPHSEG = _method("published.graphseg:load", "published.train:train_graphseg")
