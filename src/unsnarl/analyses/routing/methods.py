"""The methods that `--method` chooses from, and the streaming contract around a `Router`."""

from collections.abc import Callable, Sequence
from functools import partial
from pkgutil import resolve_name

from unsnarl.analyses.contract import Item, Method, Setup
from unsnarl.analyses.routing.router import Router
from unsnarl.analyses.routing.scorer import Scorer
from unsnarl.analyses.routing.settings import Settings
from unsnarl.types import Route

_HERE = "unsnarl.analyses.routing"


class Routing:
    """Options: `history` (messages), `learn`, `budget` and `descriptions` (name to `Channel`)."""

    def __init__(self, scorer: str, setup: Setup) -> None:
        options, settings = setup.options, setup.model.settings(Settings)
        make: Callable[[Setup, Settings], Scorer] = resolve_name(f"{_HERE}.{scorer}")
        self.router = Router(make(setup, settings), setup.encoder, settings, options.get("budget"))
        for name, channel in options.get("descriptions", {}).items():
            self.router.describe(name, channel)
        if "history" in options:
            self.router.learn(options["history"])
            self.router.settle()
        self._learn = "history" not in options or bool(options.get("learn"))

    def feed(self, items: Sequence[Item]) -> Sequence[Route]:
        return self.router.feed(items, learn=self._learn)

    def finish(self) -> Sequence[Route]:
        return []


def _published(name: str, scorer: str) -> Method:
    start = partial(Routing, f"published.{scorer}")
    return Method(start, f"{_HERE}.published.train:train_{name}", bundled=f"routing-{name}")


DEFAULT = Method(partial(Routing, "blend:Blend"), f"{_HERE}.train:train", bundled="routing")
WMD = _published("wmd", "wmd:Signatures")
DENSITY = _published("density", "comparisons:Density")
TFIDF = _published("tfidf", "comparisons:Tfidf")
LDA = _published("lda", "comparisons:Lda")
SUBWORD = _published("subword", "comparisons:Subword")
