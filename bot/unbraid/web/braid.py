"""Laying out a page's threads in lanes, as a commit graph lays out branches."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

LANES = 9
COLOURS = 10
_LONGEST_SILENCE = 60
"""In rows. A thread that is silent for longer leaves its lane until it speaks again."""


class Strand(Struct):
    """One thread on one page."""

    thread: int
    number: int
    """Counts the page's threads from 0."""
    rows: list[int]
    began_earlier: bool = False
    goes_on: bool = False
    colour: int | None = None
    """None for a remark that stands alone."""

    @property
    def crosses_pages(self) -> bool:
        return self.began_earlier or self.goes_on


class Run(Struct):
    """A strand's unbroken stay in a lane, from one of its lines to a later one."""

    strand: Strand
    lane: int
    first: int
    last: int

    @property
    def resumed(self) -> bool:
        return self.first != self.strand.rows[0] or self.strand.began_earlier

    @property
    def interrupted(self) -> bool:
        return self.last != self.strand.rows[-1] or self.strand.goes_on


def weave(strands: Sequence[Strand]) -> list[Run]:
    """Give the strands their colours, and their lanes for as long as they are active."""
    woven = [s for s in strands if len(s.rows) > 1 or s.crosses_pages]
    _colour(woven)
    following = {row: later for strand in woven for row, later in pairwise(strand.rows)}
    runs: list[Run] = []
    lanes: list[Run | None] = [None] * LANES
    latest: dict[int, Run] = {}
    for row, strand in sorted(((r, s) for s in woven for r in s.rows), key=lambda pair: pair[0]):
        run = latest.get(strand.thread)
        if run and lanes[run.lane] is run and row - run.last <= _LONGEST_SILENCE:
            run.last = row
            continue
        lane = _choose_lane(lanes, following, row, run.lane if run else None)
        lanes[lane] = latest[strand.thread] = Run(strand, lane, row, row)
        runs.append(latest[strand.thread])
    return runs


def _choose_lane(
    lanes: Sequence[Run | None], following: dict[int, int], row: int, usual: int | None
) -> int:
    """Its usual lane or the first free one; failing those, that of whoever speaks again last."""
    needed_at = {
        run.lane: following[run.last]
        for run in lanes
        if run and 0 < following.get(run.last, 0) - run.last <= _LONGEST_SILENCE
    }
    free = [lane for lane in range(LANES) if lane not in needed_at]
    if not free:
        return max(needed_at, key=needed_at.__getitem__)
    # A row left empty shows that one thread has ended and another begun.
    just_left = {run.lane for run in lanes if run and run.last == row - 1}
    return min(free, key=lambda lane: (lane in just_left, lane != usual))


def _colour(strands: Sequence[Strand]) -> None:
    """Each takes the colour that has rested longest, or else the one least in use beside it.

    A thread that is on other pages too is coloured by its id, on which all pages agree.
    """
    rows_of: list[list[int]] = [[-1] for _ in range(COLOURS)]
    for strand in (s for s in strands if s.crosses_pages):
        strand.colour = strand.thread % COLOURS
        rows_of[strand.colour] = sorted(rows_of[strand.colour] + strand.rows)
    for strand in (s for s in strands if not s.crosses_pages):
        start = strand.rows[0]
        for rows in rows_of:
            rows[:] = [row for row in rows if row > start] or rows[-1:]
        strand.colour = min(range(COLOURS), key=lambda c: (len(rows_of[c]), rows_of[c][-1]))
        rows_of[strand.colour] = sorted(rows_of[strand.colour] + strand.rows)
