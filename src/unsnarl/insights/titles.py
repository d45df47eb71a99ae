"""Titles made of a conversation's own key phrases.

A word weighs more when it is specific and when other messages repeat it. The title is the heaviest
run of words in one clause, early in the conversation, followed by a second if that adds enough.
It depends on nothing outside the conversation, so it is the same in every export.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unsnarl.insights.lexicon import BREAK, COMMON, look_up, stems
from unsnarl.insights.prose import GAP, name_words, prose, split_address
from unsnarl.types import Message

MAX_LENGTH = 64
UNTITLED = "(no text)"
_SEPARATOR = " · "
_PHRASE_LENGTH = 48
#: Phrases come from the first few messages that have any; repeats are counted in a few more.
_SOURCES, _ECHOES = 4, 24
_WORDS_A_MESSAGE = 90

# Marks for vowels are not letters to `\w`, but Arabic and Indic words are broken without them.
_LETTERS = r"[\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e]+"
_WORD = re.compile(
    rf"(?:[/~$]|--)?{_LETTERS}(?:(?:[-.'/\\=]|::?){_LETTERS})*(?:\+\+|#)?|[^\s\"*]|\n"
)
_MESSAGE_ID = re.compile(r"\S*[\d$:/]\S*")


class _Phrase(NamedTuple):
    score: float
    #: Which message it is from, and its first word there.
    place: tuple[int, int]
    words: list[str]


def title(texts: Iterable[str], people: Iterable[str] = ()) -> str:
    """Name a run of texts by its key phrases, leaving out the names of `people`.

    >>> title(["hi all, does anyone know how to mount an NTFS drive? thanks", "ada: ntfs-3g"],
    ...       people=["ada"])
    'Mount an NTFS drive'
    """
    names = name_words(people)
    messages: list[list[str]] = []
    repeats: Counter[str] = Counter()
    opening = ""
    for _, text in zip(range(_ECHOES), texts, strict=False):
        own_words = split_address(prose(text), names)[1]
        words = [
            GAP if word.lower().removesuffix("'s") in names else word
            for word in _WORD.findall(own_words)[:_WORDS_A_MESSAGE]
        ]
        opening = opening or _excerpt(own_words) or _placeholder(text)
        if found := stems(words):
            repeats.update(found)
            messages.append(words)
    gains = {stem: 1 + 0.5 * min(count - 1, 3) for stem, count in repeats.items()}
    phrases = _key_phrases(messages[:_SOURCES], gains)
    return _capitalized(_SEPARATOR.join(phrases) or opening or UNTITLED)


def conversation_title(thread: str, messages: Sequence[Message]) -> str:
    """The topic that people gave a conversation on the platform, or else its key phrases."""
    first = messages[0]
    is_label = first.root == thread and thread not in (first.id, first.reply_to)
    if is_label and thread.strip() and not _MESSAGE_ID.fullmatch(thread):
        return _shortened(thread)
    spoken = [message for message in messages[:_ECHOES] if not message.bot] or messages
    texts = (message.text or " ".join(message.attachments) for message in spoken)
    return title(texts, {message.author for message in messages if message.author})


def _key_phrases(messages: list[list[str]], gains: dict[str, float]) -> list[str]:
    chosen: list[_Phrase] = []
    room = MAX_LENGTH
    while len(chosen) < 3 and room > 8:
        best = _best_phrase(messages, gains, min(room, _PHRASE_LENGTH))
        if best is None or best.score < 0.45 * sum(phrase.score for phrase in chosen):
            break
        chosen.append(best)
        room -= len(" ".join(best.words) + _SEPARATOR)
        for stem in stems(best.words):
            del gains[stem]
    return [" ".join(phrase.words) for phrase in sorted(chosen, key=lambda phrase: phrase.place)]


def _best_phrase(messages: list[list[str]], gains: dict[str, float], room: int) -> _Phrase | None:
    """The heaviest run that fits in `room`, with no word that is missing from `gains`."""
    best, top = None, 0.0
    for index, words in enumerate(messages):
        weights = [
            weight if weight < COMMON else weight * gains[stem] if stem in gains else BREAK
            for stem, weight in map(look_up, words)
        ]
        earliness = 0.6**index
        for start, first_weight in enumerate(weights):
            if first_weight < COMMON:
                continue
            total, length = 0.0, -1
            for end in range(start, len(words)):
                length += len(words[end]) + 1
                if weights[end] == BREAK or length > room:
                    break
                total += weights[end]
                score = total * earliness / (1 + start / 80)
                if score > top and weights[end] > 0:
                    best, top = _Phrase(score, (index, start), words[start : end + 1]), score
    return best


def _excerpt(own_words: str) -> str:
    """Small talk has no key phrase, and stands for itself."""
    return _shortened(own_words.replace(GAP, " "))


def _placeholder(text: str) -> str:
    if "`" in text:
        return "(code)"
    return "(link)" if "://" in text else ""


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - 1].rsplit(" ", 1)[0] + "…"


def _capitalized(text: str) -> str:
    """Upper-case the first letter, unless it belongs to a name such as iPhone or ntfs-3g."""
    first = text.split(" ", 1)[0].rstrip(",.!?")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
