"""What MeetBot's commands amount to: notes, and the minutes of meetings."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive.values import Entry
from unbraid.model import Line, meeting_name
from unbraid.text.meetbot import (
    ANY_TIME,
    DECISIONS,
    MINUTED,
    Instruction,
    Verb,
    instruction_in,
    undone_in,
)
from unbraid.text.nicks import fold, mentions, same_nick

LONGEST_MEETING = 12 * 3600
_LONGEST_LULL = 3600
"""A meeting that nobody ends is over once no command has come for this many seconds."""
_UNDO_WITHIN = 120
"""A later `#undo` may be meant for a note that was never stored, or was erased."""
_ANSWER_WITHIN = 60
"""A MeetBot answers at once, but some logs give only the minute."""
_FIRST_PERSON = ("i ", "i'll ", "i’ll ", "me ", "me: ", "myself ")


class Note(Struct, frozen=True):
    """A line that holds a MeetBot command."""

    verb: Verb
    text: str
    """What follows the command."""
    line: Line
    position: int
    thread: int | None
    undid: Instruction | None = None
    """For an `#undo`, the note that a MeetBot said it took back."""

    def falls_to(self, nick: str) -> bool:
        """Whether it names that person, or is theirs and starts with "I"."""
        is_own = self.text.lower().startswith(_FIRST_PERSON) and same_nick(self.line.nick, nick)
        return is_own or mentions(self.text, nick)


class Meeting(Struct, frozen=True):
    """The minutes from a `#startmeeting` to its `#endmeeting`."""

    id: int
    """The id of its first line."""
    title: str
    """Empty if it was given none."""
    at: float
    last_at: float
    ended: bool
    """Whether someone said `#endmeeting`."""
    chairs: tuple[str, ...]
    attendees: dict[str, int]
    """How many lines each person said, the most talkative first."""
    notes: tuple[Note, ...]
    """Its topics and what was noted, in order."""

    @property
    def name(self) -> str:
        return meeting_name(self.id)

    def is_chair(self, nick: str) -> bool:
        return any(same_nick(nick, chair) for chair in self.chairs)

    @property
    def decisions(self) -> list[Note]:
        return [note for note in self.notes if note.verb in DECISIONS]

    @property
    def actions(self) -> list[Note]:
        return [note for note in self.notes if note.verb is Verb.ACTION]

    @property
    def items(self) -> list[tuple[Note | None, list[Note]]]:
        """Each `#topic` with its notes. Those before the first have None."""
        items: list[tuple[Note | None, list[Note]]] = [(None, [])]
        for note in self.notes:
            if note.verb is Verb.TOPIC:
                items.append((note, []))
            else:
                items[-1][1].append(note)
        return [(topic, notes) for topic, notes in items if topic or notes]


def notes_in(entries: Iterable[Entry]) -> list[Note]:
    notes: list[Note] = []
    for entry in entries:
        if found := instruction_in(entry.line.text):
            thread = entry.tag.thread if entry.tag else None
            notes.append(Note(*found, entry.line, entry.position, thread))
        elif undone := undone_in(entry.line.text):
            unanswered = (n for n, x in enumerate(notes) if _awaits_answer(x, entry.line))
            if (number := next(unanswered, None)) is not None:
                notes[number] = replace(notes[number], undid=undone)
    return notes


def divided(notes: Sequence[Note]) -> Iterator[Sequence[Note]]:
    """The commands in runs. A run is a meeting if it opens with `#startmeeting`."""
    start = 0
    while start < len(notes):
        if notes[start].verb is Verb.START:
            end = _meeting_end(notes, start)
        else:
            starts = (n for n in range(start, len(notes)) if notes[n].verb is Verb.START)
            end = next(starts, len(notes))
        yield notes[start:end]
        start = end


def outside_meetings(notes: Iterable[Note]) -> list[Note]:
    """Those that stand. Here `#undo` takes back only what its speaker has just noted."""
    kept: list[Note] = []
    for note in notes:
        if note.verb in MINUTED:
            kept.append(note)
        elif kept and _takes_back(note, kept[-1], presides=False):
            kept.pop()
    return [note for note in kept if note.verb in ANY_TIME and note.text]


def meeting_of(notes: Sequence[Note], attendees: dict[str, int]) -> Meeting:
    """`notes` are all of its commands, from `#startmeeting` on."""
    start, last = notes[0], notes[-1]
    chairs, title, attendees = _Chairs(start), start.text, dict(attendees)
    kept: list[Note] = []
    for note in notes[1:]:
        presides = chairs.follow(note)
        if note.verb in MINUTED:
            kept.append(note)
        elif kept and _takes_back(note, kept[-1], presides):
            kept.pop()
        elif presides and (note.verb is Verb.TITLE or (note.verb is Verb.NAME and not title)):
            title = note.text
        elif note.verb is Verb.NICK:
            known = set(map(fold, attendees))
            attendees |= {nick: 0 for nick in _nicks(note) if fold(nick) not in known}
    return Meeting(
        id=start.line.id,
        title=title,
        at=start.line.at,
        last_at=last.line.at,
        ended=last.verb is Verb.END,
        chairs=tuple(chairs.nicks),
        attendees=attendees,
        notes=tuple(note for note in kept if note.text),
    )


class _Chairs:
    """Who presides: whoever started the meeting, and those whom a chair has named."""

    def __init__(self, start: Note) -> None:
        self._founder = fold(start.line.nick)
        self._named = {self._founder: start.line.nick}

    @property
    def nicks(self) -> Collection[str]:
        return self._named.values()

    def follow(self, note: Note) -> bool:
        """Take in the next command, and say whether a chair gave it."""
        if fold(note.line.nick) not in self._named:
            return False
        if note.verb is Verb.CHAIR:
            for nick in _nicks(note):
                self._named.setdefault(fold(nick), nick)
        elif note.verb is Verb.UNCHAIR:
            for nick in set(map(fold, _nicks(note))) - {self._founder}:
                self._named.pop(nick, None)
        return True


def _meeting_end(notes: Sequence[Note], start: int) -> int:
    """The index after the last command of the meeting that opens at `start`.

    MeetBot heeds only a chair's `#endmeeting`. Failing that, anyone's will do here, as the chair
    may have changed their nick or kept out of the log.
    """
    chairs, others_end, others_start = _Chairs(notes[start]), None, None
    end = start + 1
    while end < len(notes) and notes[end].line.at - notes[start].line.at <= LONGEST_MEETING:
        verb, presides = notes[end].verb, chairs.follow(notes[end])
        if verb is Verb.END and presides:
            return end + 1
        if verb is Verb.START and (presides or others_end or others_start):
            break
        if verb is Verb.START:
            others_start = end
        elif verb is Verb.END and not (others_end or others_start):
            others_end = end + 1
        end += 1
    end = others_start or end
    lulls = (
        n for n in range(start + 1, end) if notes[n].line.at - notes[n - 1].line.at > _LONGEST_LULL
    )
    return others_end or next(lulls, end)


def _awaits_answer(note: Note, answer: Line) -> bool:
    return note.verb is Verb.UNDO and not note.undid and answer.at - note.line.at <= _ANSWER_WITHIN


def _takes_back(undo: Note, noted: Note, presides: bool) -> bool:
    """Whether a command is an `#undo` of this note, and not of a later one that we lack."""
    if undo.verb is not Verb.UNDO or not (presides or same_nick(undo.line.nick, noted.line.nick)):
        return False
    if undo.undid:
        # The answer may hold only a part of the words, such as their link.
        return undo.undid.verb is noted.verb and undo.undid.text in noted.text
    return undo.line.at - noted.line.at <= _UNDO_WITHIN


def _nicks(note: Note) -> list[str]:
    return note.text.replace(",", " ").split()
