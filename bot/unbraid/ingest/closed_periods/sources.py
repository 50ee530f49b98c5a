"""What the live bot, a log or a replay shows of a channel's modes.

They are shown every mode change, also one whose line is not stored, as its author opted out.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.encoding import LATEST, MICROSECOND, SECOND, spans_around
from unbraid.archive.values import ModeMark, Period, State
from unbraid.ingest.closed_periods.review import add_marks, request_review
from unbraid.ingest.closed_periods.timeline import HEARSAY, Sighting, Timeline
from unbraid.ingest.edits.topics import retitle_topics
from unbraid.model import Kind, Line, Topic
from unbraid.text.modes import closing_change
from unbraid.text.pseudo_users import may_be_impostor

_NEAR = 3600 * SECOND

Placed = tuple[Line, int]
"""A line and its position."""


def change_in(line: Line) -> str:
    """What the line does to the closing modes, such as `+k-i`. Mostly that is nothing."""
    return closing_change(line.text) if line.kind is Kind.MODE else ""


def changes_in(placed: Sequence[Placed]) -> list[ModeMark]:
    return [
        ModeMark(at, HEARSAY + change if may_be_impostor(line.nick) else change)
        for line, at in placed
        if (change := change_in(line))
    ]


class LiveModes:
    """Follows the bot, which knows of each live line whether it is closed."""

    def __init__(self) -> None:
        self._closed: bool | None = None
        self._guess: ModeMark | None = None
        """A first sighting as closed, which may only mean that the server was slow to answer."""

    def lose_sight(self) -> None:
        """The bot has left. If it finds the channel closed, others may have come in meanwhile."""
        self._closed = self._guess = None

    def note(self, channel: ChannelStore, state: State, placed: Sequence[Placed]) -> bool:
        """Store the marks for live lines that are all open or all closed. False if there are none.

        A mark is made for each change of mode, and whenever the channel is not as last seen.
        """
        (first, start), marks = placed[0], changes_in(placed)
        seen = _sighting(first)
        marks += [ModeMark(change.position, seen) for change in marks]
        if self._guess and not first.closed and not change_in(first):
            channel.modes.drop(self._guess)
            request_review(channel, -LATEST, start)
        if marks or not first.closed:
            self._guess = None
        elif self._closed is None:
            self._guess = ModeMark(start, seen)
        if first.closed != self._closed:
            marks.append(ModeMark(start, seen))
            if self._closed is None:
                marks += _end_of_last_watch(channel, start)
            if first.closed:
                channel.modes.begin_period(Period(start, state.last_id))
                channel.revise(rewrite=True)
            # Lines from a clock that was ahead must not fall into a topic of this audience.
            for later in channel.lines.after(start, 1):
                channel.topics.save([Topic(later.line.id, later.line.at, "")])
                retitle_topics(channel, [later])
            self._closed = first.closed
        add_marks(channel, marks)
        return bool(marks)


class PastModes:
    """Follows one log, export or replay from its first line to its last.

    With `stated`, all of its lines are closed, or all open, whatever else speaks against.
    """

    def __init__(self, stated: bool | None = None) -> None:
        self.stated = stated
        self._has_shown_change = False

    def judge(
        self, channel: ChannelStore, placed: Sequence[Placed], new: Sequence[Entry]
    ) -> list[Entry]:
        """Note the source's next lines, and return those that are `new` as open or closed."""
        earlier = Timeline(channel.modes.marks())
        add_marks(channel, self.marks_in(placed))
        if self.stated is not None:
            return [_as(entry, self.stated, inferred=False) for entry in new]
        marks = channel.modes.marks()
        timeline, neighbours = Timeline(marks), Timeline(_with_neighbours(channel, marks, new))
        judged = []
        for entry in new:
            at = entry.position
            if not (entry.inferred or entry.line.closed or earlier.is_closed(at)):
                judged.append(entry)  # An export vouches that it was open.
            elif timeline.is_closed(at):
                judged.append(_as(entry, True, inferred=entry.inferred or not entry.line.closed))
            else:
                closed = entry.line.closed or neighbours.is_closed(at)
                judged.append(_as(entry, closed, inferred=not closed))
        return judged

    def marks_in(self, placed: Sequence[Placed]) -> list[ModeMark]:
        """What the source's next lines show."""
        marks = changes_in(placed)
        self._has_shown_change |= any(not mark.sign.startswith(HEARSAY) for mark in marks)
        previous = [None, *(line for line, _ in placed)]
        listed = (at for n, (line, at) in enumerate(placed) if _lists_modes(line, previous[n]))
        marks += [ModeMark(at - MICROSECOND // 2, Sighting.FOUND_CLOSED) for at in listed]
        if self._has_shown_change:
            marks.append(ModeMark(max(at for _, at in placed) + MICROSECOND, Sighting.UNCHANGED))
        return marks


def _as(entry: Entry, closed: bool, inferred: bool) -> Entry:
    if entry.line.closed == closed and entry.inferred == inferred:
        return entry
    line = entry.line if entry.line.closed == closed else replace(entry.line, closed=closed)
    return replace(entry, line=line, inferred=inferred)


def _sighting(line: Line) -> Sighting:
    return Sighting.CLOSED if line.closed else Sighting.OPEN


def _lists_modes(line: Line, previous: Line | None) -> bool:
    """Whether it is a client's list of the modes on joining, and they close the channel."""
    change = change_in(line)
    if line.nick or not change or "-" in change:
        return False
    has_usual_modes = not {"n", "t"}.isdisjoint(line.text.split()[0])
    return has_usual_modes or (previous is not None and previous.kind in (Kind.JOIN, Kind.TOPIC))


def _end_of_last_watch(channel: ChannelStore, position: int) -> Iterator[ModeMark]:
    """What the bot last saw before it was away, so that no later doubt reaches further back."""
    seen = (m for m in channel.modes.marks() if m.sign in (Sighting.OPEN, Sighting.CLOSED))
    last = max((m for m in seen if m.position < position), key=lambda m: m.position, default=None)
    known = last and channel.lines.last_known(last.position, position)
    if last and known and last.sign == _sighting(known.line):
        yield ModeMark(known.position, last.sign)


def _with_neighbours(
    channel: ChannelStore, marks: Sequence[ModeMark], new: Sequence[Entry]
) -> list[ModeMark]:
    """The marks and the stored lines around new lines, if one of those lines is surely closed.

    So what adjoins a log that the operator called closed is closed too, up to a change of mode.
    """
    if not (new and channel.lines.any_closed()):
        return []
    spans = spans_around((entry.position for entry in new), _NEAR)
    around = channel.lines.within(spans)
    for first, last in spans:
        around += channel.lines.before(first, 1) + channel.lines.after(last, 1)
    known = [entry for entry in around if not (entry.line.closed and entry.inferred)]
    if not any(entry.line.closed for entry in known):
        return []
    return [*marks, *(ModeMark(entry.position, _sighting(entry.line)) for entry in known)]
