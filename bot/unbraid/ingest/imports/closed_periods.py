"""Telling which of a log's lines were said while the channel was invite-only or had a key."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.encoding import LATEST, position_of
from unbraid.config import Algorithms
from unbraid.ingest.edits.rethread import by_thread, rethread
from unbraid.ingest.edits.topics import retitle_topics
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

    def marked(self, channel: ChannelStore, line: Line, position: int) -> bool:
        """Whether the source's next new line is closed."""
        if self.stated is not None:
            return self.stated
        if self._adrift:
            self._modes, self._adrift = _modes_at(channel, position), False
        self._position = position
        if line.kind is Kind.MODE:
            self._modes = _changed(self._modes, line.text)
        return bool(self._modes) or line.closed

    def close_what_follows(self, channel: ChannelStore, algorithms: Algorithms) -> bool:
        """If the source ended closed, so are later logs that were imported first, until they open.

        It does a page of them, and returns whether there may be more.
        """
        if self._adrift or not self._modes - {_UNKNOWN}:
            return False
        # Where the bot was there itself, it asked the server.
        visits = [position_of(stay.start) for stay in channel.presence.stays() if stay.nick]
        until = min((start for start in visits if start > self._position), default=LATEST)
        wrong = []
        page = channel.lines.after(self._position, _PAGE, until)
        for entry in page:
            if entry.line.kind is Kind.MODE:
                self._modes = _changed(self._modes, entry.line.text)
            if not self._modes:
                break
            self._position = entry.position
            wrong += [] if entry.line.closed else [entry]
        reclassify(channel, wrong, True, algorithms)
        return len(page) == _PAGE


def reclassify(
    channel: ChannelStore,
    entries: Sequence[Entry],
    closed: bool,
    algorithms: Algorithms,
) -> None:
    """Mark stored lines, given in order, and cut the threads and topics that span the edge."""
    if not entries:
        return
    channel.lines.rewrite(entries, [replace(entry.line, closed=closed) for entry in entries])
    first, last = entries[0].position, entries[-1].position
    # Opening lines can cut a closed period in two, and so a thread that holds none of them.
    spanning = channel.threads.closed_across(first, last)
    rethread(channel, algorithms, {}, threads={*by_thread(entries), *spanning})
    around = [
        *channel.lines.before(first, 1),
        *channel.lines.after(first - 1, None, last + 1),
        *channel.lines.after(last, 1),
    ]
    edges = [next(run).line for _, run in groupby(around, lambda entry: entry.line.closed)][1:]
    channel.topics.save(Topic(line.id, line.at, "") for line in edges)
    retitle_topics(channel, around)


def _modes_at(channel: ChannelStore, position: int) -> set[str]:
    """It was closed if the line before was, or if the next is with no mode change to explain it."""
    if any(entry.line.closed for entry in channel.lines.before(position, 1)):
        changes = takewhile(
            lambda entry: entry.line.closed, channel.lines.mode_changes(position, _PAGE)
        )
        modes: set[str] = set()
        for entry in reversed(list(changes)):
            modes = _changed(modes, entry.line.text)
        return modes or {_UNKNOWN}
    following = (entry.line for entry in channel.lines.after(position, 1))
    return {_UNKNOWN for line in following if line.closed and line.kind is not Kind.MODE}


def _changed(modes: set[str], text: str) -> set[str]:
    for sign, letters in re.findall(r"([+-])([A-Za-z]+)", text.split(" ")[0]):
        if named := {"i", "k"}.intersection(letters):
            modes = modes | named if sign == "+" else modes - named - {_UNKNOWN}
    return modes
