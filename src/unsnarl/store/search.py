"""Finding conversations: the database says which match, and the encoder which fit best."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
from sqlalchemy import Connection, select

from unsnarl.errors import UsageError
from unsnarl.store import fulltext, rows, settings, summaries
from unsnarl.store.backlog import Ints
from unsnarl.store.corrected import lexicon
from unsnarl.store.schema import conversations
from unsnarl.store.terms import terms, words
from unsnarl.text.encoder import static_encoder, unit_rows

MAX_QUERY = 1000
#: Of more matches than this, the ones that were stored last are ranked.
RANKED = 2000
#: Words commoner than this, on the Zipf scale, say nothing about the subject.
_COMMON = 5.3
_SHORTEST_PREFIX = 3
#: Added to a cosine if the title has every word: of a query, and of a question to compare.
_TITLE_BONUS, _QUESTION_TITLE_BONUS = 0.3, 0.15
_SIMILAR = 0.5


def matches(db: Connection, query: str) -> Ints:
    """The conversations with every word of a query.

    Failing that, its last word may be unfinished; and failing that, common words do not count.
    """
    if len(query) > MAX_QUERY:
        raise UsageError(f"A query has at most {MAX_QUERY:,} characters. Use fewer words.")
    # A revised word is found at once by what it stands for, with no need to index again.
    spellings: dict[str, list[str]] = {}
    for word, standard in lexicon(db).items():
        for term in terms(standard):
            spellings.setdefault(term, []).extend(terms(word)[-1:])

    def groups(text: str) -> list[list[str]]:
        return [[term, *spellings.get(term, ())] for term in terms(text)]

    found = fulltext.matching(db, every := groups(query))
    if not len(found) and every and len(every[-1][0]) >= _SHORTEST_PREFIX:
        found = fulltext.matching(db, every[:-1], prefix=every[-1][0])
    if not len(found):
        found = fulltext.matching(db, groups(" ".join(filter(_is_telling, query.split()))))
    return found


def within(
    db: Connection,
    numbers: Ints,
    channels: Sequence[int],
    since: datetime | None,
    until: datetime | None,
) -> Ints:
    """Those in some channels, if any are given, that reach into a period."""
    if not (channels or since or until):
        return numbers
    query = select(conversations.c.number)
    if channels:
        query = query.where(conversations.c.channel.in_(channels))
    if since:
        query = query.where(conversations.c.end >= since.timestamp())
    if until:
        query = query.where(conversations.c.start < until.timestamp())
    return np.intersect1d(numbers, np.fromiter(db.scalars(query), np.int64))


def ranked(
    db: Connection, numbers: Ints, query: str, title_bonus: float = _TITLE_BONUS
) -> dict[int, float]:
    """Conversations with their scores, the best first."""
    columns = select(*conversations.c["number", "title", "vector"])
    found = rows.among(db, columns, conversations.c.number, numbers[-RANKED:].tolist())
    (asked,) = summaries.embed([query])
    # Vectors of another encoder, until the next import renews them, count for nothing.
    if not found or settings.get(db, "summaries") != summaries.recipe():
        return dict.fromkeys(sorted((row.number for row in found), reverse=True), 0.0)
    blank = bytes(len(asked))
    packed = b"".join(row.vector if len(row.vector) == len(blank) else blank for row in found)
    vectors = np.frombuffer(packed, np.int8).reshape(len(found), -1).astype(np.float32)
    wanted = set(words(query))
    scores = {
        number: likeness + title_bonus * _share_in(title, wanted)
        for (number, title, _), likeness in zip(
            found, (unit_rows(vectors) @ asked).tolist(), strict=True
        )
    }
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], -pair[0])))


def asked_before(db: Connection, text: str, earlier: np.ndarray, limit: int) -> dict[int, float]:
    """The conversations most like a question. `earlier` says by number which may be given."""
    text = text[:MAX_QUERY]
    rarest = sorted(set(filter(_is_telling, words(text))), key=lambda w: (_zipf(w), w))[:8]
    # Each shared word counts for more the fewer conversations have it.
    weights = np.zeros(len(earlier))
    for word in rarest:
        having = fulltext.matching(db, [terms(word)[:1]])
        weights[having[having < len(earlier)]] += np.log1p(len(earlier) / (1 + len(having)))
    candidates = np.flatnonzero(weights * earlier)
    best = candidates[np.argsort(weights[candidates], kind="stable")[-200:]]
    scores = list(ranked(db, best, text, _QUESTION_TITLE_BONUS).items())[:limit]
    return {number: score for number, score in scores if score >= _SIMILAR}


def _share_in(title: str, wanted: set[str]) -> float:
    lowered = title.lower()
    return sum(word in lowered for word in wanted) / max(len(wanted), 1)


def _zipf(word: str) -> float:
    return static_encoder().zipf(word)


def _is_telling(chunk: str) -> bool:
    return any(_zipf(word) < _COMMON for word in words(chunk))
