"""The first pass: learning who is in an export, from its authors and from what it says."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from unsnarl.pseudonyms.roster import Roster
from unsnarl.pseudonyms.words import is_ordinary, is_very_common, spelling
from unsnarl.types import Message

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_MENTION = re.compile(
    r"(?<![\w@.+-])@[!\u2068]?(?P<name>\w[\w.-]{0,62}+)(?![/(@]|:\w)"
    r"(?P<rest>(?: [^\W\d_][\w-]{1,30}){0,2})"
)
_SITE_OR_CHANNEL = re.compile(r"(?<![\w-])(\w{3,30})\.(?:com|org|net)\b|(?<!\S)#(\w{3,30})")
#: A site or channel that this many people name is a subject, whoever took its name as a nick.
_CROWD = 3
_EVERYONE = {"all", "channel", "everyone", "here", "room"}

_NAMES = r"(\S.{0,300}?)"
_EVENTS = [
    re.compile(rf"^\W{{0,5}}{pattern}", re.IGNORECASE)
    for pattern in (
        rf"{_NAMES}(?: [\[(]\S*[\])])? (?:has |have )?(?:joined|left|quit|parted)\b",
        rf"{_NAMES} (?:is now known as|changed \w+ (?:display )?name to) {_NAMES}\.?$",
        rf"{_NAMES} (?:was|were) (?:added|removed|invited|kicked|banned)(?:.* by (\S+))?",
        rf"{_NAMES} (?:has )?(?:added|removed|invited|kicked|banned) (?!by\b|from\b|a\b|the\b)"
        rf"{_NAMES}(?: (?:to|from) .*| \(.*|\.)?$",
        rf".*?(?:hast|hat|hebt|heeft) {_NAMES} (?:hinzugefügt|entfernt|toegevoegd|verwijderd)",
        rf".*? (?:añadi\w+ a|agreg\w+ a|ajouté|adicionou|aggiunto|добавил\S*) {_NAMES}\.?$",
        rf"{_NAMES} (?:changed|created|pinned|started|sets?)\b",
    )
]
_LIST = re.compile(r", and |, | and ")
_NAMED_AFTER = re.compile(
    r"(?:whatsapp.{0,8}?|chat) (?:with|mit|con|avec|com|met|med|с|-) (.+?)(?:\.(?:txt|zip))*$",
    re.IGNORECASE,
)

_PERSON = (
    r"(?:user|author|actor|sender|speaker|member|mention|recipient|participant|inviter|owner"
    r"|creator|editor|contact|account|people|person|from|by|via|nick)"
)
_NAME = r"(?:(?:real|full|first|last|display|screen|user|nick)_?name|handle|acct|nick)"
#: Keys of `meta` that name people, such as `forwarded_from`, `mentions` and `reply_to_user_id`.
PERSON_KEY = re.compile(rf"(?:.*[_ ])?(?:{_PERSON}s?(?:_?(?:id|name)s?|_meta|_profile)?|{_NAME})")
_NAME_KEY = re.compile(rf"{_NAME}|name|id")
_OWN_KEY = re.compile(rf"{_NAME}|(?:author|speaker|user|sender)(?:_?name|_meta|_profile)?")


class Census:
    """Its memory grows with people, channels and sites, not with messages."""

    def __init__(self) -> None:
        self._authors: dict[tuple[str, str | None, str | None], bool] = {}
        self._own_names: dict[tuple[str, str], None] = {}
        self._heard_of: dict[str, None] = {}
        self._mentions: dict[tuple[str, ...], None] = {}
        self._speakers: defaultdict[str, set[str]] = defaultdict(set)
        self._cited_by: defaultdict[str, set[str]] = defaultdict(set)

    def watch(self, messages: Iterable[Message]) -> Iterator[Message]:
        for message in messages:
            self.note(message)
            yield message

    def is_direct(self, channel: str) -> bool:
        """Whether so few speak in a channel that it may be named after one of them."""
        return len(self._speakers[channel]) < _CROWD

    def roster(self, sources: Iterable[str]) -> Roster:
        """Authors come first, so that a name heard anywhere is theirs if it can be."""
        roster = Roster()
        for (person, author, author_id), bot in self._authors.items():
            if author:
                roster.add(person, author, bot=bot)
            if author_id:
                roster.add_id(person, author_id)
        for person, name in self._own_names:
            roster.add(person, name)
        for name in sorted(self._heard_of, key=len, reverse=True):
            roster.add_stranger(name)
        for words in sorted(self._mentions, key=len, reverse=True):
            _add_mention(roster, words)
        for title in (*self._speakers, *sources):
            if named := _NAMED_AFTER.search(title):
                roster.add_stranger(named[1], parts=len(self._authors) <= 2)
        mentioned = {words[0].lower() for words in self._mentions}
        for word, people in self._cited_by.items():
            if len(people) >= _CROWD and word not in mentioned:
                roster.add_subject(word)
        return roster

    def note(self, message: Message) -> None:
        """Learn the names in a message, whether or not it will be part of the output."""
        person = message.person
        if person:
            self._authors.setdefault((person, message.author, message.author_id), message.bot)
        if message.channel and self.is_direct(message.channel) and person:
            self._speakers[message.channel].add(person)
        for site, channel in _SITE_OR_CHANNEL.findall(message.text):
            people = self._cited_by[(site or channel).lower()]
            if person and len(people) < _CROWD:
                people.add(person)
        if "@" in message.text:
            self._mentions.update(dict.fromkeys(_mentions(message.text)))
        if message.system:
            self._heard_of.update(dict.fromkeys(_named_in_event(message.text)))
        for key, value in message.meta.items():
            for name in _named_in_meta(str(key).lower(), value):
                if person and _OWN_KEY.fullmatch(str(key).lower()):
                    self._own_names[person, name] = None
                else:
                    self._heard_of[name] = None


def _mentions(text: str) -> Iterator[tuple[str, ...]]:
    """Each `@name`, with the capitalised words after it, which may be the rest of the name."""
    for found in _MENTION.finditer(_CODE.sub(" ", text)):
        name = found["name"].rstrip(".-")
        if name.lower() in _EVERYONE or re.fullmatch(r"[\d.]{1,6}\w{0,2}", name):
            continue
        words = [name]
        if name == found["name"] and name[0].isupper():
            for word in found["rest"].split():
                if not word.istitle() or is_very_common(spelling(word)):
                    break
                words.append(word)
        yield tuple(words)


def _add_mention(roster: Roster, words: tuple[str, ...]) -> None:
    if any(spelling(" ".join(words[:count])) in roster.aliases for count in (2, 3) if words[1:]):
        return
    known = roster.aliases.get(spelling(words[0]))
    if known is None:
        roster.add_stranger(" ".join(words))
    elif words[1:] and not is_ordinary(spelling(words[1])):
        # After a known first name this may be a surname or any other word, so it is hidden only
        # there.
        roster.add(next(iter(known.owners or known.sharers)), " ".join(words[:2]), parts=False)


def _named_in_event(text: str) -> Iterator[str]:
    line = text.replace("\u200e", "")[:700]
    found = next(filter(None, (event.match(line) for event in _EVENTS)), None)
    for names in found.groups("") if found else ():
        for name in _LIST.split(names):
            if _could_be_name(name):
                yield name


def _named_in_meta(key: str, value: Any, of_person: bool = False) -> Iterator[str]:
    is_person = bool(PERSON_KEY.fullmatch(key) or (of_person and _NAME_KEY.fullmatch(key)))
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _named_in_meta(str(inner_key).lower(), inner, is_person)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _named_in_meta(key, inner, of_person)
    elif is_person and type(value) in (str, int) and _could_be_name(str(value)):
        yield str(value)


def _could_be_name(text: str) -> bool:
    """Not `you`, `a message`, a date or a sentence."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return False
    words = text.split()
    is_phrase = len(words) > 1 and all(is_ordinary(spelling(word)) for word in words)
    if is_phrase and not text.istitle() and not text.startswith("+"):
        return False
    return 0 < len(words) <= 5 and text.lower() != "you"
