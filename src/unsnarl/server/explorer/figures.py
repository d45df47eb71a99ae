"""The counts behind the overview and the questions' rates: `tally.js`, for a whole store."""

from typing import Any

import numpy as np

from unsnarl.server.explorer.catalog import NO_TIME, STATUSES, Catalog
from unsnarl.server.explorer.selection import DAY
from unsnarl.store.backlog import Ints

_HOUR = 3600


def status_counts(catalog: Catalog, asked: Ints) -> dict[str, int]:
    counts = np.bincount(catalog.messages.status[asked], minlength=len(STATUSES)).tolist()
    return {status: count for status, count in zip(STATUSES, counts, strict=True) if status}


def answer_figures(catalog: Catalog, asked: Ints) -> dict[str, Any]:
    counts, waits = status_counts(catalog, asked), catalog.messages.wait[asked]
    known, waits = len(asked) - counts["unknown"], waits[waits >= 0]
    return {
        "asked": len(asked),
        "unanswered": counts["unanswered"],
        "rate": 1 - counts["unanswered"] / known if known else None,
        "wait": float(np.median(waits)) if len(waits) else None,
    }


def answer_figures_by(catalog: Catalog, asked: Ints, keys: Ints) -> dict[int, dict[str, Any]]:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    groups = zip(distinct.tolist(), np.split(asked[order], starts[1:]), strict=False)
    return {key: answer_figures(catalog, own) for key, own in groups}


def months(catalog: Catalog, asked: Ints) -> dict[int, dict[str, Any]]:
    """Keyed by months since the year 0, as `charts.js` counts them."""
    dated = asked[catalog.messages.time[asked] != NO_TIME]
    times = catalog.messages.time[dated].astype("datetime64[s]")
    return answer_figures_by(catalog, dated, times.astype("datetime64[M]").astype(int) + 12 * 1970)


def activity(times: Ints) -> dict[str, Any]:
    """Counts that are just fine enough for the charts to come out as from single messages."""
    if not len(times):
        return {"span": None}
    start, end = int(times.min()), int(times.max())
    finest = 60 if end - start < DAY else _HOUR
    steps, counts = np.unique(times // finest, return_counts=True)
    starts, step = steps * finest, finest if end - start < 25 * DAY else DAY
    return {
        "span": (start, end),
        "activity": _summed(starts // step * step, counts),
        "week": _summed(starts % (7 * DAY) // _HOUR * _HOUR, counts),
    }


def most_active(authors: Ints, counts: Ints, homes: Ints, most: int) -> list[tuple[int, int, int]]:
    """The people with the highest `counts` of messages, each with that and their conversations."""
    top = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
    is_top = np.zeros(len(counts), bool)
    is_top[top] = True
    own = np.flatnonzero(is_top[authors])
    pairs = np.sort(authors[own] << 32 | homes[own])
    distinct = np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, minlength=len(counts))
    return list(zip(top.tolist(), counts[top].tolist(), distinct[top].tolist(), strict=True))


def _summed(times: Ints, counts: Ints) -> list[dict[str, int]]:
    distinct, places = np.unique(times, return_inverse=True)
    sums = np.bincount(places, counts).astype(int).tolist()
    return [{"time": t, "count": n} for t, n in zip(distinct.tolist(), sums, strict=True)]
