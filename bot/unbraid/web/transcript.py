"""A page of the log as the template shows it: lines, headings and gaps beside the braid."""

from collections.abc import Mapping, Sequence
from typing import Literal

from flask import url_for
from markupsafe import Markup
from msgspec import Struct

from unbraid.archive import Entry, Thread
from unbraid.model import SPOKEN, Kind, Line
from unbraid.web.braid import Strand, weave
from unbraid.web.drawing import Drawing, classes

_FOLDED = frozenset({Kind.JOIN, Kind.PART, Kind.QUIT, Kind.NICK, Kind.MODE})

Gap = tuple[float, float]


class Sheet(Struct, frozen=True):
    """What the archive holds for one page of a day."""

    entries: Sequence[Entry]
    threads: Mapping[int, Thread]
    """Not those that began before the visitor's horizon."""
    headings: Mapping[int, str]
    gaps: Sequence[Gap]


class Card(Struct, frozen=True):
    """A thread as it appears on this page."""

    thread: Thread
    classes: str
    first_line: int
    size: int


class Section(Struct):
    """A topic, or as much of it as is on this page."""

    id: int | None
    """None for what comes before the page's first heading."""
    title: str
    at: float
    cards: list[Card]
    """The threads that first appear in it."""


class TranscriptRow(Struct, frozen=True):
    kind: Literal["threaded", "said", "command", "event", "folded", "heading", "gap"]
    braid: Markup
    line: Line | None = None
    card: Card | None = None
    section: Section | None = None
    gap: Gap | None = None
    links: Mapping[str, str] = {}
    """The addresses of the thread's "previous" and "next" lines, where they are far away."""


class Transcript:
    def __init__(self, sheet: Sheet) -> None:
        entries, threads, headings = sheet.entries, sheet.threads, sheet.headings
        self.rows: list[TranscriptRow] = []
        self.sections = [Section(None, "", 0, [])]
        self.cards: dict[int, Card] = {}
        self.folded = sum(entry.line.kind in _FOLDED for entry in entries)
        lines = [(e.line, threads.get(e.tag.thread) if e.tag else None) for e in entries]
        self._strands = _strands([(line, thread) for line, thread in lines if thread])
        self._commands = {entry.line.id for entry in entries if entry.command}
        self._drawing = Drawing(weave(list(self._strands.values())))
        self._row = 0
        waiting = sorted(sheet.gaps, reverse=True)
        for line, thread in lines:
            while waiting and waiting[-1][0] < line.at:
                self._add_gap(waiting.pop())
            if line.id in headings:
                self._add_heading(line, headings[line.id])
            self._add_line(line, thread)
        for gap in reversed(waiting):
            self._add_gap(gap)

    def line_of(self, thread: int, preferred: int) -> int | None:
        """One of the thread's lines on this page: the preferred one, or else the first."""
        own = [r.line.id for r in self.rows if r.line and r.card and r.card.thread.id == thread]
        return preferred if preferred in own else next(iter(own), None)

    def _add_gap(self, gap: Gap) -> None:
        self.rows.append(TranscriptRow("gap", self._drawing.above(self._row), gap=gap))

    def _add_heading(self, line: Line, title: str) -> None:
        self.sections.append(Section(line.id, title, line.at, []))
        self.rows.append(
            TranscriptRow("heading", self._drawing.above(self._row), section=self.sections[-1])
        )

    def _add_line(self, line: Line, thread: Thread | None) -> None:
        if thread is None:
            braid = self._drawing.above(self._row)
            if line.id in self._commands:
                self.rows.append(TranscriptRow("command", braid, line))
            elif line.kind in SPOKEN:
                self.rows.append(TranscriptRow("said", braid, line))
            else:
                self.rows.append(
                    TranscriptRow("folded" if line.kind in _FOLDED else "event", braid, line)
                )
            return
        if thread.id not in self.cards:
            strand = self._strands[thread.id]
            self.cards[thread.id] = Card(thread, classes(strand), line.id, len(strand.rows))
            self.sections[-1].cards.append(self.cards[thread.id])
        ends = {"previous": self._drawing.resumed, "next": self._drawing.interrupted}
        links = {
            direction: url_for("day.along_thread", line=line.id, direction=direction)
            for direction, rows in ends.items()
            if self._row in rows
        }
        braid = self._drawing.at(self._row, links)
        self.rows.append(TranscriptRow("threaded", braid, line, self.cards[thread.id], links=links))
        self._row += 1


def _strands(threaded: Sequence[tuple[Line, Thread]]) -> dict[int, Strand]:
    strands: dict[int, Strand] = {}
    for row, (line, thread) in enumerate(threaded):
        if thread.id not in strands:
            strands[thread.id] = Strand(thread.id, len(strands), [], line.id != thread.id)
        strands[thread.id].rows.append(row)
        strands[thread.id].goes_on = line.at < thread.last_at
    return strands
