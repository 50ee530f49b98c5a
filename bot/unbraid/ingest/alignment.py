"""Pairing the lines of two records of one channel, whose clocks and formats differ."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import median

from msgspec import Struct

from unbraid.ingest.consent import plain
from unbraid.model import SPOKEN, Kind, Line

TOLERANCE = 600.0
"""The most seconds by which two clocks may differ, time zones aside."""
SLACK = 65.0
"""How far one line may stray from that difference: some logs have no seconds."""
_TIGHT = 3.0
_CONVINCING_LINES, _CONVINCING_PEOPLE = 5, 3
_DISTINCTIVE_LENGTH = 20
_CLOCKS = 3


class Alignment(Struct):
    pairs: dict[int, int]
    """From an index into the incoming lines to one into the stored lines."""
    offset: float | None
    """The seconds by which the stored clock is ahead, if the lines showed it."""


def key_of(line: Line) -> Hashable:
    """What every format keeps of a line."""
    match line.kind:
        case Kind.JOIN | Kind.PART | Kind.QUIT:
            return line.kind, line.nick.lower()
        case Kind.KICK:
            return line.kind, (line.target or "").lower()
        case Kind.NOTICE | Kind.MODE | Kind.TOPIC:
            return line.kind, plain(line.text)
    return line.kind, line.nick.lower(), plain(line.text)


def is_distinctive(line: Line) -> bool:
    return line.kind in SPOKEN and len(line.text) >= _DISTINCTIVE_LENGTH


def align(
    incoming: Sequence[Line], stored: Sequence[Line], expected: float, known: float | None
) -> Alignment:
    """Pair each line at most once, so that whoever really said "ok" twice keeps both.

    Clocks are taken to differ by about `expected`, or by `known` if earlier lines showed that.
    """
    pairing = _Pairing(incoming, stored)
    pairing.pair_by_msgid()
    offset = None
    for _ in range(_CLOCKS):  # the archive may hold this stretch from several sources
        found = pairing.likeliest_offset(expected)
        if found is None:
            break
        pairing.pair_at(found)
        offset = found if offset is None else offset
    if known is not None:
        pairing.pair_at(known)
    if abs((known if offset is None else offset) or 0) <= SLACK:
        coarse = _lacks_seconds(incoming) or _lacks_seconds(stored)
        pairing.pair(SLACK, 0, _same_minute if coarse else _same_second)
    return Alignment(pairing.pairs, offset)


def _lacks_seconds(lines: Sequence[Line]) -> bool:
    return 2 * sum(line.at % 60 < 0.1 for line in lines) > len(lines)


def _same_second(one: float, other: float) -> bool:
    return abs(one - other) < 1.5


def _same_minute(one: float, other: float) -> bool:
    return one // 60 == other // 60 or _same_second(one, other)


class _Pairing:
    def __init__(self, incoming: Sequence[Line], stored: Sequence[Line]) -> None:
        self._incoming, self._stored = incoming, stored
        self.pairs: dict[int, int] = {}
        self._taken: set[int] = set()
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, lines in enumerate((incoming, stored)):
            for index, line in enumerate(lines):
                groups[key_of(line)][side].append(index)
        self._groups = [group for group in groups.values() if all(group)]

    def pair_by_msgid(self) -> None:
        by_msgid = {line.msgid: index for index, line in enumerate(self._stored) if line.msgid}
        for index, line in enumerate(self._incoming):
            if line.msgid and line.msgid in by_msgid:
                self._join(index, by_msgid[line.msgid])

    def pair_at(self, offset: float) -> None:
        self.pair(_TIGHT, offset)
        self.pair(SLACK, offset)

    def pair(
        self, slack: float, offset: float, fits: Callable[[float, float], bool] | None = None
    ) -> None:
        """Give each line the earliest twin within `slack`, which pairs as many as can be."""
        for ours, theirs in self._unpaired():
            next_twin = 0
            for index in ours:
                line = self._incoming[index]
                at = line.at + offset
                while next_twin < len(theirs):
                    twin = self._stored[theirs[next_twin]]
                    close = abs(twin.at - at) <= slack and (not fits or fits(at, twin.at))
                    if close and not (line.msgid and twin.msgid):
                        self._join(index, theirs[next_twin])
                        next_twin += 1
                        break
                    if twin.at > at:
                        break
                    next_twin += 1

    def likeliest_offset(self, expected: float) -> float | None:
        """The difference of clocks that most lines agree on, if they are too many for chance."""
        votes = sorted(self._votes(expected), key=lambda vote: vote[0])
        differences = [difference for difference, _ in votes]
        windows = (
            (start, bisect_right(differences, d + SLACK)) for start, d in enumerate(differences)
        )
        start, end = max(windows, key=lambda window: window[1] - window[0], default=(0, 0))
        if start == end:
            return None
        offset = median(differences[start:end])
        voters = [line for _, line in votes[start:end]]
        if len(voters) >= _CONVINCING_LINES and len({x.nick for x in voters}) >= _CONVINCING_PEOPLE:
            return offset
        # People repeat themselves, so a few lines convince only if little else disagrees.
        telling = len(voters) > 1 or (is_distinctive(voters[0]) and abs(offset) <= SLACK)
        return offset if telling and 2 * len(voters) >= self._lines_in_common_time(offset) else None

    def _votes(self, expected: float) -> Iterable[tuple[float, Line]]:
        """Each distinct spoken text votes once, with its first line's nearest twin."""
        votes = []
        for ours, theirs in self._unpaired():
            line = self._incoming[ours[0]]
            differences = (self._stored[index].at - line.at for index in theirs)
            nearest = min(differences, key=lambda difference: abs(difference - expected))
            if line.kind in SPOKEN and abs(nearest - expected) <= TOLERANCE:
                votes.append((nearest, line))
        return votes

    def _lines_in_common_time(self, offset: float) -> int:
        """The fewer of the distinct things that each side says while both are running."""
        sides = ((self._incoming, offset), (self._stored, 0.0))
        start = max(lines[0].at + shift for lines, shift in sides) - _TIGHT
        end = min(lines[-1].at + shift for lines, shift in sides) + _TIGHT
        counts = []
        for lines, shift in sides:
            first = bisect_left(lines, start - shift, key=lambda line: line.at)
            last = bisect_right(lines, end - shift, key=lambda line: line.at)
            counts.append(len({key_of(line) for line in lines[first:last] if line.kind in SPOKEN}))
        return min(counts)

    def _unpaired(self) -> list[tuple[list[int], list[int]]]:
        remaining = (
            ([i for i in ours if i not in self.pairs], [i for i in theirs if i not in self._taken])
            for ours, theirs in self._groups
        )
        self._groups = [group for group in remaining if all(group)]
        return self._groups

    def _join(self, ours: int, theirs: int) -> None:
        self.pairs[ours] = theirs
        self._taken.add(theirs)
