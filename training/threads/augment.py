"""Makes a busy IRC channel's labelled logs look like other chat: slow, small and unaddressed."""

import dataclasses
import math
import re
from collections.abc import Hashable
from datetime import UTC, datetime, timedelta
from random import Random

from msgspec.structs import replace

from unsnarl.analyses.threads.labels import Log
from unsnarl.types import Message

CONTEXT = 200
_START = datetime(2020, 1, 1, tzinfo=UTC)
_ADDRESS = re.compile(r"@?([^\s:,]+)[:,]? +(?=\S)")


def trimmed(log: Log) -> Log:
    """Without the early context, which is out of the model's sight anyway."""
    first = next(at for at, message in enumerate(log.messages) if message.id in log.labellings[0])
    return _with(log, [m for m in log.messages[max(0, first - CONTEXT) :] if not m.system])


def disguised(log: Log, rng: Random) -> Log:
    """One random mix of the changes below."""
    log = trimmed(log)
    if not log.parents or rng.random() < 0.7:
        log = rescheduled(log, rng)
    elif rng.random() < 0.6:
        log = thinned(log, rng, rng.uniform(0.2, 0.7))
    if rng.random() < 0.3:
        log = few_people(log, rng)
    log = readdressed(log, rng, dropped=rng.choice([0, 0.3, 0.6, 0.9]))
    if log.parents and rng.random() < 0.15:
        log = recorded(log, rng)
    if rng.random() < 0.5:
        log = _with(log, [replace(m, bot=False) for m in log.messages])
    if rng.random() < 0.08:
        log = _with(log, [replace(m, time=None) for m in log.messages])
    if rng.random() < 0.04:
        log = _with(log, [replace(m, author=None, author_id=None) for m in log.messages])
    return log


def thinned(log: Log, rng: Random, share: float) -> Log:
    kept = {m.id for group in _conversations(log) if rng.random() < share for m in group}
    return _with(log, [m for m in log.messages if m.id in kept] or log.messages)


def rescheduled(log: Log, rng: Random) -> Log:
    """Give each conversation a new start and a new pace, so that few or many overlap."""
    stretch = _log_uniform(rng, 0.7, 12) if log.parents else 1
    absences = rng.choice([0, 0, 0.05, 0.2]) if log.parents else 0
    timelines = []
    for conversation in _conversations(log):
        offsets = [0.0]
        for before, after in zip(conversation, conversation[1:], strict=False):  # noqa: RUF007
            gap = (after.time - before.time).total_seconds() if after.time and before.time else 0
            # IRC logs give minutes only.
            gap = max(gap + rng.uniform(-30, 30), rng.uniform(3, 40))
            if before.person != after.person:
                gap *= stretch
                gap += _log_uniform(rng, 600, 50_000) * (rng.random() < absences)
            offsets.append(offsets[-1] + gap)
        timelines.append((conversation, offsets))

    # The mean number of conversations under way at once.
    overlap = _log_uniform(rng, 0.15, 3)
    spacing = (60 + sum(offsets[-1] for _, offsets in timelines) / len(timelines)) / overlap
    start, messages = 0.0, []
    for conversation, offsets in timelines:
        start += rng.expovariate(1 / spacing)
        for message, offset in zip(conversation, offsets, strict=True):
            messages.append(replace(message, time=_START + timedelta(seconds=start + offset)))
    return _with(log, sorted(messages, key=lambda message: message.time))


def few_people(log: Log, rng: Random) -> Log:
    """Recast every conversation from one small group, so that an author says little about it."""
    authors = sorted({m.author for m in log.messages if m.author and not m.bot})
    group = rng.sample(authors, min(len(authors), rng.randint(5, 25)))
    recast = {}
    for conversation in _conversations(log):
        cast = list(dict.fromkeys(m.author for m in conversation if m.author and not m.bot))
        if not 0 < len(cast) <= len(group):
            continue
        roles = dict(zip(map(str.lower, cast), rng.sample(group, len(cast)), strict=True))
        name = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, roles))})(?!\w)", re.I | re.A)
        for message in conversation:
            text = name.sub(lambda m, roles=roles: roles.get(m[0].lower(), m[0]), message.text)
            author = roles.get((message.author or "").lower(), message.author)
            recast[message.id] = replace(message, author=author, author_id=None, text=text)
    return _with(log, [recast.get(message.id, message) for message in log.messages])


def readdressed(log: Log, rng: Random, dropped: float) -> Log:
    """Drop a share of the opening `name:`, and write some of the rest as `@name`."""
    authors = {message.author.lower() for message in log.messages if message.author}
    at_style = rng.random() < 0.5
    messages = []
    for message in log.messages:
        text = message.text.replace("[<-LINK->]", "https://example.org")
        text = text.replace("[<-CODE->]", "```code```")
        match = _ADDRESS.match(text)
        if match and match[1].lower() in authors:
            rest = text[match.end() :]
            if rng.random() < dropped:
                text = rest
            elif at_style:
                text = f"@{match[1]} {rest}" if rng.random() < 0.75 else f"{rest} @{match[1]}"
        # Where people write `@name`, phones and habit also capitalise the first word.
        if at_style and rng.random() < 0.5:
            text = text[:1].upper() + text[1:]
        messages.append(replace(message, text=text))
    return _with(log, messages)


def recorded(log: Log, rng: Random) -> Log:
    """Have the platform record some conversations as threads, and some links as replies."""
    changed = {}
    for conversation in _conversations(log):
        threaded = len(conversation) > 1 and rng.random() < 0.5
        for message in conversation:
            parents = log.parents.get(message.id, set()) - {message.id}
            if threaded:
                changed[message.id] = replace(message, root=conversation[0].id)
            elif parents and rng.random() < 0.2:
                changed[message.id] = replace(message, reply_to=min(parents))
    return _with(log, [changed.get(message.id, message) for message in log.messages])


def _conversations(log: Log) -> list[list[Message]]:
    labels = log.known_conversations()
    groups: dict[Hashable, list[Message]] = {}
    for message in log.messages:
        if message.id in labels:
            groups.setdefault(labels[message.id], []).append(message)
    return list(groups.values())


def _with(log: Log, messages: list[Message]) -> Log:
    return dataclasses.replace(log, messages=messages)


def _log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))
