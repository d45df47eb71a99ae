"""Make messy group chat readable, offline, on a laptop CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unsnarl.api.analysis import analyze, demo, threads
    from unsnarl.api.archive import Store
    from unsnarl.api.learning import evaluate, train
    from unsnarl.api.reading import read
    from unsnarl.api.writing import write
    from unsnarl.errors import UnsnarlError
    from unsnarl.insights import conversations, questions
    from unsnarl.loading import Plan
    from unsnarl.models import bundled_models
    from unsnarl.types import Analyzed, Link, Message, Receipt

__all__ = [
    "Analyzed",
    "Link",
    "Message",
    "Plan",
    "Receipt",
    "Store",
    "UnsnarlError",
    "analyze",
    "bundled_models",
    "conversations",
    "demo",
    "evaluate",
    "questions",
    "read",
    "threads",
    "train",
    "write",
]

# Names are imported when first used, so that `unsnarl --help` does not wait for NumPy.
_HOMES = {
    "api.analysis": ("analyze", "demo", "threads"),
    "api.archive": ("Store",),
    "api.learning": ("evaluate", "train"),
    "api.reading": ("read",),
    "api.writing": ("write",),
    "errors": ("UnsnarlError",),
    "insights": ("conversations", "questions"),
    "loading": ("Plan",),
    "models": ("bundled_models",),
    "types": ("Analyzed", "Link", "Message", "Receipt"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
