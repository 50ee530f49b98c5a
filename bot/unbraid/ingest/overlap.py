"""Fitting one source's lines in among those that the archive already has."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from unbraid.archive import Entry
from unbraid.archive.record import ChannelRecord
from unbraid.archive.schema import LATEST, MICROSECOND, SECOND, position_of
from unbraid.ingest.alignment import SLACK, TOLERANCE, align, is_distinctive, key_of
from unbraid.model import Kind, Line

ZONES_APART = 14 * 3600
_ZONE_STEP = 900
_PROBES = 16
_PROBES_AGREEING = 4
_UNKNOWN_MODE = "?"


class Overlap:
    """Follows one log, or one replay of history, from its first line to its last.

    With `closed` given, the source's lines are all taken for closed, or all for open. Otherwise a
    line is closed if the source says so, or its mode changes do, or the archive's lines around it.
    """

    def __init__(self, closed: bool | None = None) -> None:
        self.offset: float | None = None
        """The seconds by which the archive's clock was last found ahead of the source's."""
        self._closed = closed
        self._modes: set[str] = set()
        self._last_older_id: int | None = None
        self._twins: list[Entry] = []
        self._loaded_until = -LATEST
        self._previous = -LATEST
        self._twin_passed = True
        self._after_twin: set[int] = set()
        """Where new lines resume: there the archive knows better whether the channel was closed."""

    def place(self, record: ChannelRecord, lines: Sequence[Line], last_id: int) -> list[int | None]:
        """A free position for each of the next lines, or None where it is stored already."""
        if self._last_older_id is None:
            self._last_older_id = last_id  # later ids are this source's own
        if not lines:
            return []
        twins = self._pair(record, lines, self.offset or 0)
        if not twins and (zones := self._zones_apart(record, lines)) is not None:
            self._twins, self._loaded_until, self._previous = [], -LATEST, -LATEST
            twins = self._pair(record, lines, zones)
        return self._positions(record, lines, twins)

    def with_closures(self, record: ChannelRecord, entries: Sequence[Entry]) -> list[Entry]:
        """Mark which of the lines just placed were said in a closed channel."""
        marked = []
        for entry in entries:
            closed = self._is_closed(record, entry) if self._closed is None else self._closed
            same = closed == entry.line.closed
            marked.append(
                entry if same else replace(entry, line=replace(entry.line, closed=closed))
            )
        return marked

    def _pair(
        self, record: ChannelRecord, lines: Sequence[Line], expected: float
    ) -> dict[int, Entry]:
        first = position_of(lines[0].at + expected - TOLERANCE - SLACK)
        last = position_of(lines[-1].at + expected + TOLERANCE + SLACK)
        loaded = record.after(max(first, self._loaded_until), None, last)
        self._loaded_until = max(self._loaded_until, loaded[-1].position if loaded else first)
        older = [entry for entry in loaded if self._is_older(entry)]
        self._twins = [entry for entry in self._twins if entry.position >= first] + older
        msgids = [line.msgid for line in lines if line.msgid]
        by_msgid = {e.line.msgid: e for e in record.by_msgid(msgids)} if msgids else {}
        twins = {n: by_msgid[line.msgid] for n, line in enumerate(lines) if line.msgid in by_msgid}
        if self._twins:
            found = align(lines, [entry.line for entry in self._twins], expected, self.offset)
            self.offset = self.offset if found.offset is None else found.offset
            twins = {ours: self._twins[theirs] for ours, theirs in found.pairs.items()} | twins
            taken = {entry.line.id for entry in twins.values()}
            self._twins = [entry for entry in self._twins if entry.line.id not in taken]
        return twins

    def _is_older(self, entry: Entry) -> bool:
        return entry.line.id <= (self._last_older_id or 0)

    def _zones_apart(self, record: ChannelRecord, lines: Sequence[Line]) -> float | None:
        """Look for the same lines under another time zone, as when `--tz` was left out."""
        first, last = (
            position_of(lines[n].at + sign * ZONES_APART) for n, sign in ((0, -1), (-1, 1))
        )
        if not record.may_have_lines(first, last, self._last_older_id or 0):
            return None
        telling = [line for line in lines if is_distinctive(line)]
        voters = defaultdict(set)
        for line in telling[:: len(telling) // _PROBES + 1]:
            at, reach, key = position_of(line.at), ZONES_APART * SECOND, key_of(line)
            for entry in record.saying(line, at - reach, at + reach):
                apart = entry.line.at - line.at
                zones = round(apart / _ZONE_STEP) * _ZONE_STEP
                if self._is_older(entry) and abs(apart - zones) <= 2 * SLACK:
                    voters[zones].add((key, line.nick))
        # One speaker alone may be a bot that repeats itself on the hour.
        agreed = [
            zones
            for zones, said in voters.items()
            if len(said) >= _PROBES_AGREEING and len({nick for _, nick in said}) > 1
        ]
        return min(agreed, key=abs, default=None)

    def _positions(
        self, record: ChannelRecord, lines: Sequence[Line], twins: dict[int, Entry]
    ) -> list[int | None]:
        """Each new line goes at its own time, as far as the source's order of lines allows."""
        shift = self.offset if self.offset and abs(self.offset) > SLACK else 0
        wanted = [position_of(line.at + shift) for line in lines]
        ceilings: list[tuple[int, int]] = []  # the next twin's position, and new lines before it
        ceiling, crowd = LATEST, 0
        for index in reversed(range(len(lines))):
            ceiling, crowd = (twins[index].position, 0) if index in twins else (ceiling, crowd + 1)
            ceilings.append((ceiling, crowd))
        reach = round(2 * SLACK) * SECOND
        taken = record.positions(max(self._previous, wanted[0] - reach), wanted[-1] + reach)
        positions: list[int | None] = []
        self._after_twin.clear()
        for index, (ceiling, crowd) in enumerate(reversed(ceilings)):
            if index in twins:
                self._previous = max(self._previous, ceiling)
                self._twin_passed = True
                positions.append(None)
                continue
            room = ceiling - self._previous
            step = max(1, min(MICROSECOND, room // (crowd + 1))) if room > 0 else MICROSECOND
            position = max(min(wanted[index], ceiling - crowd * step), self._previous + step)
            while position in taken:
                position += step
            if self._twin_passed:
                self._after_twin.add(position)
            self._previous, self._twin_passed = position, False
            positions.append(position)
        self._loaded_until = max(self._loaded_until, min(self._previous, wanted[-1]))
        return positions

    def _is_closed(self, record: ChannelRecord, entry: Entry) -> bool:
        if entry.position in self._after_twin:
            self._modes = {_UNKNOWN_MODE} if _amid_closed(record, entry.position) else set()
        if entry.line.kind is Kind.MODE:
            for sign, letters in re.findall(r"([+-])([A-Za-z]+)", entry.line.text.split(" ")[0]):
                if changed := {"i", "k"}.intersection(letters):
                    gone = changed | {_UNKNOWN_MODE}
                    self._modes = self._modes | changed if sign == "+" else self._modes - gone
        return bool(self._modes) or entry.line.closed


def _amid_closed(record: ChannelRecord, position: int) -> bool:
    """Whether the channel was closed before, or is next seen closed with no mode change."""
    if any(entry.line.closed for entry in record.before(position, 1)):
        return True
    return any(e.line.closed and e.line.kind is not Kind.MODE for e in record.after(position, 1))
