"""The data of each view."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sqlalchemy import Connection, Table, select

from unsnarl.server.explorer import figures
from unsnarl.server.explorer.catalog import STATUSES, Bools, Catalog
from unsnarl.server.explorer.excerpts import excerpt, names, openings
from unsnarl.server.explorer.selection import View, index_of, matching, page_of
from unsnarl.server.explorer.survey import SURVEYED
from unsnarl.store import search
from unsnarl.store.backlog import Ints
from unsnarl.store.schema import channels, corrections, people

Data = dict[str, Any]
_CONVERSATIONS, _QUESTIONS, _LOG, _READER = 40, 50, 150, 300
_ARGUMENTS, _FEWEST_ATTACKS = 8, 2
_HIGHLIGHTS, _TABLE_ROWS = 4, 40
#: Of each conversation found, so many messages are looked through for a line to preview.
_PREVIEWED = 12
#: The pickers list the most active. Anyone else is found by searching for their name.
_PICKED = 1000


def facets(db: Connection, catalog: Catalog, view: View) -> Data:
    """What the filters offer."""
    members = catalog.members(catalog.conversations.size > 0)

    def most_active(table: Table, keys: Ints, chosen: int | None) -> list[Data]:
        counts = np.bincount(keys)
        top = np.argsort(-counts)[: min(_PICKED, np.count_nonzero(counts))]
        return list(names(db, table, [*top.tolist(), chosen or 0]).values())

    return {
        "messages": len(members),
        "channels": most_active(channels, _channels(catalog, members), view.channel),
        "people": most_active(people, catalog.messages.person[members], view.person),
        "hasTimes": bool(View().in_period(catalog.conversations.start[1:]).any()),
    }


def overview(db: Connection, catalog: Catalog, view: View) -> Data:
    chosen = matching(db, catalog, view)
    members, numbers = catalog.members(chosen), np.flatnonzero(chosen)
    homes, times = catalog.messages.conversation[members], catalog.messages.time[members]
    authors, sizes = catalog.messages.person[members], catalog.conversations.size[numbers]
    written = np.bincount(authors)
    nobody = db.scalar(select(people.c.number).filter_by(name=None)) or 0
    written[nobody : nobody + 1] = 0
    asked = _questions(catalog, chosen)
    waiting = asked[catalog.messages.status[asked] == STATUSES.index("unanswered")][:_HIGHLIGHTS]
    longest = numbers[_descending(sizes)[:_HIGHLIGHTS]]
    rooms = catalog.conversations.channel[numbers]
    said, held = np.bincount(rooms, sizes).astype(int), np.bincount(rooms)
    busiest = _descending(said)[: np.count_nonzero(said)].tolist()

    def named(table: Table, counted: list[tuple[int, int, int]]) -> list[Any]:
        known = names(db, table, [number for number, _, _ in counted])
        return [(known[number], *counts) for number, *counts in counted if number in known]

    return {
        "messages": len(members),
        "conversations": len(numbers),
        "channelCount": len(busiest),
        "personCount": np.count_nonzero(written),
        "channels": named(channels, [(n, said[n], held[n]) for n in busiest[:_PICKED]]),
        "people": named(people, figures.most_active(authors, written, homes, _TABLE_ROWS)),
        "answers": figures.answer_figures(catalog, asked),
        **figures.activity(times[view.in_period(times)]),
        "waiting": waiting,
        "longest": longest,
        "excerpt": excerpt(db, [*waiting.tolist(), *openings(catalog, longest)]),
    }


def conversations(db: Connection, catalog: Catalog, view: View) -> Data:
    numbers, columns = np.flatnonzero(matching(db, catalog, view)), catalog.conversations
    has_query = bool(view.q.strip())
    orders = ["best"] * has_query + ["latest", "oldest", "longest"]
    order = view.order if view.order in orders else orders[0]
    if order == "best":
        best = np.array(list(search.ranked(db, numbers, view.q)), np.int64)
        listed = np.concatenate([best, numbers[: -search.RANKED][::-1]])
    elif order == "oldest":
        listed = numbers[np.argsort(columns.start[numbers], kind="stable")]
    else:
        listed = numbers[_descending((columns.end if order == "latest" else columns.size)[numbers])]
    first = index_of(listed, catalog.conversation_of(view.at)) if view.page is None else view.page
    shown, page = page_of(listed, first, _CONVERSATIONS)
    return {
        "orders": orders,
        "order": order,
        "page": page,
        "listed": shown,
        "excerpt": excerpt(db, openings(catalog, shown, _PREVIEWED if has_query else 1)),
    }


def reader(db: Connection, catalog: Catalog, view: View) -> Data:
    """The conversation of a message; of a long one, the page that holds the message."""
    members = catalog.members(catalog.marking([catalog.conversation_of(view.at)]))
    members = catalog.in_order(members)
    shown, page = page_of(members, index_of(members, view.at), _READER)
    before, after = members[: page["first"]], members[page["first"] + _READER :]
    return {
        "earlier": before[-1] if len(before) else None,
        "later": after[0] if len(after) else None,
        "personCount": len(np.unique(catalog.messages.person[members])),
        "excerpt": excerpt(db, shown.tolist()),
    }


def log(db: Connection, catalog: Catalog, view: View) -> Data:
    chosen, columns = matching(db, catalog, view, system=True), catalog.conversations
    sizes = np.bincount(columns.channel[chosen], columns.size[chosen], minlength=1)
    rooms = _descending(sizes)[: np.count_nonzero(sizes)].tolist()
    wanted = view.room or int(columns.channel[catalog.conversation_of(view.at)])
    room = wanted if wanted in rooms else next(iter(rooms), 0)
    members = catalog.in_order(catalog.members(chosen & (columns.channel == room)))
    first = index_of(members, view.at) if view.page is None else view.page
    shown, page = page_of(members, len(members) if first is None else first, _LOG)
    return {
        "rooms": list(names(db, channels, [room, *rooms[:_PICKED]]).values()),
        "room": room,
        "page": page,
        "listed": shown,
        "excerpt": excerpt(db, shown.tolist()),
    }


def questions(db: Connection, catalog: Catalog, view: View) -> Data:
    asked = _questions(catalog, matching(db, catalog, view))
    shown, page = page_of(_of_status(catalog, asked, view), view.page, _QUESTIONS)
    rates = figures.answer_figures_by(catalog, asked, _channels(catalog, asked))
    known = names(db, channels, rates)
    return {
        "counts": figures.status_counts(catalog, asked),
        "channels": [(known[n], rates[n]) for n in sorted(known, key=lambda n: -rates[n]["asked"])],
        "months": list(figures.months(catalog, asked).items())[::-1],
        "page": page,
        "listed": shown,
        "excerpt": excerpt(db, shown.tolist()),
    }


def question_rows(db: Connection, catalog: Catalog, view: View) -> Data:
    """Larger pages and no figures, for saving the whole list."""
    asked = _of_status(catalog, _questions(catalog, matching(db, catalog, view)), view)
    shown, page = page_of(asked, view.page, 20 * _QUESTIONS)
    return {"page": page, "listed": shown, "excerpt": excerpt(db, shown.tolist())}


def arguments(db: Connection, catalog: Catalog, view: View) -> Data:
    """Two lists, which turn their pages together."""
    chosen, columns = matching(db, catalog, view), catalog.conversations
    confirmed = np.flatnonzero(chosen & (columns.confirmed > 0))
    confirmed = confirmed[_descending(columns.end[confirmed])]
    disputed = np.flatnonzero(chosen & (columns.attacks >= _FEWEST_ATTACKS))
    disputed = disputed[np.lexsort((columns.size[disputed], -columns.attacks[disputed]))]
    _, page = page_of(max(confirmed, disputed, key=len), view.page, _ARGUMENTS)
    confirmed, disputed = (each[page["first"] :][:_ARGUMENTS] for each in (confirmed, disputed))
    shown = openings(catalog, confirmed, _READER) + openings(catalog, disputed)
    return {
        "page": page,
        "confirmed": confirmed,
        "disputed": disputed,
        "excerpt": excerpt(db, shown),
    }


def channel_health(db: Connection, catalog: Catalog, view: View) -> Data:
    health, chosen = catalog.survey.current(db), matching(db, catalog, view)
    settled = set(db.scalars(select(corrections.c.message).filter_by(task="routing")))
    suspects = (each.position for each in health.misplaced if each.position not in settled)
    shown = [number for number in suspects if chosen[catalog.conversation_of(number)]]
    return {"health": health, "surveyed": SURVEYED, "excerpt": excerpt(db, shown)}


def _questions(catalog: Catalog, chosen: Bools) -> Ints:
    """The latest first."""
    asked = np.flatnonzero(catalog.messages.status)
    return catalog.in_order(asked[chosen[catalog.messages.conversation[asked]]])[::-1]


def _of_status(catalog: Catalog, asked: Ints, view: View) -> Ints:
    status = STATUSES.index(view.status if view.status in STATUSES else "unanswered")
    return np.extract(catalog.messages.status[asked] == status, asked)


def _channels(catalog: Catalog, members: Ints) -> Ints:
    return catalog.conversations.channel[catalog.messages.conversation[members]]


def _descending(values: ArrayLike) -> Ints:
    """Of equal ones, the later comes first."""
    return np.argsort(values, kind="stable")[::-1]


VIEWS: dict[str, Callable[[Connection, Catalog, View], Data]] = {
    view.__name__: view
    for view in (
        facets,
        overview,
        conversations,
        reader,
        log,
        questions,
        question_rows,
        arguments,
        channel_health,
    )
}
