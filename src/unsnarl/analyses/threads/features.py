"""First-pass features: a message, and how it relates to each candidate parent."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from unsnarl.analyses.arrays import blank
from unsnarl.analyses.contract import Item
from unsnarl.analyses.threads import candidates
from unsnarl.analyses.threads.memory import ROWS, Block, Memory, Window
from unsnarl.analyses.threads.notes import CUES, Notes, NoteTaker, rarities
from unsnarl.analyses.threads.rooms import HORIZON, WINDOW, Ints, Rooms
from unsnarl.text.encoder import Floats, static_encoder

#: The leading dimensions of the encoder's vectors that are compared, and that the network sees.
COMPARED, SEEN = 128, 64
COLUMNS = np.arange(WINDOW)
RECENCY = np.exp(-COLUMNS / 16).astype(np.float32)
#: [candidate's column, column]: whether the column's message came after the candidate.
SINCE = COLUMNS[:, None] > COLUMNS
_ASKS, _IN_THREAD = CUES.index("question_mark"), CUES.index("in_thread")
#: The vectors of this many windows fit in the processor's cache.
_WINDOWS_AT_ONCE = 4
_LONGEST_GAP = 7 * 24 * 60

Named = Mapping[str, ArrayLike]


class Observer:
    """Reads a stream into memory, a block at a time."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.memory = Memory()
        self.seen = 0
        #: The names of the features, known once there has been a block.
        self.names: list[str] = []
        self._rooms = Rooms(static_encoder().zipf)
        self._notes = NoteTaker(vocabulary)
        self._vectors = blank(ROWS, COMPARED)

    def observe(self, items: Sequence[Item]) -> Block | None:
        """System rows take up a position, so that a flood of them still ends the look-ahead."""
        positions = self.seen + np.flatnonzero([not item.message.system for item in items])
        self.seen += len(items)
        items = [item for item in items if not item.message.system]
        if not items:
            return None
        windows = np.empty((len(items), WINDOW), np.int64)
        recorded = np.full(len(items), -1)
        taken = []
        for at, (item, position) in enumerate(zip(items, positions.tolist(), strict=True)):
            message = item.message
            room = self._rooms.enter(message, position)
            windows[at] = room.window
            taken.append(self._notes.take(item, room.names, position))
            if message.reply_to is not None or message.root == message.id:
                parent = self._rooms.position(message.channel, message.reply_to)
                recorded[at] = (room.window == parent).argmax() if parent >= 0 else 0
        notes = Notes(*map(np.array, zip(*taken, strict=True)))  # type: ignore[arg-type]
        vectors = np.zeros((len(items), COMPARED), np.float32)
        vectors[:, : len(items[0].vector)] = [item.vector[:COMPARED] for item in items]
        window = self._remember(positions, windows, notes, vectors)

        columns = candidates.choose(window, recorded)
        each = np.arange(len(items))[:, None]
        allowed = window.earlier[each, columns]
        # Inside a recorded thread, only the first message can start the conversation.
        allowed[:, 0] = ~(np.asarray(notes.cues)[:, _IN_THREAD] > 0) | ~allowed[:, 1]
        pace = _pace(window)
        situation = _situation(window, pace)
        about = notes.cues, stack(situation, positions.shape), 4 * vectors[:, :SEEN]
        block = Block(
            messages=[item.message for item in items],
            positions=positions,
            window=window,
            columns=columns,
            rows=window.rows[each, columns],
            allowed=allowed,
            recorded=recorded,
            profile=np.concatenate(about, axis=1, dtype=np.float32),
            words=np.asarray(notes.words),
            pairs=np.empty(0, np.float32),
        )
        pairs = {
            **_nearness(block, pace),
            **_people(block),
            **_content(block, self.memory),
        }
        block.pairs = stack(pairs, columns.shape).mT
        self.names = [*CUES, *situation, *pairs]
        return block

    def _remember(self, positions: Ints, windows: Ints, notes: Notes, vectors: Floats) -> Window:
        memory, own = self.memory, positions % ROWS
        memory.person[own], memory.time[own] = notes.person, notes.time
        memory.addressees[:, own] = np.transpose(notes.addressees)
        memory.strengths[:, own] = np.transpose(notes.strengths)
        memory.asks[own] = np.asarray(notes.cues)[:, _ASKS]
        memory.keywords[own] = notes.keywords
        self._vectors[own] = vectors

        earlier = windows >= positions[:, None] - HORIZON
        rows = np.where(earlier, windows % ROWS, own[:, None])
        earlier[:, 0] = False
        # A thread's opener is followed in its channel, not by the thread's first reply.
        first_reply = ~earlier[:, 2] & (np.asarray(notes.cues)[:, _IN_THREAD] > 0)
        continues = earlier[:, 1] & ~first_reply
        memory.following[own] = 0
        memory.following[rows[continues, 1]] = positions[continues]

        similarity = self._similarity(rows, vectors) * earlier
        memory.similarity[own] = similarity
        minutes = (memory.time[own, None] - memory.time[rows]) / 60
        people = memory.person[rows]
        return Window(
            rows=rows,
            earlier=earlier,
            people=people,
            whom=memory.addressees[0][rows],
            addressing=memory.strengths[0][rows],
            asks=memory.asks[rows] * earlier,
            mine=(people == people[:, :1]) & earlier,
            i_address=memory.addresses(own[:, None], rows) * earlier,
            addresses_me=memory.addresses(rows, own[:, None]) * earlier,
            similarity=similarity,
            minutes=np.fmax(minutes, 0).clip(max=_LONGEST_GAP).astype(np.float32),
        )

    def _similarity(self, rows: Ints, vectors: Floats) -> Floats:
        similarity = np.empty(rows.shape, np.float32)
        for first in range(0, len(rows), _WINDOWS_AT_ONCE):
            some = slice(first, first + _WINDOWS_AT_ONCE)
            others = self._vectors.take(rows[some], axis=0)
            np.matmul(others, vectors[some, :, None], out=similarity[some, :, None])
        return similarity


def stack(features: Named, shape: tuple[int, ...]) -> Floats:
    """Arrays that broadcast to a shape [message, ...], as one of [message, feature, ...]."""
    stacked = np.empty((shape[0], len(features), *shape[1:]), np.float32)
    for at, values in enumerate(features.values()):
        stacked[:, at] = values
    return stacked


def pool(prefix: str, weights: np.ndarray, values: Named) -> dict[str, Floats]:
    """Sum [message, column] values under [message, candidate, column] weights, damped by a log."""
    messages, _, columns = weights.shape
    sums = np.log1p(stack(values, (messages, columns)) @ weights.astype(np.float32, copy=False).mT)
    return {f"{prefix}.{name}": sums[:, at] for at, name in enumerate(values)}


def _situation(window: Window, pace: Floats) -> Named:
    """The state of the room, and of the author in it, when a message arrives."""
    each = np.arange(len(window.rows))
    features = {}
    for name, members in {
        "previous": window.earlier,
        "mine": window.mine,
        "to_me": window.addresses_me > 0,
        "addressee": window.i_address > 0,
    }.items():
        latest = members.argmax(1)
        features[f"{name}.any"] = latest > 0
        features[f"{name}.count"] = np.log1p(members.sum(1)) / 3
        features[f"{name}.distance"] = np.log1p(latest) / 3
        features[f"{name}.minutes"] = np.log1p(window.minutes[each, latest]) / 3
        features[f"{name}.similarity"] = (window.similarity * members).max(1)
    people, addressing = np.sort(window.people[:, :24]), window.addressing
    return features | {
        "speakers": np.log1p((people[:, 1:] != people[:, :-1]).sum(1)) / 3,
        "pace": np.log1p(8 * pace) / 3,
        "room_addresses": (addressing * window.earlier).sum(1) / (1 + window.earlier.sum(1)),
        "i_use_names": (addressing * window.mine).sum(1) / (1 + window.mine.sum(1)),
    }


def _pace(window: Window) -> Floats:
    """The typical number of minutes between two messages of late, unmoved by a few long pauses."""
    gaps = np.diff(window.minutes[:, :33]).clip(min=0)
    pace: Floats = np.expm1(np.log1p(gaps).sum(1) / window.earlier[:, :33].sum(1).clip(min=1))
    return pace


def _nearness(block: Block, pace: Floats) -> Named:
    columns, window = block.columns, block.window
    minutes = block.at_candidates(window.minutes)
    pauses = np.diff(window.minutes, prepend=np.float32(0))
    return {
        "itself": columns == 0,
        "adjacent": columns == 1,
        "closeness": (columns > 0) / (1 + columns),
        "distance": np.log1p(columns) / 2,
        "minutes": np.log1p(minutes) / 2,
        "just_now": np.exp(-minutes / 2),
        "minutes_at_this_pace": np.log1p(minutes / (0.2 + pace[:, None])) / 2,
        "longest_pause": np.log1p(block.at_candidates(np.maximum.accumulate(pauses, 1))) / 2,
    }


def _people(block: Block) -> Named:
    window, at = block.window, block.at_candidates
    each = np.arange(len(block.rows))[:, None]
    author, whom = window.people[each, block.columns], window.whom[each, block.columns]
    addressing = window.addressing * window.earlier
    mine_so_far = window.mine.cumsum(1, dtype=np.int32)
    unseen = (mine_so_far == 0) & window.earlier
    to_others = window.addressing * (window.addresses_me == 0)
    # Nobody is numbered 0.
    theirs = author[:, :, None] == (window.people * window.earlier)[:, None, :]
    to_them = author[:, :, None] == window.whom[:, None, :]
    since = SINCE.take(block.columns, axis=0)
    my_last_addressee = window.whom[each, (window.mine & (addressing > 0)).argmax(1)[:, None]]
    return {
        "same_author": at(window.mine),
        "i_address": at(window.i_address),
        "addresses_me": at(window.addresses_me),
        "addresses_another": at(to_others),
        "i_address_another": window.addressing[:, :1] * (at(window.i_address) == 0),
        "same_addressee": (whom == whom[:, :1]) & (whom != 0),
        "by_my_last_addressee": author == my_last_addressee,
        "since_i_spoke": at(unseen),
        "mine_since": np.log1p(at(mine_so_far - window.mine)),
        "to_me_since": np.log1p(at(window.addresses_me.cumsum(1) - window.addresses_me)),
        "addressee_since": np.log1p(at(window.i_address.cumsum(1) - window.i_address)),
        "run_continues": at(np.diff(window.people, prepend=0) == 0),
        "run_began_before": at(np.diff(window.people, append=0) == 0),
        **pool(
            "theirs_since",
            theirs & since,
            {
                "count": window.earlier,
                "to_me": window.addresses_me,
                "to_others": to_others,
                "questions": window.asks,
            },
        ),
        **pool(
            "theirs",
            theirs,
            {
                "recent": RECENCY,
                "unseen": unseen,
                "to_me": window.addresses_me,
                "to_me_recent": window.addresses_me * RECENCY,
                "to_others_recent": to_others * RECENCY,
                "similar": 4 * window.similarity**2,
                "just_before_mine": np.roll(window.mine, 1, 1),
                "just_after_mine": np.roll(window.mine, -1, 1),
            },
        ),
        **pool("to_them_since", to_them & since, {"count": addressing, "mine": window.mine}),
        **pool(
            "to_them",
            to_them,
            {
                "recent": addressing * RECENCY,
                "mine": window.mine,
                "mine_recent": window.mine * RECENCY,
                "addressee": window.i_address,
            },
        ),
    }


def _content(block: Block, memory: Memory) -> Named:
    similarity = block.at_candidates(block.window.similarity)
    keywords = memory.keywords.take(block.rows, axis=0)
    # With the candidates' words in one long row, each comparison is a single sweep.
    theirs = keywords.mT.reshape(len(keywords), -1)
    shared = np.zeros(theirs.shape, np.bool_)
    for keyword in keywords[:, 0].T:
        shared |= theirs == keyword[:, None]
    shape = keywords.mT.shape
    every, rarity = rarities(theirs).reshape(shape), rarities(theirs * shared).reshape(shape)
    weight = rarity.sum(1, dtype=np.float32)
    whole = weight[:, :1].copy()
    weight[:, 0] = 0
    return {
        "similarity": 2 * similarity,
        "similarity_below_best": 2 * (similarity.max(1, keepdims=True) - similarity),
        "shared_words": np.log1p(weight) / 2,
        "shared_rare_words": np.log1p((rarity >= 5).sum(1)) * (block.columns > 0),
        "share_of_my_words": weight / (1 + whole),
        "share_of_their_words": weight / (1 + every.sum(1)),
        "shares_most": weight / (1 + weight.max(1, keepdims=True)),
    }
