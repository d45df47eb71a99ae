"""What the workspace is busy with right now. Unlike the rest, it moves on with every message."""

from collections.abc import Sequence

import numpy as np

from unsnarl.analyses.contract import Item
from unsnarl.analyses.routing.scorer import Doubles, Indexes, vectors_of
from unsnarl.analyses.routing.settings import Settings

_WINDOW = 96
#: After so many seconds, an opener counts half as activity, and a message half as an echo.
_ACTIVITY_SECONDS, _ECHO_SECONDS = 600, 3600


class Recent:
    """The latest messages. A channel that has just discussed a subject is likely to go on."""

    def __init__(self, settings: Settings) -> None:
        self._activity, self._echo = settings.activity_weight, settings.echo_weight
        self._vectors: Doubles | None = None
        #: A row for each message: its channel (-1 for none), its time, and whether it is an opener.
        self._facts = np.empty((0, 3))

    def logits(
        self,
        items: Sequence[Item],
        channels: Indexes,
        openers: Sequence[bool],
        *,
        rows: Indexes,
        count: int,
        keep: bool,
    ) -> Doubles:
        """For the items at `rows`, a bonus for each of `count` channels, from earlier items."""
        bonus = np.zeros((len(rows), count))
        if not (self._activity or self._echo):
            return bonus
        times = [item.message.time.timestamp() if item.message.time else np.nan for item in items]
        facts = np.concatenate([self._facts, np.column_stack([channels, times, openers])])
        vectors, before = vectors_of(items), len(self._facts)
        if self._vectors is not None:
            vectors = np.concatenate([self._vectors, vectors])
        # A bonus means nothing until there is a choice.
        for start in range(0, len(rows) if count > 1 else 0, _WINDOW // 2):
            part = slice(start, start + _WINDOW // 2)
            places = before + rows[part]
            ends = places if keep else np.full_like(places, before)
            bonus[part] = self._bonus(facts, vectors, places, ends, count)
        if keep:
            self._facts, self._vectors = facts[-_WINDOW:], vectors[-_WINDOW:]
        return bonus

    def _bonus(
        self, facts: Doubles, vectors: Doubles, places: Indexes, ends: Indexes, count: int
    ) -> Doubles:
        window = slice(max(ends[0] - _WINDOW, 0), ends[-1])
        channels, times, openers = facts[window].T
        # History counts as past whatever its dates, and a message with no time is never recent.
        ages = np.square(facts[places, 1:2] - times)
        distances = ends[:, None] - np.arange(window.start, window.stop)
        ages[np.isnan(ages) | (distances < 1) | (distances > _WINDOW)] = np.inf
        members = (channels[:, None] == np.arange(count)).astype(np.float64)
        activity = (openers / (1 + ages / _ACTIVITY_SECONDS**2)) @ members
        likeness = np.square(np.square(np.maximum(vectors[places] @ vectors[window].T, 0)))
        echoes = (likeness / (1 + ages / _ECHO_SECONDS**2)) @ members
        bonus: Doubles = self._activity * np.log1p(2 * activity) + self._echo * np.log1p(
            30 * echoes
        )
        return bonus
