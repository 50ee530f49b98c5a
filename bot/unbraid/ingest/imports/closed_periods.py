"""Telling which of a log's lines were said while the channel was invite-only or had a key."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from msgspec.structs import replace
from sqlalchemy import Connection

from unbraid.archive import Entry
from unbraid.archive.encoding import LATEST, position_of
from unbraid.archive.store.channel import ChannelWriter
from unbraid.archive.store.corrections import Ledger
from unbraid.archive.store.lines import ChannelRecord
from unbraid.config import Algorithms
from unbraid.ingest.edits.erase import retitle_topics
from unbraid.ingest.edits.rethread import by_thread, redigest, regrown
from unbraid.model import Kind, Line, Topic

_UNKNOWN = "?"
_PAGE = 2000


class ClosureTracker:
    """Follows one source's mode changes, from the state that the archive has at its start.

    With `stated`, all of the source's lines are closed, or all open, whatever else speaks against.
    """

    def __init__(self, stated: bool | None = None) -> None:
        self.stated = stated
        self._modes: set[str] = set()
        self._adrift = True
        self._position = -LATEST

    def passed_stored_line(self) -> None:
        """From here, the archive knows better than the lines that the source has added."""
        self._adrift = True

    def marked(self, record: ChannelRecord, line: Line, position: int) -> bool:
        """Whether the source's next new line is closed."""
        if self.stated is not None:
            return self.stated
        if self._adrift:
            self._modes, self._adrift = _modes_at(record, position), False
        self._position = position
        if line.kind is Kind.MODE:
            self._modes = _changed(self._modes, line.text)
        return bool(self._modes) or line.closed

    def close_what_follows(
        self, connection: Connection, channel: int, algorithms: Algorithms
    ) -> bool:
        """If the source ended closed, so are later logs that were imported first, until they open.

        It does a page of them, and returns whether there may be more.
        """
        if self._adrift or not self._modes - {_UNKNOWN}:
            return False
        # Where the bot was there itself, it asked the server.
        visits = [position_of(stay.start) for stay in Ledger(connection, channel).stays()]
        until = min((start for start in visits if start > self._position), default=LATEST)
        wrong = []
        page = ChannelRecord(connection, channel).after(self._position, _PAGE, until)
        for entry in page:
            if entry.line.kind is Kind.MODE:
                self._modes = _changed(self._modes, entry.line.text)
            if not self._modes:
                break
            self._position = entry.position
            wrong += [] if entry.line.closed else [entry]
        reclassify(connection, channel, wrong, True, algorithms)
        return len(page) == _PAGE


def reclassify(
    connection: Connection,
    channel: int,
    entries: Sequence[Entry],
    closed: bool,
    algorithms: Algorithms,
) -> None:
    """Mark stored lines, given in order, and cut the threads and topics that span the edge."""
    if not entries:
        return
    writer, record = ChannelWriter(connection, channel), ChannelRecord(connection, channel)
    threads = list(by_thread(entries))
    writer.drop_threads(threads)
    writer.rewrite(entries, [replace(entry.line, closed=closed) for entry in entries])
    pieces = [
        entry
        for members in by_thread(record.in_threads(threads)).values()
        for _, run in groupby(members, lambda entry: entry.line.closed)
        for entry in regrown(list(run), {})
    ]
    writer.set_tags(pieces)
    redigest(connection, channel, by_thread(pieces), algorithms)
    first, last = entries[0].position, entries[-1].position
    around = [
        *record.before(first, 1),
        *record.after(first - 1, None, last + 1),
        *record.after(last, 1),
    ]
    edges = [next(run).line for _, run in groupby(around, lambda entry: entry.line.closed)][1:]
    writer.save_topics(Topic(line.id, line.at, "") for line in edges)
    retitle_topics(writer, record, around)
    writer.revise()


def _modes_at(record: ChannelRecord, position: int) -> set[str]:
    """It was closed if the line before was, or if the next is with no mode change to explain it."""
    if any(entry.line.closed for entry in record.before(position, 1)):
        changes = takewhile(lambda entry: entry.line.closed, record.mode_changes(position, _PAGE))
        modes: set[str] = set()
        for entry in reversed(list(changes)):
            modes = _changed(modes, entry.line.text)
        return modes or {_UNKNOWN}
    following = (entry.line for entry in record.after(position, 1))
    return {_UNKNOWN for line in following if line.closed and line.kind is not Kind.MODE}


def _changed(modes: set[str], text: str) -> set[str]:
    for sign, letters in re.findall(r"([+-])([A-Za-z]+)", text.split(" ")[0]):
        if named := {"i", "k"}.intersection(letters):
            modes = modes | named if sign == "+" else modes - named - {_UNKNOWN}
    return modes
