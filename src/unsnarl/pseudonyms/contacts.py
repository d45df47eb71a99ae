"""Identities that show by their shape alone: addresses, phone numbers, handles and profiles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_GAP = r"[ \u00a0\u202f.\u2010-\u2015-]"
_DIGIT = rf"(?:(?:{_GAP}|[()/]){{0,3}}\d)"
_DATE = r"(?:\d{1,2}[-./]\d{1,2}[-./](?:19|20)\d\d|(?:19|20)\d\d[-./]\d\d[-./]\d\d)\b"
_DOMAIN = r"(?:[^\W_][\w-]{0,62}\.){1,8}[^\W\d_]{2,24}"
_AT = r"(?:@|%40|\ ?[\[(]at[\])]\ ?)"
_PROFILES = r"""
      (?:twitter\.com|(?<![\w-])x\.com|instagram\.com|facebook\.com|(?<![\w-])t\.me)/(?!i/)
    | linkedin\.com/in/ | bsky\.app/profile/(?!did:) | reddit\.com/u(?:ser)?/ | (?<![\w/])/?u/
    | git(?:hub|lab)\.com/(?=[\w-]{1,40}/?(?![\w/-]))
    | (?<![\w.])(?:/home/|/Users/|[A-Z]:\\{1,2}Users\\{1,2})
"""
_CONTACT = re.compile(
    rf"""
      (?P<handle> (?<![\w@]) @[\w.=+-]{{1,64}}[:@]{_DOMAIN} | \bdid:[a-z]+:[\w.%-]*\w )
    | (?<![\w.+-]) (?!git@)
      (?P<email> [\w.+-][\w.+'-]{{0,99}}{_AT}(?![1-4]x\.)
                 (?:{_DOMAIN} | [\w-]{{1,63}}(?:\ ?[\[(]dot[\])]\ ?\w{{2,63}})+) )
    | (?:{_PROFILES}) (?P<profile> [\w-][\w.-]{{0,62}}\w )
    | (?P<international> (?:(?<![\w+])\+|%2B|(?<![\w.:-])00)
                         \ ?\(?[1-9](?!\ {_DATE}){_DIGIT}{{6,14}} ) (?!\d)
    | (?<![^\W_]) (?<!\d[.,:-]) (?!{_DATE})
      (?P<national>
          \(?0[1-9]{_DIGIT}{{7,10}}
        | (?:\d{_GAP}?)? (?:\(\d{{2,4}}\){_GAP}?|\d{{2,4}}{_GAP})
          \d{{3,5}}{_GAP} (?:\d{{3,4}}|\d\d{_GAP}\d\d)
        | \d{_DIGIT}{{6,11}}?
      ) (?![^\W_]|[.,:-]\d)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Most messages hold none of the marks that every one of these shapes needs.
_MAY_HOLD_ONE = re.compile(r"[@/\\\[(%]|did:|\d\D{0,3}\d\D{0,3}\d")
_PHONE_CUE = re.compile(
    r"(?:\b(?:call|ring|text|sms|fax|tel|cell|mobile|whatsapp|signal|wa\.me)|phone|my number)"
    r"\b\D{0,16}$",
    re.IGNORECASE,
)
_PHONE_SHAPE = re.compile(
    rf"""
      \(?0[1-9].{{7,}} | .*\).* | [2-9]\d{{9,11}} | 1\d{{10}} | [6-9]\d{{4}}\ \d{{5}}
    | [2-9]\d\d-(?!\d\d00)\d{{4}} | (?:1\.)?\d{{3}}\.\d{{3}}\.\d{{4}}
    | (?!.*\.) (?:\d{_GAP})? \d{{2,4}}{_GAP}\d{{3,5}}{_GAP}(?:\d{{3,4}}|\d\d{_GAP}\d\d)
    """,
    re.VERBOSE,
)


class Contact(NamedTuple):
    #: `handle`, `email`, `profile` or `phone`.
    kind: str
    text: str
    start: int
    end: int


def contacts(text: str) -> Iterator[Contact]:
    """Find them, and pass over dates, timestamps, versions and sizes.

    >>> [one.text for one in contacts("since 2024-03-05 12:00 (v10.0.19041) on 555-010-4477")]
    ['555-010-4477']
    """
    if not _MAY_HOLD_ONE.search(text):
        return
    position = 0
    while found := _CONTACT.search(text, position):
        kind = str(found.lastgroup)
        start, position = found.span(kind)
        if kind == "national" and not _is_phone(found[kind], text[max(0, start - 30) : start]):
            # It may have taken in the start of one that is.
            position = start + 1
            continue
        shape = "phone" if kind in ("national", "international") else kind
        yield Contact(shape, found[kind], start, position)


def phone_digits(number: str) -> str:
    """What is the same with and without the country's code."""
    return "".join(str(int(digit)) for digit in number if digit.isdecimal())[-9:]


def _is_phone(number: str, before: str) -> bool:
    if _PHONE_CUE.search(before):
        return True
    groups = [int(group) for group in re.findall(r"\d+", number)]
    is_size = all(size % 1024 in (0, 256, 512, 1023) or size % 1000 == 0 for size in groups[-2:])
    return bool(_PHONE_SHAPE.fullmatch(number)) and (not is_size or number.startswith(("0", "(")))
