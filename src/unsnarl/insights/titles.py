"""Titles made of a conversation's own key phrases.

A title depends on nothing outside the conversation, so it is the same in every export.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from unsnarl.insights.cues import GREETING, REQUEST
from unsnarl.insights.lexicon import stems
from unsnarl.insights.phrases import SEPARATOR, key_phrases
from unsnarl.insights.prose import GAP, name_words, prose, split_address
from unsnarl.insights.remark import Remark
from unsnarl.text.layout import Piece
from unsnarl.types import Analyzed, Message, Topic, first_of

MAX_LENGTH = 64
UNTITLED = "(no text)"
#: Phrases come from the first few messages that have any; repeats are counted in a few more.
_SOURCES, _ECHOES = 4, 24
_WORDS_A_MESSAGE = 90

# Marks for vowels are not letters to `\w`, but Arabic and Indic words are broken without them.
_LETTERS = r"[\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e]+"
_WORD = re.compile(
    rf"(?:[/~$]|--|(?<!\S)\.)?{_LETTERS}(?:(?:[-.'/\\=]|::?){_LETTERS})*(?:\+\+|[#%])?|&&"
    r"|[^\s\"*]|\n"
)
#: "psa:", "Question:", or the name of someone who never replied.
_LABEL = re.compile(r"^[^\s:]{1,32}: ")
_HELLO = re.compile(rf"^{GREETING.pattern}(?: \w+)?[,.!]+ (?=\w)", re.IGNORECASE)
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\w))+\??")
#: What leads up to a question, and is no part of it.
_FRAME = re.compile(
    r"^(?:(?:so|and|but|also|btw|ok|guys|question)[,:]? )*"
    r"(?:(?:(?:does|do|can|could) )?(?:any|some) ?(?:one|body)(?: please)? (?:knows?|tell me) "
    r"(?=how|why|what|where|which))?",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#{1,6}\s+(.*?)[ #]*|(.+)\n\s*[=-]+")
_LONGEST_HEADING = 300
_MESSAGE_ID = re.compile(r"\S*[\d$:/]\S*")


def title(texts: Iterable[str], people: Iterable[str] = ()) -> str:
    """Name a run of texts by its key phrases, leaving out the names of `people`.

    >>> title(["hi all, does anyone know how to mount an NTFS drive? thanks", "ada: ntfs-3g"],
    ...       people=["ada"])
    'Mount an NTFS drive'
    """
    names = name_words(people)
    messages: list[list[str]] = []
    repeats: Counter[str] = Counter()
    opening = question = ""
    for text in islice(texts, _ECHOES):
        own_words = _LABEL.sub("", split_address(prose(text), names)[1])
        words = [
            GAP if word.lower().removesuffix("'s") in names else word
            for word in _WORD.findall(own_words)[:_WORDS_A_MESSAGE]
        ]
        opening = opening or _excerpt(own_words, names) or _placeholder(text)
        if found := stems(words):
            repeats.update(found)
            question = question if messages else _short_question(own_words, names)
            messages.append(words)
    gains = {stem: 1 + 0.5 * min(count - 1, 3) for stem, count in repeats.items()}
    # A long conversation may take a while to come to its subject.
    batches = (messages[at : at + _SOURCES] for at in range(0, len(messages), _SOURCES))
    phrases = (key_phrases(batch, gains, MAX_LENGTH) for batch in batches)
    text = SEPARATOR.join(next(filter(None, phrases), []))
    # A short question says it best, unless the phrases hold all of it or are about something else.
    asked, said = (stems(_WORD.findall(each)) for each in (question, text))
    if asked - said and 2 * len(asked & said) >= len(said) and len(asked) > 1:
        text = question
    # One word says less than the short sentence that it came from.
    if " " not in text and len(text) < 14 and text in opening and not opening.endswith("…"):
        text = opening
    return _capitalized(text or opening or UNTITLED)


def conversation_title(messages: Sequence[Message]) -> str:
    """The topic that people gave a conversation on the platform, or else its key phrases."""
    first = messages[0]
    topic = "" if first.root in (first.id, first.reply_to) else first.root or ""
    if topic.strip() and not _MESSAGE_ID.fullmatch(topic):
        return _shortened(topic)
    if first.root and (named := _thread_name(messages)):
        return _shortened(named)
    # A bot's alert names the conversation that it starts, but its stock replies say nothing.
    spoken = [first, *(message for message in messages[1:_ECHOES] if not message.bot)]
    texts = (message.text or " ".join(message.attachments) for message in spoken)
    return title(texts, {message.author for message in messages if message.author})


def topic_titles(conversation: Sequence[Analyzed]) -> dict[int, str]:
    """Where each topic of a conversation begins, with its title. Empty if there is only one."""
    topics = defaultdict[str, list[int]](list)
    for at, result in enumerate(conversation):
        if (topic := first_of(Topic, result.annotations)) and not result.message.system:
            topics[topic.segment].append(at)
    if len(topics) < 2:
        return {}
    people = {result.message.author for result in conversation if result.message.author}
    return {
        places[0]: title((conversation[at].message.text for at in places), people)
        for places in topics.values()
    }


def passage_title(text: str, pieces: Sequence[Piece]) -> str:
    """The heading that a stretch of a text opens with, or else its key phrases."""
    start, stop, _, spoken, _ = pieces[0]
    if spoken is None and (
        heading := _HEADING.fullmatch(text[start:stop][:_LONGEST_HEADING].strip())
    ):
        return _shortened(heading[1] or heading[2])
    said = [piece for piece in pieces[:_ECHOES] if piece.prose is not None]
    people = {piece.speaker for piece in said if piece.speaker}
    return title((text[piece.prose : piece.stop] for piece in said or pieces), people)


def _thread_name(messages: Sequence[Message]) -> str | None:
    """Where a thread is known by an id, a reader gives its name. The opener may lie outside it."""
    names = (message.meta.get("topic") for message in messages[:_ECHOES])
    return next((name for name in names if isinstance(name, str) and name.strip()), None)


def _short_question(own_words: str, names: set[str]) -> str:
    """The first question in a message that could be a title as it stands."""
    for sentence in _SENTENCE.findall(own_words[:_LONGEST_HEADING]):
        sentence = " ".join(sentence.split())
        if Remark(sentence, ()).is_question or REQUEST.match(sentence.lower()):
            bare = _FRAME.sub("", _HELLO.sub("", sentence))
            words = _WORD.findall(bare.lower())
            is_whole = GAP not in words and names.isdisjoint(words) and not bare.endswith(":")
            if is_whole and len(bare) <= MAX_LENGTH and len(stems(words)) > 1:
                return bare
    return ""


def _excerpt(own_words: str, names: set[str]) -> str:
    """Small talk has no key phrase, and stands for itself."""
    words = own_words.replace(GAP, " ").split()[:MAX_LENGTH]
    unnamed = (word for word in words if word.lower().strip(",.:!?") not in names)
    text = _shortened(" ".join(unnamed)).rstrip(",:")
    return _HELLO.sub("", text)


def _placeholder(text: str) -> str:
    if "`" in text:
        return "(code)"
    return "(link)" if "://" in text else ""


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - 1].rsplit(" ", 1)[0] + "…"


def _capitalized(text: str) -> str:
    """Upper-case the first letter, unless it belongs to a name such as iPhone or ntfs-3g."""
    first = text.split(" ", 1)[0].rstrip(",.!?").replace("-", "").replace("'", "")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
