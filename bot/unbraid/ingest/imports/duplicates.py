"""Fitting one source's lines in among those that the archive already has."""

from collections.abc import Sequence

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.encoding import LATEST, MICROSECOND, SECOND, position_of, spans_around
from unbraid.ingest.closed_periods.sources import PastModes
from unbraid.ingest.imports.alignment import SLACK, TOLERANCE, align
from unbraid.model import Line

_CLOCKS_APART = round(TOLERANCE + SLACK) * SECOND


class Duplicates:
    """Follows one log, or one replay of history, from its first line to its last."""

    def __init__(self, closed: bool | None = None) -> None:
        self.modes = PastModes(closed)
        self.offset: float | None = None
        """The seconds by which the archive's clock was last found ahead of the source's."""
        self._last_older_id: int | None = None
        self._unpaired: list[Entry] = []
        """The stored lines near the source's, that no line of it has been paired with yet."""
        self._loaded_until = -LATEST
        self._previous = -LATEST
        """The position of the source's last line so far."""

    def place(
        self, channel: ChannelStore, lines: Sequence[Line], last_id: int
    ) -> list[int | Entry]:
        """For each of the next lines, its twin if it is stored already, or else a free position."""
        if self._last_older_id is None:
            self._last_older_id = last_id  # later ids are this source's own
        if not lines:
            return []
        twins = self._pair(channel, lines)
        return self._positions(channel, lines, twins)

    def _pair(self, channel: ChannelStore, lines: Sequence[Line]) -> dict[int, Entry]:
        """The stored twins of the lines that have one, by their index in `lines`."""
        # A log of rare visits spans years of the archive, so only what is near its lines is read.
        near = spans_around((position_of(line.at) for line in lines), _CLOCKS_APART)
        first = near[0][0]
        loaded = channel.lines.within([(max(a, self._loaded_until + 1), b) for a, b in near])
        self._loaded_until = max(self._loaded_until, loaded[-1].position if loaded else first)
        older = [entry for entry in loaded if self._is_older(entry)]
        self._unpaired = [entry for entry in self._unpaired if entry.position >= first] + older
        msgids = [line.msgid for line in lines if line.msgid]
        by_msgid = {e.line.msgid: e for e in channel.lines.by_msgid(msgids)} if msgids else {}
        twins = {n: by_msgid[line.msgid] for n, line in enumerate(lines) if line.msgid in by_msgid}
        if self._unpaired:
            found = align(lines, [entry.line for entry in self._unpaired], self.offset)
            self.offset = self.offset if found.offset is None else found.offset
            alike = {ours: self._unpaired[theirs] for ours, theirs in found.pairs.items()}
            twins = alike | twins
            taken = {entry.line.id for entry in twins.values()}
            self._unpaired = [entry for entry in self._unpaired if entry.line.id not in taken]
        return twins

    def _is_older(self, entry: Entry) -> bool:
        return entry.line.id <= (self._last_older_id or 0)

    def _positions(
        self, channel: ChannelStore, lines: Sequence[Line], twins: dict[int, Entry]
    ) -> list[int | Entry]:
        """Each new line goes at its own time, as far as the source's order of lines allows."""
        shift = self.offset if self.offset and abs(self.offset) > SLACK else 0
        wanted = [position_of(line.at + shift) for line in lines]
        ceilings: list[tuple[int, int]] = []  # the next twin's position, and new lines before it
        ceiling, crowd = LATEST, 0
        for index in reversed(range(len(lines))):
            ceiling, crowd = (twins[index].position, 0) if index in twins else (ceiling, crowd + 1)
            ceilings.append((ceiling, crowd))
        anchors = [*wanted, *(twin.position for twin in twins.values())]
        anchors.append(max(self._previous, wanted[0]))
        taken = channel.lines.positions(spans_around(anchors, round(2 * SLACK) * SECOND))
        positions: list[int | Entry] = []
        for index, (ceiling, crowd) in enumerate(reversed(ceilings)):
            if index in twins:
                self._previous = max(self._previous, ceiling)
                positions.append(twins[index])
                continue
            room = ceiling - self._previous
            step = max(1, min(MICROSECOND, room // (crowd + 1))) if room > 0 else MICROSECOND
            position = max(min(wanted[index], ceiling - crowd * step), self._previous + step)
            while position in taken:
                position += step
            self._previous = position
            positions.append(position)
        self._loaded_until = max(self._loaded_until, min(self._previous, wanted[-1]))
        return positions
