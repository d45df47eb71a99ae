"""One grammar for the lines of every IRC client, bouncer and log bot: a stamp, a nick, a text."""

import re
from typing import Literal, NamedTuple

#: All that IRC allows. Patterns look no further, so that a huge line cannot slow them.
LONGEST_LINE = 512

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d{8}(?=[ T])"
    rf"|{_WEEKDAY}(?:{_MONTH} +\d\d?(?:,? \d{{4}})?|\d\d?[ -]{_MONTH}[ -]\d{{4}})"
)
STAMP = re.compile(
    rf"""(?:(?P<channel>[#\w][\w#.+-]*)\ (?=\d{{4}}-\d\d-\d\d\ [\[=]))?
    (?:[\[(]?(?P<date>(?-x:{_DATE}))[\])]?(?:[T_-]|,?\ +))?
    (?:[\[(]?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?
        (?:\ ?(?P<half>[AaPp])[Mm]\b)?(?P<zone>\ ?(?:Z|UTC|[+-]\d\d:?\d\d)(?=[\])\s]))?[\])]?
      |\[?(?P<epoch>1\d{{9}}(?:\.\d+)?)\]?
      |(?====\ )
    )(?:\ [|–-](?=\ )|\ \|)?(?:\ \[?(?P<room>\#[^\s\]:]+)[\]:]?(?=\ [<*-]))?(?:[ \t]|(?=[<=])|$)""",
    re.VERBOSE,
)
#: Lines by which a client says what day it is.
DAY_MARK = re.compile(
    r"(?:(?:--- |-!- )?(?:Log opened|Log closed|Day changed(?: to)?)|Session (?:Start|Close|Time):"
    r"|\*\*\*\* (?:BEGIN|ENDING) LOGGING AT|\[00:00\] ---(?= \w{3} \w{3} +\d)"
    r"|# (?:Start|Stop) logging at|Conversation with \S+ at)\s+(.+?)(?: \d\d?:\d\d[:\d]* \D.*)?$"
)
SESSION_NAME = re.compile(r"Session Ident: (\S+)")

_NICK = r"[^\s<>*:!,()]+"
_MODE = "[ @+%~&!]?"
_SPEECH = re.compile(
    rf" *<{_MODE}(?P<nick>[^<>\t]{{1,64}}?)(?::#\S+|![^\s<>]+@[^\s<>]+)? ?>(?:\t ?| |$|(?=\S))"
)
_NOTICE = re.compile(
    r"\s*(?:-(?P<nick>[^\s:(/!>-][^\s:(/]*?)(?:[:(/]\S*)?-\s"
    rf"|--\t(?:Pv)?Notice\({_MODE}(?P<other>{_NICK})\)[^:]*: )"
)
_EVENT = re.compile(
    r"\s*(?:===|-!-|\*\*\*|<?-->?|<<?-+|-+>>?|=!=|[→←⇐ⓘ]"
    r"|(?:Join|Part|Quit|Nick|Mode|Topic|Kick)(?=\t ))\s+"
)
_ACTION = re.compile(rf"\s*(?:\*\*\*|\*|-\*-|— |Action: )\s*{_MODE}(?P<nick>{_NICK})(?:\s|$)")
_COLUMN = re.compile(rf"{_MODE}(?P<nick>{_NICK})\t|\((?P<other>{_NICK})(?:/#\S+)?\) ")
_COLON = re.compile(rf" *{_MODE}(?P<nick>{_NICK}(?: [A-Z]{_NICK}){{0,2}})(?::| +\|)(?: |$)")
# mIRC, XChat and Pidgin mark events as they mark actions, or not at all.
_STARRED_EVENT = re.compile(
    r"\s*\*\s*(?:(?:Joins|Parts|Quits): |Now talking (?:in|on) |Topic (?:is '|for #)|Set by "
    r"|Disconnected|\S+ (?:[(\[]\S*@\S*[)\]] +(?:has )?(?:joined|left|[Qq]uit)"
    r"|has (?:joined|left) [#&]|has quit(?: IRC)?(?: \(|$)|is now known as \S+$"
    r"|sets (?:mode:|ban on|mode [+-]\w+ (?:on )?[#*])|was kicked (?:by|from) "
    r"|has kicked \S+ from |(?:changes|has changed the) topic to"
    r"|(?:gives|removes) (?:channel \S+ status|voice) ))"
)
RENAME = re.compile(
    rf"(?:Nick change: )?({_NICK}) (?:\S+@\S+ +)?"
    rf"(?:is now known as|changed (?:nick|name) to|->|→) ({_NICK})\s*$"
)
#: Who an event is about.
SUBJECT = re.compile(
    rf"(?:(?:Joins|Parts|Quits): ({_NICK})|({_NICK}) +(?:[(\[]\S*[)\]] +)?"
    r"(?:has |is now |was |joined|left|quit|entered|changed|changes|sets ))"
)
FORMATTING = re.compile(
    r"\x03(?:\d\d?(?:,\d\d?)?)?|\x04[\da-fA-F]{6}|\x1b\[[\d;]*m|[\x02\x0f\x11\x16\x1d\x1e\x1f]"
)

Kind = Literal["speech", "action", "notice", "event", "unmarked"]


class Said(NamedTuple):
    kind: Kind
    nick: str | None
    text: str


def parse_body(body: str, *, colons: bool = False) -> Said:
    """What follows a stamp. `colons` is for logs whose speech is `nick: text`.

    >>> parse_body("<@ada> hello")
    Said(kind='speech', nick='ada', text='hello')
    >>> parse_body(" * bo waves").kind, parse_body("-!- bo has quit").kind
    ('action', 'event')
    """
    start = body[:LONGEST_LINE]
    if not body.startswith("<-") and (found := _SPEECH.match(start)):
        return Said("speech", found["nick"].strip(), body[found.end() :])
    if found := _NOTICE.match(start):
        return Said("notice", found["nick"] or found["other"], body[found.end() :])
    if found := _EVENT.match(start):
        return Said("event", None, body[found.end() :])
    if _STARRED_EVENT.match(start):
        return Said("event", None, body.lstrip("* \t"))
    if found := _ACTION.match(start):
        return Said("action", found["nick"], body[found.end() :])
    if found := _COLUMN.match(start) or (_COLON.match(start) if colons else None):
        return Said("speech", found[found.lastgroup or "nick"], body[found.end() :])
    return Said("unmarked", None, body.strip())
