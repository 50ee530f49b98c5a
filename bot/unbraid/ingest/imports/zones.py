"""Finding that the archive holds a log already, under another time zone."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import UTC, datetime, tzinfo
from itertools import accumulate
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.encoding import SECOND, position_of, spans_around
from unbraid.ingest.imports.alignment import SLACK, TOLERANCE, key_of
from unbraid.logs.stamps import HOUR
from unbraid.model import SPOKEN, Line

ZONES_APART = 14 * HOUR
_REACH = round(ZONES_APART + TOLERANCE) * SECOND
_ZONE_STEP = 900
_PROBES = 16
_AGREEMENT = 0.8
_CONVINCING = 24
"""Lines times people, counting three people at most."""
_BURST_SECONDS, _BURST_LINES = 300, 100
"""Within these, one or two speakers may be programs that report the same thing again."""


class _SharedRun(Struct):
    """Lines that both sides say only once, and at the same distance in time."""

    indexes: list[int]
    distances: list[float]

    @property
    def shift(self) -> int:
        distance = median(self.distances)
        return round(distance / _ZONE_STEP) * _ZONE_STEP if abs(distance) > TOLERANCE else 0


class _StoredTimes:
    """When the archive's lines were said, by what they say."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.times: dict[Hashable, list[float]] = defaultdict(list)
        for entry in entries:
            self.times[key_of(entry.line)].append(entry.line.at)
        self._spoken = [entry.line.at for entry in entries if entry.line.kind in SPOKEN]

    def has(self, line: Line, shift: float) -> bool:
        times, at = self.times.get(key_of(line), ()), line.at + shift
        return bisect_left(times, at - SLACK) < bisect_right(times, at + SLACK)

    def spoken_between(self, first: float, last: float) -> int:
        return bisect_right(self._spoken, last) - bisect_left(self._spoken, first)


class ZoneShift:
    """Follows one log, and moves its lines to the archive's clock where the two are zones apart.

    Bots repeat themselves, so equal text proves little. It takes a conversation that both sides
    have, or a whole log that lies just where it would if it had been imported without its zone.
    """

    def __init__(self, zone: tzinfo | None, last_older_id: int) -> None:
        """Lines with ids above `last_older_id` are the log's own."""
        self.found = 0
        """The last shift other than none, in seconds."""
        self._zone, self._last_older_id = zone or UTC, last_older_id
        self._shift: int | None = None

    def corrected(self, channel: ChannelStore, lines: Sequence[Line]) -> list[Line]:
        """The log's next lines, at the times that the archive gives them."""
        shifts = [self._shift or 0] * len(lines)
        if self._shift or self._may_be_apart(channel, lines):
            near = spans_around((position_of(line.at) for line in lines), _REACH)
            stored = _StoredTimes(self._older(channel.lines.within(near)))
            found = (self._by_stretch(lines, stored), self._without_zone(lines, stored))
            if options := list(filter(None, found)):
                shifts = max(options, key=lambda option: sum(map(stored.has, lines, option)))
                self._shift = shifts[-1]
        self.found = next(filter(None, reversed(shifts)), self.found)
        pairs = zip(lines, shifts, strict=True)
        return [replace(line, at=line.at + shift) if shift else line for line, shift in pairs]

    def _may_be_apart(self, channel: ChannelStore, lines: Sequence[Line]) -> bool:
        """Whether any of a few of the lines is stored at another time only."""
        said = [line for line in lines if line.kind in SPOKEN]
        if not said or not channel.lines.may_exist(*_reach(said), self._last_older_id):
            return False
        step = len(said) // _PROBES + 1
        parts = (said[start : start + step] for start in range(0, len(said), step))
        for line in said[0], said[-1], *(max(part, key=lambda x: len(x.text)) for part in parts):
            twins = self._older(channel.lines.saying(line, *_reach([line])))
            if twins and all(abs(twin.line.at - line.at) > TOLERANCE for twin in twins):
                return True
        return False

    def _older(self, entries: Sequence[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.line.id <= self._last_older_id]

    def _without_zone(self, lines: Sequence[Line], stored: _StoredTimes) -> list[int] | None:
        """The zone's own offsets, if the lines were stored as if their stamps were in UTC."""
        offsets = (datetime.fromtimestamp(line.at, self._zone).utcoffset() for line in lines)
        shifts = [round(offset.total_seconds()) if offset else 0 for offset in offsets]
        said = [pair for pair in zip(lines, shifts, strict=True) if pair[0].kind in SPOKEN]
        found = Counter(key_of(line) for line, shift in said if stored.has(line, shift))
        # What the archive has more often than that may be a report that comes every hour.
        if not any(count >= len(stored.times[key]) for key, count in found.items()):
            return None
        shifted, unshifted = found.total(), sum(stored.has(line, 0) for line, _ in said)
        return shifts if shifted > unshifted and shifted >= _AGREEMENT * len(said) else None

    def _by_stretch(self, lines: Sequence[Line], stored: _StoredTimes) -> list[int] | None:
        """A shift for each line. It changes where summer time began or ended on one side."""
        candidates = _stretches(lines, stored)
        known = {each.shift for each in candidates if _is_convincing(each, lines, stored)}
        known |= set() if self._shift is None else {self._shift}
        known |= {shift + hour for shift in known if shift for hour in (-HOUR, HOUR)}
        stretches = [each for each in candidates if each.shift in known]
        if not stretches:
            return None
        shifts: list[int] = []
        shift, start = stretches[0].shift if self._shift is None else self._shift, 0
        for stretch in stretches:
            between = lines[start : stretch.indexes[0]]
            change = start + _likeliest_change(between, shift, stretch.shift, stored)
            shifts += [shift] * (change - len(shifts))
            shift, start = stretch.shift, stretch.indexes[-1] + 1
        return shifts + [shift] * (len(lines) - len(shifts))


def _reach(lines: Sequence[Line]) -> tuple[int, int]:
    """The positions between which the lines may be stored, in any zone."""
    times = [line.at for line in lines]
    return position_of(min(times)) - _REACH, position_of(max(times)) + _REACH


def _stretches(lines: Sequence[Line], stored: _StoredTimes) -> list[_SharedRun]:
    said: dict[Hashable, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        if line.kind in SPOKEN:
            said[key_of(line)].append(index)
    stretches: list[_SharedRun] = []
    for key, indexes in said.items():
        if len(indexes) == len(stored.times.get(key, ())) == 1:
            distance = stored.times[key][0] - lines[indexes[0]].at
            if abs(distance) > ZONES_APART + TOLERANCE:
                continue
            if not stretches or abs(distance - stretches[-1].distances[0]) > 2 * SLACK:
                stretches.append(_SharedRun([], []))
            stretches[-1].indexes.append(indexes[0])
            stretches[-1].distances.append(distance)
    return stretches


def _is_convincing(stretch: _SharedRun, lines: Sequence[Line], stored: _StoredTimes) -> bool:
    count, people = len(stretch.indexes), len({lines[index].nick for index in stretch.indexes})
    seconds = lines[stretch.indexes[-1]].at - lines[stretch.indexes[0]].at
    may_be_a_report = people < 3 and seconds < _BURST_SECONDS and count < _BURST_LINES
    if may_be_a_report:
        return False
    if count * min(people, 3) < _CONVINCING:  # A short log must be there whole, and to the minute.
        said = (line for line in lines if line.kind in SPOKEN)
        return people > 1 and all(stored.has(line, stretch.shift) for line in said)
    return _agreement(stretch, lines, stored) >= _AGREEMENT


def _agreement(stretch: _SharedRun, lines: Sequence[Line], stored: _StoredTimes) -> float:
    """The share of the stretch's time's lines that both sides have. Either side may have gaps."""
    during = lines[stretch.indexes[0] : stretch.indexes[-1] + 1]
    said, distance = [x for x in during if x.kind in SPOKEN], median(stretch.distances)
    theirs = stored.spoken_between(said[0].at + distance - SLACK, said[-1].at + distance + SLACK)
    return sum(stored.has(line, distance) for line in said) / max(1, min(len(said), theirs))


def _likeliest_change(lines: Sequence[Line], before: int, after: int, stored: _StoredTimes) -> int:
    """How many of the lines still have the shift `before`."""
    gains = (stored.has(line, before) - stored.has(line, after) for line in lines)
    totals = list(accumulate(gains, initial=0))
    return totals.index(max(totals))
