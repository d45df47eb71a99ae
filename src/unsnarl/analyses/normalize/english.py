"""Changes that the labelled English tweets teach, and that would be wrong in other chat."""

import re

from unsnarl.analyses.normalize.spelling import difference

#: The tweets spell these out. We put no such word into anybody's mouth.
_OFFENSIVE = re.compile(r"nigger|faggot|fuck|shit|bitch|whore|cunt|dick|pussy|\bass|homosexual")
#: They were also made American, but "colour" is no mistake.
_BRITISH = re.compile(r".+(?:our(?:s|e?d|ing|ites?|able)?|is(?:e[sd]?|ing|ation)|tres?|lled|lling)")
_TO_AMERICAN = {("u", ""), ("s", "z"), ("re", "er"), ("l", "")}
#: At work these mean something else: "perf" is performance, and not perfect.
_JARGON = re.compile(
    "perf|diff|defs?|dyn|init|impl|vars?|fn|js|cs|tf|tl|bt|nt|np|ig|fb|dm|ep|hw|rt"
)
#: Where they open a sentence, these are "yes", "hey" and "thanks", and not "you" or "to".
_GREETINGS = frozenset({"ya", "yah", "ye", "yo", "ta"})
#: Before anything else, "cause" is too likely to be no "because", and "y" no "why".
_SUBJECT = re.compile(r"(?!is$)(?:i|u|you|he|she|it|we|they|there)(?:'?(?:m|s|re|ve|ll|d))?")


def only_in_tweets(word: str, form: str, opens: bool, after: str) -> bool:
    """`opens` is whether the word opens a sentence, and `after` is the next token."""
    offence = _OFFENSIVE.search(form)
    return bool(
        (offence and offence[0] not in word)
        or (_BRITISH.fullmatch(word) and difference(word, form)[1:] in _TO_AMERICAN)
        or _JARGON.fullmatch(word)
        or (opens and word in _GREETINGS)
        or (word in ("cause", "y") and not _SUBJECT.fullmatch(after))
        or (word.endswith("'ve") and " " in form)
    )
