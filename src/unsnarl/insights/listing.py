"""A question as a row of a table, and as an entry in a list to read."""

from datetime import tzinfo
from typing import Any

from unsnarl.insights.answers import Question

COLUMNS = (
    *("status", "channel", "time", "author", "text", "url", "bumps", "reason"),
    *("answer", "answered_by", "seconds_to_answer", "id"),
)
_EXCERPT = 400


def record(question: Question, zone: tzinfo) -> dict[str, Any]:
    asked, answer = question.asked.message, question.answer and question.answer.message
    cells = (
        question.status,
        asked.channel,
        asked.time and asked.time.astimezone(zone).isoformat(timespec="seconds"),
        asked.author,
        question.text,
        asked.url,
        question.bumps,
        question.reason,
        answer and answer.text,
        answer and answer.author,
        None if question.wait is None else round(question.wait.total_seconds()),
        asked.id,
    )
    return dict(zip(COLUMNS, cells, strict=True))


def entry(question: Question, zone: tzinfo) -> str:
    asked, answer = question.asked.message, question.answer and question.answer.message
    facts = (
        asked.channel and f"#{asked.channel}",
        asked.time and asked.time.astimezone(zone).strftime("%Y-%m-%d %H:%M %Z"),
        asked.author,
        question.reason or question.status,
        question.bumps and f"asked {question.bumps + 1} times",
    )
    lines = (
        _excerpt(question.text or " ".join(asked.attachments)),
        answer and _excerpt(f"> {answer.author or 'Answer'}: {answer.text}"),
        asked.url,
    )
    heading = _excerpt(" · ".join(fact for fact in facts if fact))
    return heading + "".join(f"\n    {line}" for line in lines if line) + "\n\n"


def _excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _EXCERPT else f"{line[:_EXCERPT].rstrip()}…"
