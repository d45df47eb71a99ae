"""Make messy group chat readable, offline, on a laptop CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unsnarl.analyses.routing.router import Router
    from unsnarl.analyses.routing.settings import Channel
    from unsnarl.api.analysis import analyze, demo, threads
    from unsnarl.api.archive import Store
    from unsnarl.api.insights import arguments, channel_health, chunks, conversations, questions
    from unsnarl.api.learning import evaluate, train
    from unsnarl.api.normalizing import normalize, normalize_tokens
    from unsnarl.api.reading import read
    from unsnarl.api.routing import route, router
    from unsnarl.api.segmenting import Segmenter, chapters, segment
    from unsnarl.api.stance import stance
    from unsnarl.api.writing import write
    from unsnarl.errors import UnsnarlError
    from unsnarl.loading import Plan
    from unsnarl.models import bundled_models
    from unsnarl.types import (
        Analyzed,
        Chapter,
        Link,
        Message,
        Normalized,
        Receipt,
        Route,
        Segment,
        Stance,
        Topic,
    )

__all__ = [
    "Analyzed",
    "Channel",
    "Chapter",
    "Link",
    "Message",
    "Normalized",
    "Plan",
    "Receipt",
    "Route",
    "Router",
    "Segment",
    "Segmenter",
    "Stance",
    "Store",
    "Topic",
    "UnsnarlError",
    "analyze",
    "arguments",
    "bundled_models",
    "channel_health",
    "chapters",
    "chunks",
    "conversations",
    "demo",
    "evaluate",
    "normalize",
    "normalize_tokens",
    "questions",
    "read",
    "route",
    "router",
    "segment",
    "stance",
    "threads",
    "train",
    "write",
]

# Names are imported when first used, so that `unsnarl --help` does not wait for NumPy.
_HOMES = {
    "analyses.routing.router": ("Router",),
    "analyses.routing.settings": ("Channel",),
    "api.analysis": ("analyze", "demo", "threads"),
    "api.archive": ("Store",),
    "api.insights": ("arguments", "channel_health", "chunks", "conversations", "questions"),
    "api.learning": ("evaluate", "train"),
    "api.normalizing": ("normalize", "normalize_tokens"),
    "api.reading": ("read",),
    "api.routing": ("route", "router"),
    "api.segmenting": ("Segmenter", "chapters", "segment"),
    "api.stance": ("stance",),
    "api.writing": ("write",),
    "errors": ("UnsnarlError",),
    "loading": ("Plan",),
    "models": ("bundled_models",),
    "types": (
        "Analyzed",
        "Chapter",
        "Link",
        "Message",
        "Normalized",
        "Receipt",
        "Route",
        "Segment",
        "Stance",
        "Topic",
    ),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
