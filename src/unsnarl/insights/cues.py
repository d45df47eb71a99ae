"""What a message does, told from its wording in English and Russian.

Each function takes `wording(text)`. In other languages only question marks and emoji count.
"""

import re
from enum import IntEnum

from unsnarl.insights.prose import GAP


class Asking(IntEnum):
    """How surely a message asks for help."""

    NO = 0
    #: A question or a complaint: a request if it opens a conversation, but usually not in a reply.
    MAYBE = 1
    #: Put to the room, or about the writer's own task: a request wherever it stands.
    SURELY = 2


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_ANYONE = r"(?:any ?(?:one|body|1)|some ?(?:one|body|1))"
_REQUEST = _any_of(
    rf"\b(?:does|do|did|has|have|can|could|would|will|is|if) {_ANYONE}\b",
    rf"\b{_ANYONE}(?: here| else| out there)? (?:knows?|have|got|help|familiar|tried|using|seen)\b",
    r"\b(?:how|where) (?:do|can|could|would|should|does|might) (?:i|we|one)\b",
    r"\bis there (?:an?y?|some) (?:\w+ ){0,2}way\b|\bis it possible\b",
    r"\bany (?:\w+ )?(?:ideas?|suggestions?|tips?|hints?|clues?|pointers?|advice|recommendations?)\b",
    r"\b(?:i|we) need (?:some |a little )?(?:help|advice)|\b(?:please|pl[sz]) help|\bhelp (?:me|please|pl[sz])\b",
    r"\b(?:подскаж(?:ите|ет)|помогите|посоветуйте|нужна помощь)",
    r"\bкто(?:-нибудь|-то)? (?:знает|сталкивался|пробовал|может)|\bкак (?:мне|можно)\b",
)
_QUESTION = _any_of(
    r"[?？؟¿]",
    r"(?:^|[.,!] )(?:how (?:to|do|can)|what(?:'?s| is| are)|why (?:is|does|do)|is there|can i)\b",
    r"\b(?:i'?m|i am) (?:trying|looking|wondering|having|getting|unable|stuck)\b",
    r"\bi (?:can'?t|cannot|need|want to|have an? (?:problem|issue))\b",
    r"\b(?:doesn'?t|does not|won'?t|isn'?t|not) (?:work|start|boot|load)",
    r"^(?:как|почему|где|можно ли|есть ли)\b|\bне (?:могу|работает|получается|запускается)",
)
_SOCIAL = _any_of(
    r"\bhow(?: are| r|'?s| is| was) (?:you|u|ya|it going|every\w+|things|life|your (?:day|weekend))\b",
    r"\bwhat'?s up\b|\bguess what\b|\bwho knew\b|\bwho cares\b|\b(?:right|eh|huh|amirite)\?",
    r"\bкак (?:дела|жизнь|настроение)",
)
_SAME_HERE = _any_of(
    r"^\W*(?:\+1|same|me too|ditto|following|bump)\W*$|\bsame (?:here|problem|issue|question|error)\b",
    r"\b(?:no idea|no clue|dunno|(?:don'?t|do not) know)\W*(?:sorry\W*)?$",
    r"\bта же (?:проблема|ошибка)|\bу меня (?:тоже|то же|так ?же)|^\W*не знаю\W*$",
)
_SOLVED = _any_of(
    r"\b(?:that|this|it) (?:worked|works|did it|did the trick|fixed|solved|helped|was it)\b",
    r"\b(?:works|working|fixed|solved) now\b|\b(?:figured|sorted|worked) it out\b",
    r"\b(?:fixed|solved|found) it\b|\bgot it working\b|\bnever ?mind\b|\bnvm\b|^\W*(?:solved|fixed)\b",
    r"\b(?:заработало|помогло|получилось|сработало|разобрал(?:ся|ась)|решено|починил)",
)
_THANKS = _any_of(r"\b(?:thanks?|thx|thanx|ty|cheers|спасибо|спс|благодарю)\b|🙏")
_NOT_YET = _any_of(
    r"[?？؟]|n'?t\b|\b(?:not|no luck|still|but|anyway|if|will|i'?ll|try|in advance)\b",
    r"\b(?:не|но|если|заранее|попробую)\b",
)


def wording(own_words: str) -> str:
    """Prose in the form that the cues read."""
    return " ".join(own_words.replace(GAP, " ").lower().replace("ё", "е").split())


def asking(words: str) -> Asking:
    """
    >>> [asking(words).name for words in ("how do i log in", "which version?", "how are you?")]
    ['SURELY', 'MAYBE', 'NO']
    """
    if _REQUEST.search(words):
        return Asking.SURELY
    return Asking.MAYBE if _QUESTION.search(words) and not _SOCIAL.search(words) else Asking.NO


def only_sympathizes(words: str) -> bool:
    """Whether a reply shares the problem, or the ignorance, and offers nothing."""
    return bool(_SAME_HERE.search(words))


def reports_success(words: str) -> bool:
    """Whether the asker says that the problem is gone."""
    return bool(_SOLVED.search(words)) and not _NOT_YET.search(words)


def thanks(words: str) -> bool:
    """Whether the asker thanks someone, with no reservation."""
    return bool(_THANKS.search(words)) and not _NOT_YET.search(words)
