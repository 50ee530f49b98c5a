"""Finding notes and meetings among the lines.

Nothing is stored for them but an index, so they follow every import, erasure and closed period.
"""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import func, select, text

from unbraid.archive.encoding import LATEST, SECOND
from unbraid.archive.read import minutes
from unbraid.archive.read.minutes import LONGEST_MEETING, Meeting, Note
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines
from unbraid.model import Kind, Line
from unbraid.text.bots import is_bot
from unbraid.text.meetbot import Verb, undone_in
from unbraid.text.spans import Span

_MARKED = text("ltrim(text) GLOB '#[A-Za-z]*'")  # As its partial index spells it.
_MAY_BE_MINUTED = text("ltrim(text) GLOB '[#[hHR]*'")
_IS_MESSAGE = (lines.c.kind == Kind.MESSAGE) & ~lines.c.command


def notes(view: Visibility, span: Span, verbs: Collection[Verb]) -> Iterator[Note]:
    for part in view.parts_backwards(span):
        yield from (note for note in _notes(view, part, _runs(view, part)) if note.verb in verbs)


def notes_outside_meetings(view: Visibility, span: Span) -> Iterator[Note]:
    for part in view.parts_backwards(span):
        outside = [run for run in _runs(view, part) if run[0].verb is not Verb.START]
        yield from _notes(view, part, outside)


def meetings(view: Visibility, span: Span) -> Iterator[Meeting]:
    """One that never ended and has no notes was a false start, and is left out."""
    for part in view.parts_backwards(span):
        start, end = view.bounds(part)
        for run in reversed(_runs(view, part)):
            if run[0].verb is Verb.START and start <= run[0].position < end:
                meeting = _meeting(view, run, _attendees(view, run))
                if meeting.ended or meeting.notes:
                    yield meeting


def meeting_holding(view: Visibility, line: int) -> Meeting | None:
    said = view.lines([line]).get(line)
    if said is None:
        return None
    earlier = meetings(view, Span(said.at - LONGEST_MEETING, said.at + 1))
    return next((each for each in earlier if each.at <= said.at <= each.last_at), None)


def _notes(view: Visibility, span: Span, runs: Sequence[Sequence[Note]]) -> Iterator[Note]:
    start, end = view.bounds(span)
    for run in reversed(runs):
        if run[0].position < end and run[-1].position >= start:
            is_meeting = run[0].verb is Verb.START
            kept = _meeting(view, run, {}).notes if is_meeting else minutes.outside_meetings(run)
            yield from (note for note in reversed(kept) if start <= note.position < end)


def _runs(view: Visibility, span: Span) -> list[Sequence[Note]]:
    """The commands in and around `span`, whose edges may lie inside a meeting."""
    (start, end), margin = view.bounds(span), LONGEST_MEETING * SECOND
    around = view.between(lines, max(start - margin, -LATEST), min(end + margin, LATEST))
    marked = view.entries(around & _MARKED, _IS_MESSAGE)
    return list(minutes.divided(minutes.notes_in(marked)))


def _meeting(view: Visibility, run: Sequence[Note], attendees: dict[str, int]) -> Meeting:
    during = view.between(lines, run[0].position, run[-1].position + 1)
    said = view.entries(during & _MAY_BE_MINUTED, _IS_MESSAGE)
    commands = minutes.notes_in(e for e in said if _is_heeded(e.line))
    return minutes.meeting_of(commands, attendees)


def _attendees(view: Visibility, run: Sequence[Note]) -> dict[str, int]:
    during = view.between(lines, run[0].position, run[-1].position + 1)
    spoken = lines.c.kind.in_([Kind.MESSAGE, Kind.ACTION])
    said = func.count().label("said")
    # MeetBots go by many names, such as openstack and meetingology, but all begin alike.
    is_meetbot = func.max(lines.c.text.like("Meeting started %chair is %")).label("is_meetbot")
    tally = select(lines.c.nick, said, is_meetbot).where(during, view.shown(lines), spoken)
    rows = view.run(tally.group_by(lines.c.nick_key).order_by(said.desc(), lines.c.nick_key))
    return {row.nick: row.said for row in rows if not (row.is_meetbot or is_bot(row.nick))}


def _is_heeded(line: Line) -> bool:
    """A bot's bare link, as to a ticket that someone mentioned, is nobody's note."""
    return line.text.lstrip().startswith("#") or not is_bot(line.nick) or bool(undone_in(line.text))
