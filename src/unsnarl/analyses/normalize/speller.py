"""A loaded model, of any method: what proposes changes, and what goes with it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Protocol

import msgspec

from unsnarl.analyses.normalize import lexicon
from unsnarl.analyses.normalize.capitals import Capitals
from unsnarl.analyses.normalize.guards import Guards
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Proposal, Shut
from unsnarl.errors import ModelError
from unsnarl.models import Model, open_model

MEMORY, CAPITALS = "memory.safetensors", "capitals.safetensors"


class Proposer(Protocol):
    """What a method does. All else, from tokens to guards, is the same for every method."""

    @property
    def lexicon(self) -> Lexicon: ...

    @property
    def memory(self) -> Memory: ...

    def propose(
        self, posts: Sequence[Sequence[str]], threshold: float, shut: Shut = None
    ) -> list[list[Proposal]]:
        """For each post, the changes that score at least `threshold`, in order and apart."""


class Reach(msgspec.Struct, frozen=True):
    """The part of a manifest's config that says what a model knows."""

    #: The languages that it may edit. If there are none, it takes all text for its own.
    languages: tuple[str, ...] = ()
    #: The bundled model whose lexicon it borrows, and that file's checksum.
    borrows: tuple[str, str] | None = None

    @classmethod
    def borrowed_from(cls, model: Model) -> Reach:
        reach, checksum = model.settings(cls), model.manifest.files.get(lexicon.FILE)
        return cls(reach.languages, (model.folder.name, checksum)) if checksum else reach

    def lexicon(self) -> Lexicon:
        if self.borrows is None:
            return Lexicon()
        name, checksum = self.borrows
        holder = open_model(name, "normalize")
        if holder.manifest.files.get(lexicon.FILE) != checksum:
            raise ModelError(
                f"This model was trained with another {name} lexicon than this version of unsnarl "
                "has. Train it again with `unsnarl train`."
            )
        return Lexicon.load(holder)


class Speller:
    def __init__(self, model: Model, method: Callable[[Lexicon, Memory], Proposer]) -> None:
        reach, files = model.settings(Reach), model.manifest.files
        words = Lexicon.load(model) if lexicon.FILE in files else reach.lexicon()
        self.proposer = method(words, Memory.from_arrays(model.arrays(MEMORY)))
        self.languages = reach.languages
        self.capitals = Capitals.from_arrays(model.arrays(CAPITALS)) if CAPITALS in files else None
        self._threshold = model.manifest.thresholds.get("edit", 0.5)

    @cached_property
    def guards(self) -> Guards:
        return Guards(self.proposer.lexicon, self.proposer.memory)

    def propose(self, posts: Sequence[Sequence[str]], shut: Shut = None) -> list[list[Proposal]]:
        return self.proposer.propose(posts, self._threshold, shut)
