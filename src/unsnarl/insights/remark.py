"""One message, read for the part that it plays around a question."""

import re
from collections.abc import Container
from functools import cached_property
from math import sqrt

from unsnarl.insights import cues
from unsnarl.insights.lexicon import stems
from unsnarl.insights.prose import GAP, prose, split_address

_WORD = re.compile(r"\w[\w'-]*")
_NAME = re.compile(r"[^\s,:;@!?*()>.]+(?:\.\w+)*")
_MENTION = re.compile(r"@[_*]*([\w.-]*\w)")
#: A long message says what it wants at its start or at its end.
_EDGE = 300
_LIKENESS = 0.15


class Remark:
    """The wording of a message. `names` are those of the people present, in lower case."""

    def __init__(self, text: str, names: Container[str]) -> None:
        self._text = text
        name, rest = split_address(prose(text), names)
        words = " ".join(rest.replace(GAP, " ").lower().replace("ё", "е").split())
        self.words = words if len(words) < 2 * _EDGE else f"{words[:_EDGE]} {words[-_EDGE:]}"
        self.named = self._named(text[: 2 * _EDGE].lower(), names, name)
        self.is_addressed = bool(self.named) or text.startswith("@")

    @staticmethod
    def _named(text: str, names: Container[str], address: str | None) -> list[str]:
        """Names count at either end of a text or after @, where they are seldom plain words."""
        if address:
            return [address]
        words = _NAME.findall(text)
        marked = _MENTION.findall(text)
        # In "!topic | ada" and "!topic > ada", someone has a bot hand ada a stock answer.
        ends = words[:3] if text.startswith("!") else words[:1] + words[-1:]
        return [word for word in marked + ends if word in names]

    @cached_property
    def topic(self) -> set[str]:
        """The stems of the words that say what it is about."""
        return stems(_WORD.findall(self.words))

    @cached_property
    def is_request(self) -> bool:
        """Whether it asks for help so plainly that it does so wherever it stands."""
        return cues.REQUEST.search(self.words) is not None

    @cached_property
    def is_question(self) -> bool:
        return bool(cues.QUESTION_MARK.search(self.words) or cues.QUESTION_FORM.search(self.words))

    @cached_property
    def may_ask(self) -> bool:
        """Whether it asks for help, supposing that it opens a conversation."""
        if cues.OFFER.match(self.words):
            return False
        if self.is_request:
            return True
        if self.is_question:
            return not (cues.SOCIAL.search(self.words) and len(self.topic) < 8)
        return cues.TROUBLE.search(self.words) is not None

    @property
    def has_subject(self) -> bool:
        """False for "can anyone help me?" and "really?"."""
        is_sentence = self.is_request or self.words.count(" ") > 2
        return len(self.topic) > (0 if is_sentence else 1) or "```" in self._text

    @property
    def is_about_reader(self) -> bool:
        """As a helper's questions are."""
        return bool(cues.ABOUT_READER.search(self.words)) and not self.is_about_writer

    @property
    def is_about_writer(self) -> bool:
        return cues.ABOUT_WRITER.search(self.words) is not None

    @property
    def is_to_the_room(self) -> bool:
        return self.greets or cues.TO_THE_ROOM.search(self.words) is not None

    @property
    def greets(self) -> bool:
        return cues.GREETING.match(self.words) is not None

    @property
    def is_bump(self) -> bool:
        return len(self.topic) < 2 and cues.BUMP.search(self.words) is not None

    @property
    def helps(self) -> bool:
        """Whether, as a reply, it takes a question up. A bare link, file or piece of code does."""
        if not self.words or "://" in self._text:
            return True
        return not cues.NO_HELP.search(self.words) or bool(cues.REMEDY.search(self.words))

    @property
    def reports_success(self) -> bool:
        return self._affirms(cues.SUCCESS)

    @property
    def is_unaided(self) -> bool:
        return cues.UNAIDED.search(self.words) is not None

    @property
    def thanks(self) -> bool:
        return self._affirms(cues.THANKS)

    @property
    def reports_relapse(self) -> bool:
        return cues.RELAPSE.search(self.words) is not None

    def _affirms(self, cue: re.Pattern[str]) -> bool:
        """The cue is there, and nothing just before it or soon after it takes it back."""
        found = cue.search(self.words)
        if found is None:
            return False
        return not cues.RESERVATION.search(self.words, max(found.start() - 20, 0), found.end() + 40)

    def touches(self, topic: set[str]) -> bool:
        """Whether it shares more words with an earlier message than long ones do by chance."""
        shared = len(self.topic & topic)
        return shared >= 2 and shared >= _LIKENESS * sqrt(len(self.topic) * len(topic))

    def repeats(self, topic: set[str], *, closely: bool = False) -> bool:
        """Whether it is about the same thing as an earlier message."""
        shared = len(self.topic & topic)
        sizes = len(self.topic), len(topic)
        return shared >= 2 and 2 * shared >= (max(sizes) if closely else min(sizes))
