"""Each analysis, on text that the request brings. Nothing here is stored."""

import re
from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from unsnarl import formats
from unsnarl.server.replies import Json, gives, list_of, schema_of
from unsnarl.server.site import Here
from unsnarl.types import Link, Message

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
        return list(formats.read_records(rows, formats.ReadOptions(strict=True)))


class Pasted(BaseModel):
    text: str = Field(max_length=20_000)


@router.post("/threads", responses=gives(list_of(schema_of(Message, Link))))
def threads(site: Here, chat: Chat) -> Json:
    """The message that each one answers, and its conversation."""
    return Json([each.to_dict() for each in site.analyst.analyse(chat.read(), ["threads"])])


@router.post("/playground", include_in_schema=False)
def playground(site: Here, pasted: Pasted) -> Json:
    return Json([each.to_dict() for each in site.analyst.analyse(_turns(pasted.text), None)])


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
