"""Everyone in an export, under every name by which they may be mentioned."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from unsnarl.pseudonyms.contacts import contacts, phone_digits
from unsnarl.pseudonyms.words import UNSPACED, is_ordinary, is_very_common, pieces, spelling

#: In characters, not counting what lies between its words.
LONGEST_NAME = 100

_ACCOUNT = re.compile(r"@?([^\s@:]+?)(?:[@:]\S+\.\S+|(?:\.[\w-]+)*\.(?:social|com|org|net|io|dev))")
_WORD = re.compile(r"[^\s_.,|/()\[\]{}^`\d-]+|\d{6,}")
_UNSPACED_NAME = re.compile(f"[{UNSPACED}]{{3,4}}")
_TITLES = {"dr", "mr", "mrs", "ms", "prof"}
_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "el", "la", "van", "von"}


@dataclass(slots=True)
class Alias:
    """One spelling, and what is known of the names that share it."""

    #: Those whose whole name it is, and those whose name it is part of. Both are ordered sets.
    owners: dict[str, None] = field(default_factory=dict)
    sharers: dict[str, None] = field(default_factory=dict)
    capitalised: bool = False
    #: Whether it is written as several words.
    spaced: bool = False
    #: Whether marks trail it, as in `ada_`.
    decorated: bool = False
    human: bool = False
    #: Whether it is nothing more than a piece of some nick, as `usr` is of `usr13`.
    fragment: bool = True
    #: Whether it is also what the community talks about, as the nick `ubuntu` is in #ubuntu.
    subject: bool = False

    @property
    def is_ambiguous(self) -> bool:
        return len(self.owners or self.sharers) > 1


class Roster:
    """People are known here by an identity: a platform's id, a name or a spelling."""

    def __init__(self) -> None:
        self.aliases: dict[str, Alias] = {}
        #: The starts of spellings at which a name may break into another word.
        self.prefixes: set[str] = set()
        #: Each identity's spellings.
        self.spellings: defaultdict[str, set[str]] = defaultdict(set)
        self.phones: dict[str, str] = {}
        self._have_real_names: set[str] = set()

    def add(self, identity: str, name: str, *, parts: bool = True, bot: bool = False) -> None:
        """Register a name, and with `parts` its first name, surname or stem too."""
        name = name[: 2 * LONGEST_NAME]
        self._register(identity, name, bot=bot)
        account = _ACCOUNT.fullmatch(name)
        if account:
            self._register(identity, name := account[1], bot=bot)
        for contact in contacts(name):
            if contact.kind == "phone":
                self.phones.setdefault(phone_digits(contact.text), identity)
                return
        if parts:
            is_nick = len(name.split()) == 1 and not _UNSPACED_NAME.fullmatch(name)
            for part in _parts(name, is_nick):
                self._register(identity, part, whole=False, bot=bot, fragment=is_nick)

    def add_id(self, identity: str, platform_id: str) -> None:
        is_handle = _ACCOUNT.fullmatch(platform_id) is not None
        self.add(identity, platform_id, parts=is_handle)
        # Telegram writes `user123456789` here and `123456789` in links.
        if number := re.fullmatch(r"[a-z]+(\d{6,})", platform_id):
            self._register(identity, number[1])

    def add_stranger(self, name: str, *, parts: bool = True) -> None:
        """Register a name that was only heard of, unless it is someone's who is known."""
        if (key := spelling(name)) not in self.aliases:
            self.add(key, name, parts=parts)

    def add_subject(self, word: str) -> None:
        """Let a nick stay in running text, unless it is also a part of someone's real name."""
        if alias := self.aliases.get(spelling(word)):
            people = (*alias.owners, *alias.sharers)
            alias.subject = self._have_real_names.isdisjoint(people)

    def _register(
        self,
        identity: str,
        name: str,
        *,
        whole: bool = True,
        bot: bool = False,
        fragment: bool = False,
    ) -> None:
        words = [piece for piece, _, _ in pieces(name)]
        key = "".join(words)
        if not 0 < len(key) <= LONGEST_NAME:
            return
        alias = self.aliases.setdefault(key, Alias())
        if identity not in alias.owners:
            (alias.owners if whole else alias.sharers)[identity] = None
        alias.capitalised |= name != name.lower()
        alias.spaced |= len(name.split()) > 1
        alias.decorated |= name.endswith(("_", "^", "`"))
        alias.human |= not bot
        alias.fragment &= fragment
        self.spellings[identity].add(key)
        if len(name.split()) > 1:
            self._have_real_names.add(identity)
        self.prefixes.update("".join(words[:count]) for count in range(1, len(words)))


def _parts(name: str, is_nick: bool) -> Iterator[str]:
    """What people shorten a name to: `Mei`, `Lin`, `Mei Lin` and `Tarrow`, or `jules`."""
    words = [word for word in _WORD.findall(name) if word.lower() not in _TITLES]
    if len(words) > 2 and words[1].lower() not in _PARTICLES:
        yield " ".join(words[:2])
    if _UNSPACED_NAME.fullmatch(name):
        yield name[-2:]
        yield name[: len(name) - 2]
    if is_nick and len(words) == 1:
        humps = [name[start:end] for _, start, end in pieces(name)]
        words += [hump for hump in humps if len(hump) > 3 and not is_ordinary(spelling(hump))]
    for position, word in enumerate(words):
        folded = spelling(word)
        if len(folded) < 2 or (folded in _PARTICLES and 0 < position < len(words) - 1):
            continue
        if position == 0 or not (is_very_common(folded) or (is_nick and _is_filler(folded))):
            yield word


def _is_filler(folded: str) -> bool:
    """The tail of a nick, as in `bo|away` and `ada_xp`."""
    return len(folded) < 4 or is_ordinary(folded)
