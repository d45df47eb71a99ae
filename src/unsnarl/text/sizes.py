"""How large a segment may be, in characters, sentences or a tokenizer's tokens."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from unsnarl.errors import UsageError

if TYPE_CHECKING:
    from tokenizers import Tokenizer

SizeUnit = Literal["characters", "sentences", "tokens"]


@dataclass(frozen=True)
class Limits:
    #: Kept to wherever `max_size` and the length of the input allow.
    min_size: int | None = None
    #: Never passed.
    max_size: int | None = None
    #: By default, tokens if there is a tokenizer, and characters if not.
    size_unit: SizeUnit | None = None
    #: A name on the Hugging Face hub, a folder, or a tokenizer.json.
    tokenizer: str | None = None

    def __post_init__(self) -> None:
        least, most = self.min_size, self.max_size
        if (least is not None and least < 0) or (most is not None and most < 1):
            raise UsageError("--max-size is 1 or more, and --min-size is 0 or more.")
        if least and most and least > most:
            raise UsageError(f"--min-size {least} is above --max-size {most}. Lower it.")
        if self.size_unit not in (None, "characters", "sentences", "tokens"):
            raise UsageError("--size-unit is characters, sentences or tokens.")
        if self.size_unit and (self.size_unit == "tokens") != bool(self.tokenizer):
            raise UsageError("--size-unit tokens needs --tokenizer, which counts only tokens.")
        if (self.size_unit or self.tokenizer) and least is None and most is None:
            raise UsageError("--size-unit and --tokenizer need --max-size or --min-size.")

    def __bool__(self) -> bool:
        return bool(self.min_size or self.max_size)

    def size(self, text: str) -> int:
        """Tokens include those that the tokenizer adds, since the model's limit does too."""
        if self.tokenizer:
            return len(self._tokenizer.encode(text.encode(errors="replace").decode()))
        if self.size_unit == "sentences":
            from unsnarl.text.sentences import guess_language, sentences

            return len(sentences(text, guess_language(text)))
        return len(text)

    def share(self, text: str) -> int:
        """What a piece adds to the size of a segment."""
        return self.size(text) - self.overhead

    @cached_property
    def overhead(self) -> int:
        return self.size("")

    @property
    def room(self) -> tuple[int | None, int | None]:
        """The least and the most that the shares of a segment's pieces may add up to."""
        least, most = (n and max(n - self.overhead, 1) for n in (self.min_size, self.max_size))
        return least, most

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from unsnarl.text.hub import load_tokenizer

        return load_tokenizer(str(self.tokenizer))


UNLIMITED = Limits()
