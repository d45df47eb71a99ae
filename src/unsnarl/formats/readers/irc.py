"""IRC logs, and other chat saved in the same shape."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from unsnarl.formats.base import DamagedError, Format, Reading
from unsnarl.formats.files import File
from unsnarl.formats.ids import ContentIds
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers import irc_lines
from unsnarl.formats.readers.irc_clock import LogClock, without_date
from unsnarl.formats.readers.irc_lines import (
    DAY_MARK,
    FORMATTING,
    LONGEST_LINE,
    STAMP,
    Said,
    parse_body,
)
from unsnarl.types import Message

_BOTS = re.compile(
    r"(?:chanserv|nickserv|memoserv|ubotu|ubottu|ubot\d+|ubuntulog\d*|floodbotk?\d*|mootbot(?:-uk)?"
    r"|meetingology|wikibugs|wm-bot\d*|logmsgbot|stashbot|jouncebot|icinga-wm|gerrit-wm|grrrit-wm"
    r"|dpkg|fsbot|lambdabot|supybot|limnoria|eggdrop|travis-ci|cia-\d+|github\d+"
    r"|.+[-_]bot|.+\[bot\])[_`\d]*",
    re.IGNORECASE,
)
_BRIDGES = re.compile(r"bridge|relay|discord|slack|telegram|matrix|gitter|^tg[-_]", re.IGNORECASE)
_RELAYED = re.compile(r"(?:\[\w+\] )?<@?([^<>\s][^<>]{0,39})> ")
_CHANNEL = re.compile(r"#+([^\s,#\]]+)")
_JOINED = re.compile(r"(?:has joined|has left|Now talking (?:in|on)) #+([^\s,]+)")


def _stamped_bodies(file: File) -> tuple[list[str], int]:
    """What follows the stamp in the first lines that have one, and how many lines have none."""
    lines = [line for line in re.split("[\r\n]+", file.head, maxsplit=300)[:300] if line.strip()]
    lines = [FORMATTING.sub("", line) for line in lines if not DAY_MARK.match(line)]
    bodies = [line[found.end() :] for line in lines if (found := STAMP.match(line))]
    return bodies, len(lines) - len(bodies)


def _uses_colons(bodies: list[str]) -> bool:
    plain, colons = (
        [parse_body(body, colons=flag).kind for body in bodies] for flag in (False, True)
    )
    return colons.count("speech") > 2 * plain.count("speech")


def _detect(file: File, _: ReadOptions) -> bool:
    if DAY_MARK.match(file.head[:300].lstrip().partition("\n")[0]):
        return True
    bodies, unstamped = _stamped_bodies(file)
    if not bodies:
        return _is_bare(file)
    colons = _uses_colons(bodies)
    marked = sum(parse_body(body, colons=colons).kind != "unmarked" for body in bodies)
    # Chat saved from other platforms has messages of many lines, but it starts with a stamp.
    starts = STAMP.match(file.head.lstrip()) is not None
    return 2 * marked > len(bodies) and (starts or marked > unstamped)


def _is_bare(file: File) -> bool:
    """Whether it is `<nick> text` with no stamps at all."""
    lines = [line for line in file.head.split("\n", 50)[:50] if line.strip()]
    return 2 * sum(bool(re.match(r"<[ @+]?[^\s<>/]+> [^<]", line)) for line in lines) > len(lines)


def _channel(file: File, bodies: list[str]) -> str | None:
    """From the file's name or folder, or else from the log's first joins."""
    stem = re.sub(r"(\.(log|txt|weechatlog|raw|ascii))+$", "", file.path.name)
    for name in (without_date(stem), file.path.parent.name):
        if found := _CHANNEL.search(name):
            return found[1]
    events = (said.text for said in map(parse_body, bodies) if said.nick is None)
    if joins := Counter(_JOINED.findall("\n".join(events))):
        return str(joins.most_common(1)[0][0])
    if not re.match(r"\d{4}-?\d\d-?\d\d|\d\d$", stem):
        return without_date(stem) or None
    # A log named by its date alone is filed under its channel.
    folders = (folder.name for folder in file.path.parents)
    return next((name for name in folders if name and not name.isdigit()), None)


class _Log:
    """The state of one log as its lines go by."""

    def __init__(self, file: File, reading: Reading) -> None:
        self.file, self.reading = file, reading
        bodies, _ = _stamped_bodies(file)
        self.channel = _channel(file, bodies)
        self.clock = LogClock(file, reading)
        self.ids = ContentIds()
        self.shape: tuple[bool, bool] | None = None
        #: IRC has no messages of several lines, but chat saved from other platforms does.
        self.is_real_irc = False
        self.colons, self.bare = _uses_colons(bodies), not bodies and _is_bare(file)
        #: A nick, in lower case, to the first nick of the person who now has it.
        self.people: dict[str, str] = reading.shared(("irc", file.path.parent, self.channel), dict)

    def messages(self) -> Iterator[Message]:
        held: Message | None = None
        more: list[str] = []
        for number, line in enumerate(self.file.lines(errors="replace"), 1):
            if "\ufffd" in line:
                self.reading.tally("Lines with bytes that could not be decoded (see --encoding)")
            line = FORMATTING.sub("", line).lstrip("\ufeff")
            try:
                if self._is_mark(line):
                    continue
                if message := self._message(line):
                    if held:
                        yield _continued(held, more)
                    held, more = message, []
                elif held and not held.system and (self.colons or not self.is_real_irc):
                    more.append(line)
                    self.reading.tally("Lines with no stamp, which continue a message", bool(line))
                elif line.strip():
                    raise DamagedError("not a line of the log")
            except (ValueError, OverflowError) as error:
                self.reading.skip(f"{self.file.name}, line {number}", error)
        if held:
            yield _continued(held, more)

    def _is_mark(self, line: str) -> bool:
        if mark := DAY_MARK.match(line):
            with suppress(ValueError):  # in a language we do not know; midnight is still noticed
                self.clock.mark_day(mark[1])
            return True
        return irc_lines.SESSION_NAME.match(line) is not None

    def _message(self, line: str) -> Message | None:
        stamp = STAMP.match(line)
        if stamp is None and not self.bare:
            return None
        said = parse_body(line[stamp.end() :] if stamp else line, colons=self.colons)
        # A program's output that someone pasted has stamps too, but not of the log's shape.
        shape = stamp and (stamp[0][:1] == "[", stamp["date"] is None)
        if said.kind == "unmarked" and (stamp is None or shape != (self.shape or shape)):
            return None
        self.shape = self.shape or shape
        self.is_real_irc |= said.kind == "event" or not (stamp and stamp["date"])
        time = self.clock.advance(stamp) if stamp else None
        named = stamp and (stamp["channel"] or stamp["room"])
        channel = (named and named.lstrip("#")) or self.channel
        id = self.ids(channel, self.clock.label, said.nick, said.text.rstrip())
        if said.nick is None:
            return self._event(id, channel, time, said)
        nick, text = said.nick, said.text.rstrip()
        meta = {} if said.kind == "speech" else {"kind": str(said.kind)}
        if (
            text.startswith(("<", "["))
            and _BRIDGES.search(nick)
            and (relayed := _RELAYED.match(text))
        ):
            meta["via"], nick, text = nick, relayed[1].replace("\u200b", ""), text[relayed.end() :]
        return Message(
            id=id,
            channel=channel,
            time=time,
            author=nick,
            author_id=self.people.setdefault(nick.lower(), nick),
            text=text,
            bot=_BOTS.fullmatch(nick) is not None,
            meta=meta,
        )

    def _event(self, id: str, channel: str | None, time: datetime | None, said: Said) -> Message:
        text, nick, person = said.text.rstrip(), None, None
        if renamed := irc_lines.RENAME.match(text, 0, LONGEST_LINE):
            nick = renamed[1]
            person = self.people[renamed[2].lower()] = self.people.setdefault(nick.lower(), nick)
        elif subject := irc_lines.SUBJECT.match(text, 0, LONGEST_LINE):
            nick = subject[1] or subject[2]
            person = self.people.get(nick.lower(), nick)
        return Message(
            id=id, channel=channel, time=time, author=nick, author_id=person, text=text, system=True
        )


def _continued(message: Message, lines: list[str]) -> Message:
    return replace(message, text="\n".join([message.text, *lines]).rstrip()) if lines else message


FORMAT = Format(
    "irc", _detect, lambda file, reading: _Log(file, reading).messages(), keeps_order=True
)
