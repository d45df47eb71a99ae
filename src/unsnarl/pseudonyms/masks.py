"""The second pass: replacing the identities in each field of a message."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from unsnarl.pseudonyms.census import PERSON_KEY
from unsnarl.pseudonyms.contacts import Contact, contacts, phone_digits
from unsnarl.pseudonyms.key import Key
from unsnarl.pseudonyms.mentions import mentions
from unsnarl.pseudonyms.roster import Roster
from unsnarl.pseudonyms.words import is_ordinary, spelling
from unsnarl.types import Message

_HOSTMASK = re.compile(r"(?<=[\[(])[^\s@]{1,80}@[^\s\])]{1,255}|(?<![^\s\[(])\S{1,40}!\S{1,40}@\S+")
_WORD = re.compile(r"[^\W_]+")
_DIRECT = re.compile(r"\b(?:dm|mpdm|direct|private|chat)\b", re.IGNORECASE)
# An old Matrix id ends in its sender's server, and a Bluesky id starts with its sender's account.
# Where an export has no ids, a reader hashes time, author and text: that would confirm a guess.
_SENDER_IN_ID = re.compile(r"[$!][^:]+:\S+\.|at://|https?://|(?:.*\W)?[\da-f]{16}$")
_ID_KEY = re.compile(r"(?:.*_)?(?:ids?|uri|parent|thread|root|segment)")
_PHONE_KEY = re.compile(r".*(?:phone|mobile|msisdn).*|tel")


class Masks:
    """Give it messages in order: a name that two people share means the one who spoke last."""

    def __init__(self, roster: Roster, key: Key, is_direct: Callable[[str], bool]) -> None:
        self._roster = roster
        self._key = key
        self._is_direct = is_direct
        self._channels: dict[str, str] = {}
        self._channel_names: Counter[str] = Counter()
        #: By channel and shared spelling, the last two of its people to speak.
        self._recent: dict[tuple[str | None, str], tuple[str, ...]] = {}
        self._id = lru_cache(maxsize=4096)(self._mask_id)
        # In a fixed order, so that which of two gets the longer pseudonym is fixed too.
        for identity in sorted(roster.spellings):
            key.name(identity)

    def message(self, message: Message) -> Message:
        person = message.person
        name = self._key.name(person) if person else None
        reactions: Counter[str] = Counter()
        for emoji, count in message.reactions.items():
            reactions[self.text(emoji)] += count
        masked = replace(
            message,
            id=self._id(message.id),
            channel=message.channel and self._channel(message.channel),
            author=message.author and name,
            author_id=message.author_id and name and name.lower(),
            text=self._event(message) if message.system else self.text(message.text, message),
            reply_to=message.reply_to and self._id(message.reply_to),
            root=message.root and self._id(message.root),
            # A link to the original shows who wrote it.
            url=None,
            reactions=dict(reactions),
            attachments=tuple(self.text(file, message) for file in message.attachments),
            meta=self._meta("", message.meta, message),
        )
        if person:
            self._note_speaker(person, message.channel)
        return masked

    def text(self, text: str, where: Message | None = None, *, strict: bool = False) -> str:
        done: list[str] = []
        position = 0
        for contact in contacts(text):
            done += self._names(text[position : contact.start], where, strict)
            done.append(self._contact(contact, where))
            position = contact.end
        return "".join(done + self._names(text[position:], where, strict))

    def _names(self, text: str, where: Message | None, strict: bool) -> list[str]:
        done: list[str] = []
        position = 0
        for key, start, end in mentions(text, self._roster, strict=strict):
            done += text[position:start], self._pseudonym(key, where)
            position = end
        return [*done, text[position:]]

    def _pseudonym(self, key: str, where: Message | None) -> str:
        alias = self._roster.aliases.get(key)
        if alias and not alias.is_ambiguous:
            return self._key.name(next(iter(alias.owners or alias.sharers)))
        if alias and where:
            for person in self._recent.get((where.channel, key), ()):
                if person != where.person:
                    return self._key.name(person)
        return self._key.name(f"someone called {key}")

    def _note_speaker(self, person: str, channel: str | None) -> None:
        for key in self._roster.spellings.get(person, ()):
            alias = self._roster.aliases[key]
            if alias.is_ambiguous and person in (alias.owners or alias.sharers):
                earlier = self._recent.get((channel, key), ())
                self._recent[channel, key] = (person, *(p for p in earlier if p != person))[:2]

    def _contact(self, contact: Contact, where: Message | None) -> str:
        if contact.kind == "phone":
            return self._phone(contact.text)
        key = spelling(contact.text)
        if contact.kind == "profile" and is_ordinary(key) and key not in self._roster.aliases:
            return contact.text
        name = self._pseudonym(key, where)
        if contact.kind == "email":
            return f"{name}@example.invalid"
        return f"@{name}" if contact.text.startswith("@") else name

    def _phone(self, number: str) -> str:
        digits = phone_digits(number)
        if owner := self._roster.phones.get(digits):
            return self._key.name(owner)
        return f"[phone {self._key.digest(f'phone:{digits}')[:6]}]"

    def _event(self, message: Message) -> str:
        """A system row may name anyone, in any language, and say where they connect from."""
        text = _HOSTMASK.sub(lambda mask: self._key.digest(mask[0])[:8], message.text)
        if message.author and message.person:
            own_name = rf"(?<!\w){re.escape(message.author)}(?!\w)"
            text = re.sub(own_name, self._key.name(message.person), text)
        return self._proper_nouns(self.text(text, message))

    def _proper_nouns(self, text: str) -> str:
        """Where a stranger's name is likely, every capitalised word but the ordinary ones goes."""

        def mask(found: re.Match[str]) -> str:
            word, key = found[0], spelling(found[0])
            is_name = word[0].isupper() and not word.isupper() and not is_ordinary(key)
            return (
                self._pseudonym(key, None) if is_name and not self._key.is_pseudonym(word) else word
            )

        return _WORD.sub(mask, text)

    def _channel(self, channel: str) -> str:
        if channel not in self._channels:
            if self._is_direct(channel) or _DIRECT.search(channel):
                masked = self._proper_nouns(self.text(channel, strict=True))
            else:
                masked = self.text(channel)
            # Two channels must not become one.
            self._channel_names[masked] += 1
            count = self._channel_names[masked]
            self._channels[channel] = masked if count == 1 else f"{masked} ({count})"
        return self._channels[channel]

    def _mask_id(self, original: str) -> str:
        """It depends on the id alone, so a reply still names its parent, present or absent."""
        is_label, names_sender = " " in original, _SENDER_IN_ID.match(original)
        if names_sender and not is_label:
            return self._key.digest(f"id:{original}")[:20]
        is_number = original.replace(".", "").isdigit()
        is_theirs = original in self._roster.aliases and not is_ordinary(original)
        masked = original if is_number and not is_theirs else self.text(original, strict=True)
        if masked == original and not names_sender:
            return original
        digest = self._key.digest(f"id:{original}")
        # A topic's label is worth keeping readable.
        return f"{masked} ({digest[:12]})" if is_label else digest[:20]

    def _meta(self, key: str, value: Any, where: Message) -> Any:
        if isinstance(value, dict):
            return {
                self.text(str(name)): self._meta(str(name).lower(), inner, where)
                for name, inner in value.items()
            }
        if isinstance(value, list | tuple | set | frozenset):
            return [self._meta(key, inner, where) for inner in value]
        if value is None or isinstance(value, bool):
            return value
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        if _PHONE_KEY.fullmatch(key) and len(phone_digits(text)) > 5:
            return self._phone(text)
        if isinstance(value, int | float):
            is_id = not is_ordinary(text) and text in self._roster.aliases
            return self._pseudonym(text, where) if is_id else value
        if PERSON_KEY.fullmatch(key) or key == "name":
            masked = self.text(text, where, strict=True)
        else:
            masked = self._id(text) if _ID_KEY.fullmatch(key) else self.text(text, where)
        return value if masked == text else masked
