"""WhatsApp's exported chats, from iOS and Android."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from unsnarl.formats.base import DamagedError, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.ids import ContentIds
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers.whatsapp_stamps import INVISIBLE, MARKS, Calendar, Stamp, split_stamp
from unsnarl.formats.times import Clock
from unsnarl.types import Message

# iOS puts one of these before words of its own, and before a line that stands for a file.
_OWN_WORDS = ("\u200e", "\u200f")
_AUTHOR = re.compile(r"(.{1,100}?):(?: |$|(?![/\d]))")
_QUOTES = re.compile(r'["“”„«»「」]')
_NOTICE = re.compile(r" (?:changed|created|deleted|pinned) (?:the|this|group|a|their|to)\b")
_IRC_BODY = re.compile(r"(?:#\S+ )?<[^<>]+>\s|\*+ |-[!-]|<--|===")
_CHAT_NAME = re.compile(
    r"(?:.*WhatsApp.*?\s(?:-|with|mit|con|com|avec|met|med|dengan|z|s|с|з|مع)\s)?"
    r"(.+?)(?: \(\d+\))?(?i:\.txt|\.zip)?"
)
_ATTACHED = re.compile(
    r"<[^<>:]{2,30}: *([^<>]+\.\w{2,5})>$|^([^/:]+\.\w{2,5}) [(<][^()<>\d]{4,30}[)>]$"
)
_MEDIA_FILE = re.compile(r"[A-Z]{3}-\d{8}-WA\d+|.*(?:file attached|<attached)")
_OMITTED = re.compile(
    r"<(?=[^<>]{1,60}>)[^<>]*(?:m[eéí]di|medya|меди|меді|媒体|媒體|メディア|미디어"
    r"|وسائط|מדיה|मीडिया|สื่อ|phương tiện|omitted)[^<>]*>"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted",
    re.IGNORECASE,
)
_EDITED = re.compile(
    r" ?(?:[\u200e\u200f]<[^<>:]{1,60}>|<(?=[^<>]{1,60}>$)[^<>]*"
    r"(?: edit[eaó]| diedit| bearbeitet| modifi| bewerkt| измен| düzenlendi|编辑|編集)[^<>]*>)$"
)
# Android does not mark these as its own words, so they are known only in these languages.
_DELETED = re.compile(
    r"(?:This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht|Se eliminó este mensaje|Eliminaste este mensaje"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada"
    r"|Esta mensagem foi apagada|Questo messaggio è stato eliminato|Hai eliminato questo messaggio"
    r"|Dit bericht is verwijderd|(?:U|Je) hebt dit bericht verwijderd|Данное сообщение удалено"
    r"|Вы удалили данное сообщение|Pesan ini dihapus|Bu mesaj silindi)\.?"
)

#: A message's stamp, whether its line starts with a mark, and its lines.
_Entry = tuple[Stamp, bool, list[str]]


def _entries(file: File, reading: Reading) -> Iterator[tuple[int, _Entry]]:
    layout, first, entry = None, 0, None
    for number, line in enumerate(file.lines(reading.encoding_of(file)), 1):
        found = split_stamp(line)
        if found and found[0].layout == (layout := layout or found[0].layout):
            if entry:
                yield first, entry
            first, entry = (
                number,
                (found[0], line.lstrip("\ufeff").startswith(_OWN_WORDS), [found[1]]),
            )
        elif entry:
            entry[2].append(line)
            reading.tally("Lines with a stamp of another layout, kept as pasted text", bool(found))
        elif line.strip():
            reading.skip(
                f"{file.name}, line {number}", DamagedError("text before the first message")
            )
    if entry:
        yield first, entry


class _Chat:
    """The messages of one chat."""

    def __init__(self, file: File, reading: Reading) -> None:
        stamps = (stamp for _, (stamp, _, _) in _entries(file, reading.again()))
        self._calendar = Calendar(file.name, stamps, reading)
        self._clock, self._ids = Clock(reading, file.name), ContentIds()
        named = _CHAT_NAME.fullmatch(
            (file.path.parent if file.path.name == "_chat.txt" else file.path).name
        )
        self._channel = INVISIBLE.sub("", named[1]) if named else None
        #: Whether notices are filed under a name and marked. If not, a mark means nothing.
        self._marks_notices = True

    def message(self, entry: _Entry) -> Message:
        stamp, starts_marked, (line, *more) = entry
        local = self._calendar.local_time(stamp)
        author, said = _split_author(line.rstrip())
        marked = said.startswith(_OWN_WORDS)
        if stamp.layout[0] == "android" or (author is None and not marked):
            self._marks_notices = False
        meta: dict[str, Any] = {}
        said, attachments = _without_media(said, starts_marked and self._marks_notices, meta)
        text = "\n".join([said, *more]).strip() if more else said.strip()
        if text.endswith(">") and (edited := _EDITED.search(text)):
            text, meta["edited"] = text[: edited.start()], True
        text = INVISIBLE.sub("", text)
        notice = (
            marked and self._marks_notices and not attachments and not more and "://" not in text
        )
        return Message(
            id=self._ids(self._channel, local, author, text),
            channel=self._channel,
            time=self._clock.utc(local),
            author=author,
            text=text,
            system=author is None or notice or _DELETED.fullmatch(text) is not None,
            attachments=attachments,
            meta=meta,
        )


def _split_author(line: str) -> tuple[str | None, str]:
    found = _AUTHOR.match(line)
    # A notice can hold a colon too: inside a quoted group name, or at the end of a sentence.
    if not found or found[1].count(" ") > 8 or _NOTICE.search(found[1]):
        return None, line
    name, said = found[1], line[found.end() :]
    if len(_QUOTES.findall(name)) % 2 and _QUOTES.search(said):
        return None, line
    return " ".join(INVISIBLE.sub("", name).removeprefix("~").split()) or "~", said


def _without_media(said: str, is_file: bool, meta: dict[str, Any]) -> tuple[str, tuple[str, ...]]:
    """Take out the words that stand for a file, which are WhatsApp's and not the author's."""
    if not is_file and not said.endswith((">", ")", "omitted", *MARKS)):
        return said, ()
    plain = INVISIBLE.sub("", said).strip()
    if found := _ATTACHED.search(plain):
        if found[1] or plain != said or _MEDIA_FILE.match(plain):
            return plain[: found.start()], (found[1] or found[2],)
    elif _OMITTED.fullmatch(plain):
        meta["placeholder"] = plain
        return "", ("media",)
    if not is_file:
        return said, ()
    caption, *placeholder = re.split("[\u200e\u200f]", said)
    meta["placeholder"] = "".join(placeholder)
    if document := re.fullmatch(r"(.+\.\w{2,5}) (?:• )?", caption):
        return "", (document[1],)
    return caption, ("media",)


def _detect(file: File, _: ReadOptions) -> bool:
    lines = [line for line in re.split("[\r\n]+", file.head, maxsplit=50)[:50] if line.strip()]
    found = [split_stamp(line) for line in lines]
    bodies = [each[1] for each in found if each]
    starts = any(found[:1]) or (any(found[:5]) and 2 * len(bodies) > len(lines))
    return starts and not any(_IRC_BODY.match(body) for body in bodies)


def _read(file: File, reading: Reading) -> Iterator[Record]:
    return reading.each(file.name, _entries(file, reading), _Chat(file, reading).message, "line")


def _folder(file: File) -> PurePosixPath | None:
    """A chat exported with its media has them beside it, documents included."""
    folder = file.path.parent
    named_after_chat = folder.name.removesuffix(".zip") == file.path.stem
    return folder if file.path.name == "_chat.txt" or named_after_chat else None


FORMAT = Format("whatsapp", _detect, _read, keeps_order=True, folder=_folder)
