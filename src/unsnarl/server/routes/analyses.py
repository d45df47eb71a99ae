"""Each analysis, on text that the request brings. Nothing here is stored."""

import re
from datetime import datetime
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from unsnarl import formats
from unsnarl.errors import InputError
from unsnarl.server.replies import Json, gives, list_of, schema_of
from unsnarl.server.site import Here
from unsnarl.types import Link, Message, Normalized, Receipt, Route, Segment, Stance, Topic

router = APIRouter(prefix="/api", tags=["analyses"])

MAX_MESSAGES = 2000
_TURN = re.compile(r"(?:\[?[\d/.:, -]{4,24}\]? *)?(?:<([^<>]{1,32})>|(\w[\w. -]{0,31}):) +(\S.*)")


class Said(BaseModel):
    text: str
    #: By default its place in the list, from 1.
    id: str | None = None
    channel: str | None = None
    time: datetime | None = None
    author: str | None = None
    reply_to: str | None = None
    root: str | None = None


class Chat(BaseModel):
    messages: list[Said] = Field(max_length=MAX_MESSAGES, description="In the order of writing.")

    def read(self) -> list[Message]:
        rows = [
            {"id": str(number)} | said.model_dump(exclude_none=True)
            for number, said in enumerate(self.messages, 1)
        ]
        receipt = Receipt()
        chat = list(formats.read_records(rows, receipt=receipt))
        if receipt.skipped_at:
            raise InputError(f"{receipt.skipped_at[0]}.")
        return chat


class Text(BaseModel):
    text: str


class Document(Text):
    unit: Literal["paragraph", "section", "topic"] = "paragraph"
    max_size: int | None = Field(None, ge=20, description="In characters.")


class Opener(Text):
    channel: str | None = Field(None, description="Where it was posted.")


class Pair(BaseModel):
    parent: str = ""
    reply: str


class Pasted(BaseModel):
    text: str = Field(max_length=20_000)


@router.post(
    "/analyze", responses=gives(list_of(schema_of(Message, Link, Normalized, Topic, Stance, Route)))
)
def analyze(site: Here, chat: Chat) -> Json:
    """Every analysis. Channels are those of the store."""
    return Json([each.to_dict() for each in site.analyst.analyse(chat.read())])


@router.post("/threads", responses=gives(list_of(schema_of(Message, Link))))
def threads(site: Here, chat: Chat) -> Json:
    """The message that each one answers, and its conversation."""
    return Json([each.to_dict() for each in site.analyst.analyse(chat.read(), ["threads"])])


@router.post("/normalize", responses=gives(schema_of(Normalized)))
def normalize(site: Here, given: Text) -> Json:
    """The text in standard spelling, with the words that were revised in this store."""
    (result,) = site.analyst.analyse([Message(id="", text=given.text)], ["normalize"])
    return Json(result.get(Normalized))


@router.post("/segments", responses=gives(schema_of(list[Segment])))
def segments(site: Here, given: Document) -> Json:
    """Stretches of the text that rejoin to it exactly."""
    return Json(site.analyst.segments(given.text, {"unit": given.unit, "max_size": given.max_size}))


@router.post("/stance", responses=gives(schema_of(Stance)))
def stance(site: Here, pair: Pair) -> Json:
    """Whether the reply attacks or supports its parent."""
    chat = [Message(id="1", text=pair.parent), Message(id="2", text=pair.reply, reply_to="1")]
    return Json(site.analyst.analyse(chat, ["stance"])[1].get(Stance))


@router.post("/routing", responses=gives(schema_of(Route)))
def routing(site: Here, given: Opener) -> Json:
    """How well the text fits each of the store's channels, with the reason for the likeliest."""
    opener = Message(id="", channel=given.channel, text=given.text)
    return Json(site.analyst.analyse([opener], ["routing"], explain=True)[0].get(Route))


@router.post("/playground", include_in_schema=False)
def playground(site: Here, pasted: Pasted) -> Json:
    """Chat is analysed turn by turn, and other text paragraph by paragraph."""
    turns = _turns(pasted.text)
    if turns and turns[0].author:
        return Json([each.to_dict() for each in site.analyst.analyse(turns, explain=True)])
    parts = site.analyst.segments(pasted.text, {})
    paragraphs = [Message(id=str(part.start), text=part.text.strip()) for part in parts]
    results = site.analyst.analyse(paragraphs, ["normalize", "routing"], explain=True)
    return Json(
        [
            result.to_dict() | {"segment": result.id, "segment_score": part.start and part.score}
            for result, part in zip(results, parts, strict=True)
        ]
    )


def _turns(text: str) -> list[Message]:
    """Lines of `name: text` or `<name> text`. Any other line goes on the message before it."""
    turns: list[tuple[str | None, str]] = []
    for line in filter(str.strip, text.splitlines()):
        if match := _TURN.fullmatch(line.strip()):
            turns.append((match[1] or match[2], match[3]))
        elif turns:
            turns[-1] = turns[-1][0], f"{turns[-1][1]}\n{line}"
        else:
            turns.append((None, line))
    return [Message(id=str(n), author=name, text=said) for n, (name, said) in enumerate(turns, 1)]
