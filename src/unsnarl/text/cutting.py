"""Chooses where to cut a row of pieces, given what each cut gains, within limits of size."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from unsnarl.errors import UsageError
from unsnarl.text.layout import Gap, Piece
from unsnarl.text.sentences import breaks
from unsnarl.text.sizes import Limits

#: The price of a segment under the minimum size. It outweighs any cut, so it is a last resort.
_TOO_SHORT = 1000.0
#: What a cut gains where the text's own form forbids it. Only a maximum size makes one.
RELUCTANCE = {Gap.IN_PARAGRAPH: -1.2, Gap.UNDER_HEADING: -2.5, Gap.IN_PIECE: -3.0}

#: The size of all from a start to a stop.
Measure = Callable[[int, int], int]


def fitting(text: str, piece: Piece, most: int, measure: Measure) -> Iterator[Piece]:
    """The piece itself, or parts of it if it passes `most`. `measure` takes offsets."""
    start, stop = piece[:2]
    if (size := measure(start, stop)) <= most:
        yield piece
        return
    if stop - start < 2:
        raise UsageError(
            f"--max-size {most} leaves no room: the smallest part of this input comes to {size}."
        )
    # A code block that only the blank lines around it push over the limit stays whole.
    own = text[start:stop]
    first, last = stop - len(own.lstrip("\r\n")), start + len(own.rstrip())
    if first < last and (first, last) != (start, stop) and measure(first, last) <= most:
        edges = [first, last]
    else:
        empty = min(measure(start, start), most - 1)
        length = (stop - start) * (most - empty) // (size - empty)
        edges = list(breaks(text, start, stop, max(length, 1)))
    for a, b in pairwise(dict.fromkeys([start, *edges, stop])):
        part = piece._replace(stop=b) if a == start else Piece(a, b, Gap.IN_PIECE)
        yield from fitting(text, part, most, measure)


def cuts(
    gains: Sequence[float], sizes: Sequence[int], overhead: int, limits: Limits, measure: Measure
) -> list[int]:
    """As `best_cuts`, where a segment's size is only roughly `overhead` plus its pieces' sizes.

    Tokens do not add up exactly, so each segment is measured too. `measure` takes indexes.
    """
    least, most = limits.min_size and max(limits.min_size - overhead, 0), limits.max_size
    if most is None:
        return best_cuts(gains, sizes, least)

    def within(start: int, stop: int, room: int) -> Iterator[int]:
        chosen = best_cuts(gains[start:stop], sizes[start:stop], least, max(room, 1))
        edges = [*(start + at for at in chosen), stop] if room > 0 else range(start, stop + 1)
        for a, b in pairwise(edges):
            if b - a > 1 and (excess := measure(a, b) - most) > 0:
                yield from within(a, b, sum(sizes[a:b]) - excess)
            else:
                yield a

    return list(within(0, len(gains), most - overhead))


def best_cuts(
    gains: Sequence[float], sizes: Sequence[int], least: int | None = None, most: int | None = None
) -> list[int]:
    """The pieces that open a segment, chosen for the greatest total gain, in linear time.

    No segment passes `most`, unless it is a single piece. None is under `least`, unless `most` or
    the length of the whole leaves no other way.

    >>> gains, sizes = [0, -0.3, -0.1, 0.4, -0.2], [10] * 5
    >>> best_cuts(gains, sizes), best_cuts(gains, sizes, most=20), best_cuts(gains, sizes, 30)
    ([0, 3], [0, 2, 3], [0])
    """
    count = len(gains)
    if not least and not most:
        return [at for at, gain in enumerate(gains) if gain > 0 or at == 0]
    edges = [0, *accumulate(sizes)]
    totals, previous = [0.0] * (count + 1), [0] * (count + 1)
    # The starts that are within `most` of here, and those that are also `least` away: best first.
    near, ample = deque[int](), deque[int]()

    def offer(starts: deque[int], start: int) -> None:
        while starts and totals[starts[-1]] <= totals[start]:
            starts.pop()
        starts.append(start)

    waiting = 0
    for stop in range(1, count + 1):
        offer(near, stop - 1)
        while waiting < stop and edges[stop] - edges[waiting] >= (least or 0):
            offer(ample, waiting)
            waiting += 1
        for starts in (near, ample):
            while (
                most and starts and starts[0] < stop - 1 and edges[stop] - edges[starts[0]] > most
            ):
                starts.popleft()
        total, previous[stop] = totals[near[0]] - _TOO_SHORT, near[0]
        if ample and totals[ample[0]] >= total:
            total, previous[stop] = totals[ample[0]], ample[0]
        # A cut that gains nothing is not made.
        totals[stop] = total + (gains[stop] - 1e-9 if stop < count else 0)

    cuts = [count]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return cuts[:0:-1]
