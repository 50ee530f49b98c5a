"""Pairing the lines of two records of one channel, whose clocks and formats differ."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from statistics import median

from msgspec import Struct

from unbraid.ingest.consent import tidied
from unbraid.model import SPOKEN, Kind, Line
from unbraid.text.nicks import fold

TOLERANCE = 600.0
"""The most seconds by which two clocks may differ, time zones aside."""
SLACK = 65.0
"""How far one line may stray from that difference: some logs have no seconds."""
_TIGHT = 3.0
_CONVINCING_LINES, _CONVINCING_PEOPLE = 5, 3
_AGREEMENT = 0.5
_DISTINCTIVE_LENGTH = 20
_CLOCKS = 3

Pairs = dict[int, int]
"""From an index into the incoming lines to one into the stored lines."""


class Alignment(Struct):
    """Which lines two records share, and how their clocks differ."""

    pairs: Pairs
    offset: float | None
    """The seconds by which the stored clock is ahead, if the lines showed it."""


def key_of(line: Line) -> Hashable:
    """What every format keeps of a line."""
    match line.kind:
        case Kind.JOIN | Kind.PART | Kind.QUIT:
            return line.kind, fold(line.nick)
        case Kind.KICK:
            return line.kind, fold(line.target or "")
        case Kind.NOTICE | Kind.MODE | Kind.TOPIC:
            return line.kind, tidied(line.text)
    return line.kind, fold(line.nick), tidied(line.text)


def _is_distinctive(line: Line) -> bool:
    return line.kind in SPOKEN and len(line.text) >= _DISTINCTIVE_LENGTH


def is_cut_from(cut: Line, whole: Line) -> bool:
    """Whether one is the other's beginning, as when a log was copied while being written."""
    same_voice = cut.kind in SPOKEN and (cut.kind, cut.nick) == (whole.kind, whole.nick)
    start, text = tidied(cut.text).rstrip("\ufffd"), tidied(whole.text)
    return same_voice and len(start) < len(text) and text.startswith(start)


def align(incoming: Sequence[Line], stored: Sequence[Line], known: float | None) -> Alignment:
    """Pair each line at most once, so that whoever really said "ok" twice keeps both.

    Two lines that both have a msgid are paired by that alone. Clocks are taken to differ by
    little, or by `known` if earlier lines showed that.
    """
    pairing = _Pairing(incoming, stored)
    offset = None
    for _ in range(_CLOCKS):  # the archive may hold this stretch from several sources
        found = pairing.likeliest_offset()
        if found is None or not pairing.is_convincing(found):
            break
        pairing.pair_at(found)
        offset = found if offset is None else offset
    if known is not None:
        pairing.pair_at(known)
    shown = known if offset is None else offset
    if abs(shown or 0) <= SLACK:
        pairing.pair_equal_stamps(trusting=shown is not None)
    if pairing.pairs:
        pairing.pair_cut_lines(shown or 0)
    return Alignment(pairing.pairs, offset)


def _lacks_seconds(lines: Sequence[Line]) -> bool:
    return 2 * sum(line.at % 60 < 0.1 for line in lines) > len(lines)


def _same_minute(one: float, other: float) -> bool:
    return one // 60 == other // 60


class _Pairing:
    """The pairs found so far. Only lines with the same `key_of` are compared in time."""

    def __init__(self, incoming: Sequence[Line], stored: Sequence[Line]) -> None:
        self._incoming, self._stored = incoming, stored
        by_msgid = {line.msgid: index for index, line in enumerate(stored) if line.msgid}
        self.pairs: Pairs = {
            index: by_msgid[line.msgid]
            for index, line in enumerate(incoming)
            if line.msgid and line.msgid in by_msgid
        }
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, lines in enumerate((incoming, stored)):
            for index, line in enumerate(lines):
                groups[key_of(line)][side].append(index)
        self._groups = list(groups.values())

    def likeliest_offset(self) -> float | None:
        """The difference of clocks that most lines point to.

        What either side says more than once has no vote: bots repeat themselves on a schedule.
        """
        differences = sorted(
            difference
            for ours, theirs in self._unpaired()
            if len(ours) == len(theirs) == 1 and self._incoming[ours[0]].kind in SPOKEN
            for difference in [self._stored[theirs[0]].at - self._incoming[ours[0]].at]
            if abs(difference) <= TOLERANCE
        )
        windows = ((n, bisect_right(differences, d + SLACK)) for n, d in enumerate(differences))
        start, end = max(windows, key=lambda window: window[1] - window[0], default=(0, 0))
        return median(differences[start:end]) if differences else None

    def is_convincing(self, offset: float) -> bool:
        """Whether enough lines agree at this offset to show that the two records overlap.

        People repeat themselves, so a few lines convince only if little else disagrees.
        """
        said = self._distinct(self._matches(SLACK, offset))
        people = len({line.nick for line in said})
        agreement = len(said) / max(1, self._lines_in_common_time(offset))
        if len(said) >= _CONVINCING_LINES and people >= _CONVINCING_PEOPLE:
            return True
        if agreement < _AGREEMENT:
            return False
        incoming, stored, near = self._incoming, self._stored, abs(offset) <= SLACK
        if incoming[0].at <= stored[-1].at and stored[0].at <= incoming[-1].at:
            return len(said) > 1 or (near and any(map(_is_distinctive, said)))
        # By their own clocks, one ends before the other begins, as two days' logs do.
        return len(said) > 2 or (len(said) == 2 and (near or people == 2))

    def pair_at(self, offset: float) -> None:
        self.pairs |= self._matches(_TIGHT, offset)
        self.pairs |= self._matches(SLACK, offset)

    def pair_equal_stamps(self, trusting: bool) -> None:
        """Pair equal lines with equal stamps.

        A minute is long enough to say a thing twice. So where stamps lack seconds, other lines must
        agree as well, unless we are `trusting` as an overlap has been shown already.
        """
        if not (_lacks_seconds(self._incoming) or _lacks_seconds(self._stored)):
            self.pairs |= self._matches(1.5, 0)
            return
        matches = self._matches(SLACK, 0, _same_minute)
        said = len(self._distinct(matches | self.pairs))
        if trusting or not said or said >= _AGREEMENT * self._lines_in_common_time(0):
            self.pairs |= matches

    def pair_cut_lines(self, offset: float) -> None:
        """Where the two run alike up to the last line of one, that line may be cut short."""
        last, their_last = len(self._incoming) - 1, len(self._stored) - 1
        taken = set(self.pairs.values())
        for ours, theirs in [(a + 1, b + 1) for a, b in self.pairs.items()]:
            if ours > last or theirs > their_last or ours in self.pairs or theirs in taken:
                continue
            line, twin = self._incoming[ours], self._stored[theirs]
            cut = is_cut_from(twin, line) or (ours == last and is_cut_from(line, twin))
            if cut and abs(twin.at - line.at - offset) <= SLACK and not (twin.msgid and line.msgid):
                self.pairs[ours] = theirs

    def _matches(
        self, slack: float, offset: float, fits: Callable[[float, float], bool] | None = None
    ) -> Pairs:
        """Give each line the earliest twin within `slack`, which pairs as many as can be."""
        matches = {}
        for ours, theirs in self._unpaired():
            next_twin = 0
            for index in ours:
                line = self._incoming[index]
                at = line.at + offset
                while next_twin < len(theirs):
                    twin = self._stored[theirs[next_twin]]
                    close = abs(twin.at - at) <= slack and (not fits or fits(at, twin.at))
                    if close and not (line.msgid and twin.msgid):
                        matches[index] = theirs[next_twin]
                        next_twin += 1
                        break
                    if twin.at > at:
                        break
                    next_twin += 1
        return matches

    def _distinct(self, pairs: Pairs) -> list[Line]:
        lines = (self._incoming[index] for index in pairs)
        return list({key_of(line): line for line in lines if line.kind in SPOKEN}.values())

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
        taken = set(self.pairs.values())
        remaining = (
            ([i for i in ours if i not in self.pairs], [i for i in theirs if i not in taken])
            for ours, theirs in self._groups
            if ours and theirs
        )
        self._groups = [group for group in remaining if all(group)]
        return self._groups
