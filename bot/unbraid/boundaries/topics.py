"""Turns the detectors' boundaries, and those that people announce, into titled topics."""

import re
from bisect import insort
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from unbraid.boundaries import BoundaryDetector
from unbraid.model import SPOKEN, Kind, Line, Tag, Topic
from unbraid.text.formatting import strip_formatting
from unbraid.text.keywords import headline
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance

TITLE_LINES = 40
"""A title rests on a topic's first spoken lines, this many at most."""
UNTITLED = "untitled"

_TITLE_STEP = 5
_LONGEST_TITLE = 80
_NEAR = 3
"""Starts that lie within this many spoken lines of each other mark the same change."""
_TOPIC_COMMAND = re.compile(r"#topic\s+(?=\S)", re.IGNORECASE)


def title_of(lines: Sequence[Line], nicks: Iterable[str] = ()) -> str:
    """The title of the topic that begins with these lines.

    `nicks` are other people whom the lines may mention, and whom a title must not.
    """
    if lines and (announced := announcement(lines[0])):
        return announced
    arrivals = [Line(0, 0, nick, kind=Kind.JOIN) for nick in nicks]
    utterances = Listener().hear([*arrivals, *lines])
    return _title(utterances[: _lines_for_title(len(utterances))])


def _lines_for_title(lines: int) -> int:
    """It grows in steps, so that a live topic is not renamed at every line."""
    return lines if lines < 2 * _TITLE_STEP else min(lines - lines % _TITLE_STEP, TITLE_LINES)


def _title(utterances: Sequence[Utterance]) -> str:
    return _shortened(headline(utterances)) or UNTITLED


def announcement(line: Line) -> str | None:
    """The title that the line gives to a new topic, if it announces one."""
    if line.kind is Kind.TOPIC:
        return _shortened(line.text) or None
    if line.kind is Kind.MESSAGE and (command := _TOPIC_COMMAND.match(line.text)):
        return _shortened(line.text[command.end() :]) or None
    return None


def _shortened(text: str) -> str:
    text = " ".join(strip_formatting(text).split())
    return text if len(text) <= _LONGEST_TITLE else text[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"


@dataclass(slots=True)
class _Start:
    position: int
    """How many spoken lines came before it."""
    line: Line
    announced: str | None = None
    title: str | None = None
    """The title last reported."""
    titled_from: int | None = None
    """How many lines that title rests on."""


class TopicTracker:
    """Follows one channel. Its topics end up the same however the lines are batched."""

    def __init__(self, detectors: Sequence[BoundaryDetector]) -> None:
        self._detectors = detectors
        delays = [detector.delay for detector in detectors]
        self.delay = None if None in delays else max(filter(None, delays), default=0)
        """The most spoken lines by which a topic is late; None if it needs the whole log."""
        self._begun = False
        self._heard = 0
        # The lines and starts that a late boundary or a title may still need.
        self._recent: list[Utterance] = []
        self._starts: list[_Start] = []

    def feed(
        self, lines: Sequence[Line], utterances: Sequence[Utterance], tags: Sequence[Tag]
    ) -> list[Topic]:
        """The topics that are new, or whose title has changed."""
        done = spoken = 0
        for line in lines:
            is_spoken = line.kind in SPOKEN
            title = None if is_spoken and line.text[:1] != "#" else announcement(line)
            if title or not self._begun:
                self._detect(utterances[done:spoken], tags[done:spoken])
                done = spoken
                if not self._echoes_last_announcement(line):
                    self._starts.append(_Start(self._heard, line, title))
                self._begun = True
            spoken += is_spoken
        self._detect(utterances[done:], tags[done:])
        return self._retitle()

    def flush(self) -> list[Topic]:
        """Decide the last boundaries, at the end of a log."""
        for detector in self._detectors:
            self._start_at(detector.flush())
        return self._retitle()

    def restore(
        self,
        lines: Sequence[Line],
        utterances: Sequence[Utterance],
        tags: Sequence[Tag],
        starts: Collection[int],
    ) -> None:
        """Take in the recent past after a restart. `starts` are the ids that began topics."""
        for line in lines:
            if line.id in starts:
                self._starts.append(_Start(self._heard, line, announcement(line)))
            self._heard += line.kind in SPOKEN
        # Detectors never learn of announced topics while they run, so they do not here either.
        detected = {start.line.id for start in self._starts if not start.announced}
        for detector in self._detectors:
            detector.restore(utterances, tags, detected)
        self._begun = bool(lines)
        self._recent += utterances
        self._retitle()

    def _echoes_last_announcement(self, line: Line) -> bool:
        """Whether this is a meeting bot copying `#topic X` into the channel's topic."""
        if line.kind is not Kind.TOPIC or not self._starts:
            return False
        last = self._starts[-1]
        return (
            last.announced is not None
            and last.line.kind is Kind.MESSAGE
            and self._heard - last.position <= _NEAR + 1
            and last.announced.removesuffix("…") in " ".join(line.text.split())
        )

    def _detect(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        # Of near twins the first to be found stands, so rivals must advance line by line.
        step = 1 if len(self._detectors) > 1 else max(1, len(utterances))
        for first in range(0, len(utterances), step):
            run = slice(first, first + step)
            self._recent += utterances[run]
            self._heard += len(utterances[run])
            for detector in self._detectors:
                self._start_at(detector.feed(utterances[run], tags[run]))

    def _start_at(self, line_ids: Iterable[int]) -> None:
        wanted = set(line_ids)
        found: list[_Start] = []
        for back, utterance in enumerate(reversed(self._recent), 1):
            if len(found) == len(wanted):
                break
            if utterance.line.id in wanted:
                found.append(_Start(self._heard - back, utterance.line))
        for start in reversed(found):
            if not self._has_twin(start):
                insort(self._starts, start, key=attrgetter("position"))

    def _has_twin(self, new: _Start) -> bool:
        rivals = len(self._detectors) > 1
        for start in reversed(self._starts):
            if start.position < new.position - _NEAR:
                break
            # A lone detector's own spacing is its own business.
            reach = _NEAR if rivals or start.announced else 0
            if abs(start.position - new.position) <= reach:
                return True
        return False

    def _retitle(self) -> list[Topic]:
        offset = self._heard - len(self._recent)
        ends = [start.position for start in self._starts[1:]]
        changed = []
        for start, end in zip(self._starts, [*ends, self._heard], strict=False):
            size = _lines_for_title(end - start.position)
            if size != start.titled_from:
                first = start.position - offset
                title = start.announced or _title(self._recent[first : first + size])
                if title != start.title:
                    changed.append(Topic(start.line.id, start.line.at, title))
                start.title, start.titled_from = title, size
        if self.delay is not None:
            self._forget_all_but(self.delay + TITLE_LINES + 1)
        return changed

    def _forget_all_but(self, lines: int) -> None:
        # Of several starts with nothing said between them, only the last can still change.
        last_at = {start.position: start for start in self._starts}
        self._starts = [start for at, start in last_at.items() if at >= self._heard - lines]
        # With no title still open, only a late boundary can need a line.
        del self._recent[: -(lines if self._starts else lines - TITLE_LINES)]
