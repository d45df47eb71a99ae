"""Captions and meeting transcripts: WebVTT and SRT."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from msgspec import Struct

from unsnarl.errors import InputError
from unsnarl.formats.base import DamagedError, Format, Reading, Record, truncated
from unsnarl.formats.files import File
from unsnarl.formats.ids import ContentIds
from unsnarl.formats.times import EPOCH
from unsnarl.types import Message

_SRT_START = re.compile(r"\s*(?:\d+\s*[\r\n]\s*)?\d+:\d\d?:\d\d?[,.]\d+ *--> *\d")
_CUT_TIMING = re.compile(r"\d\d:\d\d:[\d,.: >-]*")
_VOICE = re.compile(r"(?=<v[ .])")
_SPEAKER = re.compile(r"(?:- |>> )?([^\s:][^:\n,!?]{0,49}): +")
_WORD_TIME = re.compile(r"<\d\d:\d\d[:.]")
#: Cues of one speaker are one turn, unless they are this many seconds apart or this long.
_PAUSE, _LONGEST = 10, 2000


class _Turn(Struct):
    speaker: str | None
    text: str
    start: float
    end: float
    cues: int = 1


def _parse(file: File, reading: Reading, kind: str) -> list[Any]:
    import webvtt

    lines = list(file.lines(reading.encoding_of(file)))
    try:
        captions = webvtt.from_string("\n".join(lines).lstrip("\ufeff"), format=kind)
    except webvtt.WebVTTError as error:
        raise InputError(
            f"{file.name} is not valid {kind.upper()}: {error}. Mend it or export it again."
        ) from None
    if _CUT_TIMING.fullmatch(lines[-1]):
        raise truncated(file.name)
    for issue in captions.parse_issues:
        if issue.line + len(issue.lines) > len(lines):
            raise truncated(file.name)
        reading.skip(f"{file.name}, line {issue.line}", DamagedError("not a cue", issue.message))
    return captions.captions


def _cues(captions: list[Any], reading: Reading) -> Iterator[_Turn]:
    # One `Note: ...` in a film is not a speaker. In a meeting's transcript most cues have one.
    texts = [caption.text for caption in captions]
    prefixed = 2 * sum(_SPEAKER.match(text) is not None for text in texts) > len(texts)
    # Automatic captions roll: each cue repeats the last line of the one before.
    rolling = any(_WORD_TIME.search(caption.raw_text) for caption in captions[:50])
    last_line = None
    for caption, whole in zip(captions, texts, strict=True):
        start, end = caption.start_in_milliseconds / 1000, caption.end_in_milliseconds / 1000
        for speaker, text in _voices(caption, whole):
            lines = [line.strip() for line in text.split("\n") if line.strip()]
            repeated = rolling and lines[:1] == [last_line]
            last_line = lines[-1] if lines else last_line
            text = " ".join(lines[repeated:])
            if speaker is None and prefixed and (named := _SPEAKER.match(text)):
                speaker, text = named[1], text[named.end() :]
            if repeated and not text:
                reading.receipt.repeats += 1
            else:
                yield _Turn(speaker, text, start, end)


def _voices(caption: Any, text: str) -> list[tuple[str | None, str]]:
    if caption.raw_text.count("<v") < 2:
        return [(caption.voice, text)]
    parts = [type(caption)(text=part) for part in _VOICE.split(caption.raw_text) if part.strip()]
    return [(part.voice, part.text) for part in parts]


def _turns(cues: Iterator[_Turn]) -> Iterator[_Turn]:
    turn = None
    for cue in cues:
        same = turn is not None and cue.speaker is not None and cue.speaker == turn.speaker
        if turn and same and cue.start - turn.end < _PAUSE and len(turn.text) < _LONGEST:
            turn = _Turn(cue.speaker, f"{turn.text} {cue.text}", turn.start, cue.end, turn.cues + 1)
            continue
        if turn:
            yield turn
        turn = cue
    if turn:
        yield turn


def _read(kind: str, file: File, reading: Reading) -> Iterator[Record]:
    reading.note(f"Captions have no date, so their times count from {EPOCH:%Y-%m-%d}")
    channel, ids = file.path.stem or None, ContentIds()

    def message(turn: _Turn) -> Message:
        reading.tally("Cues that were joined to the same speaker's cue before", turn.cues - 1)
        return Message(
            id=ids(channel, turn.start, turn.speaker, turn.text),
            channel=channel,
            time=EPOCH + timedelta(seconds=turn.start),
            author=turn.speaker,
            text=turn.text,
            meta={"start": turn.start, "end": turn.end, "cues": turn.cues},
        )

    turns = _turns(_cues(_parse(file, reading, kind), reading))
    return reading.each(file.name, enumerate(turns, 1), message, "turn")


VTT = Format(
    "vtt",
    lambda file, _: file.head.lstrip().startswith("WEBVTT"),
    partial(_read, "vtt"),
    keeps_order=True,
)
SRT = Format(
    "srt",
    lambda file, _: bool(_SRT_START.match(file.head[:500])),
    partial(_read, "srt"),
    keeps_order=True,
)
