"""Which column of a table holds which field of a message."""

import re
from collections.abc import Iterable, Mapping

#: The usual names for each field, best first, without letter case or punctuation.
_NAMES = {
    "text": "text message body content msg messagetext messagebody messagecontent fulltext comment"
    " commenttext utterance contents tweet post nachricht mensaje mensagem texte texto testo"
    " сообщение текст",
    "id": "id messageid msgid idstr commentid postid utteranceid tweetid uuid",
    "channel": "channel channelname room roomname chat chatname subreddit stream group groupname"
    " channelid roomid chatid kanal canal канал",
    "time": "time timestamp datetime createdat createdutc created sentat postedat sent ts"
    " creationdate createdtime sendtime timeutc timestamputc timestampms epoch unixtime date"
    " zeit uhrzeit hora heure время datum fecha дата",
    "author": "author authorname username user sender sendername from speaker nick nickname"
    " displayname screenname name autor auteur absender usuario автор",
    "reply_to": "replyto replytoid inreplyto inreplytoid replytomessageid parentid parentmessageid",
    "root": "root rootid threadid threadts conversationid",
    "author_id": "authorid userid senderid fromid speakerid",
    "system": "system issystem",
    "bot": "bot isbot",
    "url": "url permalink",
    "reactions": "reactions",
    "attachments": "attachments",
    "meta": "meta",
}
#: Not a field: the date, in a table that has the time of day in another column.
DAY = "day"
_DAY_NAMES = ("date", "day", "datum", "fecha", "data", "дата")
#: How databases, R and pandas spell a missing value. In a text or a name they are only words.
NULLS = frozenset(("", "NULL", "null", "None", "NaN", "nan", "NaT", "NA", "N/A", "<NA>", "\\N"))
_PUNCTUATION = re.compile(r"\(.*\)|[\W_]+")


def match_columns(names: Iterable[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Field to column, for the fields that some column holds. `chosen` is the user's word.

    >>> match_columns(["Sent At", "Who", "BODY"], {"author": "who"})
    {'author': 'Who', 'text': 'BODY', 'time': 'Sent At'}
    """
    free = list(names)
    columns: dict[str, str] = {}

    def take(field: str, wanted: Iterable[str]) -> None:
        for each in wanted:
            if (name := each if each in free else plain.get(plain_name(each))) in free:
                columns[field] = name
                free.remove(name)
                return

    plain = {plain_name(name): name for name in reversed(free)}
    for field, column in chosen.items():
        take(field, [column])
    for field, usual in _NAMES.items():
        if field not in chosen:
            take(field, usual.split())
    if "time" in columns:
        take(DAY, _DAY_NAMES)
    return columns


def plain_name(name: str) -> str:
    return _PUNCTUATION.sub("", name).casefold() or name
