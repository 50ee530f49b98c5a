"""People's corrections to a channel's threads: recorded, undoable, and safe from retagging."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec.structs import replace
from sqlalchemy import Connection

from unbraid.archive import Archive, ChannelName, Entry, catalog
from unbraid.archive.store.channel import ChannelWriter
from unbraid.archive.store.corrections import Ledger
from unbraid.archive.store.lines import ChannelRecord
from unbraid.archive.values import Correction
from unbraid.config import Algorithms
from unbraid.errors import UnbraidError
from unbraid.ingest.consent import plain
from unbraid.ingest.edits.rethread import RETITLE, SETTLE, redigest, regrown
from unbraid.ingest.filters import censored
from unbraid.model import Line, Status, Tag, thread_name

LONGEST_TITLE = 120
REGROUPINGS = ("merge", "split", "move")
_PATIENCE = 10.0
_CLOSED_APART = "lines from an invite-only or keyed period stay apart from all others"


class Editor:
    """Each method is one transaction, and returns the thread that results.

    A line id stands for the thread that holds it. Whoever calls has checked the author's rights.
    """

    def __init__(
        self, archive: Archive, name: ChannelName, algorithms: Algorithms, author: str
    ) -> None:
        self._archive, self._name = archive, name
        self._algorithms, self._author = algorithms, author

    def merge(self, one: int, other: int) -> int:
        with self._editing() as edit:
            earlier, later = sorted(map(edit.thread, (one, other)), key=lambda t: t[0].position)
            if earlier == later:
                raise UnbraidError("those are one thread already")
            edit.require_same_audience(earlier[0], later[0])
            parents = {later[0].line.id: _line_before(later[0], earlier)}
            value = thread_name(later[0].line.id)
            return edit.apply("merge", earlier[0].line.id, value, earlier + later, parents)

    def split(self, line: int) -> int:
        """Make the line, with the replies that descend from it, a thread of its own."""
        with self._editing() as edit:
            thread = edit.thread(line)
            if thread[0].line.id == line:
                raise UnbraidError(f"line {line} starts its thread already")
            return edit.apply("split", line, thread_name(thread[0].line.id), thread, {line: None})

    def move(self, line: int, to: int) -> int:
        """Move this one line. Its replies stay where they are."""
        with self._editing() as edit:
            source, target = edit.thread(line), edit.thread(to)
            if source == target:
                raise UnbraidError(f"line {line} is in that thread already")
            edit.require_same_audience(source[0], target[0])
            moving = next(entry for entry in source if entry.line.id == line)
            staying = regrown([entry for entry in source if entry is not moving], {})
            parents = {entry.line.id: _tag(entry).parent for entry in staying}
            parents[line] = _line_before(moving, target)
            if parents[line] is None:
                parents[target[0].line.id] = line
            value = thread_name(source[0].line.id)
            return edit.apply("move", line, value, source + target, parents)

    def retitle(self, line: int, title: str) -> int:
        title = censored(Line(0, 0, self._author, plain(title))).text
        if not 0 < len(title) <= LONGEST_TITLE:
            raise UnbraidError(f"a title has 1 to {LONGEST_TITLE} characters")
        return self._decide(RETITLE, line, title)

    def settle(self, line: int, status: Status) -> int:
        return self._decide(SETTLE, line, status.value)

    def undo(self, visible: Callable[[int], bool] = lambda _: True) -> Correction:
        """Take back the latest standing correction, of those whose line is `visible`."""
        with self._editing() as edit:
            standing = (c for c in reversed(edit.ledger.corrections()) if c.undone_by is None)
            correction = next((c for c in standing if visible(c.line)), None)
            if correction is None:
                raise UnbraidError("there is no correction to undo")
            edit.ledger.mark_undone(correction.id, self._author)
            affected = edit.record.by_id([line for line, _, _ in correction.before])
            entries = edit.record.in_threads({_tag(entry).thread for entry in affected})
            parents = {line: parent for line, parent, _ in correction.before}
            edit.regroup(entries, parents, {line: pinned for line, _, pinned in correction.before})
            return correction

    def _decide(self, action: str, line: int, value: str) -> int:
        with self._editing() as edit:
            thread = edit.thread(line)
            return edit.apply(action, thread[0].line.id, value, thread, {})

    @contextmanager
    def _editing(self) -> Iterator["_Edit"]:
        with self._archive.writing(_PATIENCE) as connection:
            channel = catalog.find_channel(connection, self._name)
            yield _Edit(connection, channel, self._algorithms, self._author)


class _Edit:
    def __init__(
        self, connection: Connection, channel: int, algorithms: Algorithms, author: str
    ) -> None:
        self.record = ChannelRecord(connection, channel)
        self.ledger = Ledger(connection, channel)
        self._writer = ChannelWriter(connection, channel)
        self._algorithms, self._author = algorithms, author

    def thread(self, line: int) -> list[Entry]:
        for entry in self.record.by_id([line]):
            if entry.tag:
                return self.record.in_threads([entry.tag.thread])
        raise UnbraidError(f"line {line} is in none of this channel's threads")

    def require_same_audience(self, one: Entry, other: Entry) -> None:
        if one.line.closed or other.line.closed:
            first, last = sorted((one.position, other.position))
            if self.record.has_open_line(first, last):
                raise UnbraidError(_CLOSED_APART)

    def apply(
        self,
        action: str,
        line: int,
        value: str,
        entries: Sequence[Entry],
        parents: Mapping[int, int | None],
    ) -> int:
        """Record a correction, and pin every line of the threads that it touches."""
        entries = sorted(entries, key=lambda entry: entry.position)
        before = [(entry.line.id, _tag(entry).parent, entry.pinned) for entry in entries]
        self.ledger.add_correction(
            Correction(0, time.time(), self._author, action, line, value, before)
        )
        changed = self.regroup(entries, parents, {entry.line.id: True for entry in entries})
        return next(_tag(entry).thread for entry in changed if entry.line.id == line)

    def regroup(
        self, entries: Sequence[Entry], parents: Mapping[int, int | None], pins: Mapping[int, bool]
    ) -> list[Entry]:
        changed = [
            replace(entry, pinned=pins.get(entry.line.id, entry.pinned))
            for entry in regrown(entries, parents)
        ]
        self._writer.set_tags(changed)
        threads = {_tag(entry).thread for entry in (*entries, *changed)}
        redigest(self._writer.connection, self._writer.channel, threads, self._algorithms)
        self._writer.revise()
        return changed


def _tag(entry: Entry) -> Tag:
    assert entry.tag is not None
    return entry.tag


def _line_before(entry: Entry, thread: Sequence[Entry]) -> int | None:
    return next((e.line.id for e in reversed(thread) if e.position < entry.position), None)
