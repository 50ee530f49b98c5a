"""Refining an archive's threads, a stretch at a time.

A stretch is read from a snapshot, worked out with no transaction open, and then committed, unless
it has changed meanwhile. Stretches are numbered from a channel's first line, as a log file's are.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from unbraid.archive import Archive, ChannelName, ChannelStore, Entry
from unbraid.archive.encoding import LATEST
from unbraid.archive.values import Period
from unbraid.config import Algorithms, Settings
from unbraid.encoder import Encoder
from unbraid.ingest.edits.rethread import (
    Link,
    Members,
    as_array,
    by_thread,
    digest_members,
    preview,
    rethread,
    tag_of,
)
from unbraid.model import SPOKEN, Digest, Source, Tag
from unbraid.refining import CONTEXT, HINDSIGHT, STRETCH, Refiner
from unbraid.refining.stretch import NumberedStretch


def awaiting(archive: Archive, settings: Settings) -> dict[ChannelName, list[range]]:
    """For each channel that is refined and has lines that await it, those lines' numbers."""
    with archive.reading() as store:
        names = store.catalog.channels()
        refined = (name for name in names if settings.channel(name.network, name.channel).refines)
        return {name: due for name in refined if (due := store.channel(name).refining.waiting())}


def count_lines(waiting: Mapping[ChannelName, Sequence[range]]) -> int:
    return sum(len(numbers) for ranges in waiting.values() for numbers in ranges)


def stretches_of(numbers: Iterable[range]) -> list[int]:
    """The stretches that hold these lines, newest first."""
    found = {n for each in numbers for n in range(each[0] // STRETCH, each[-1] // STRETCH + 1)}
    return sorted(found, reverse=True)


@dataclass(frozen=True)
class _StretchAsRead:
    """A stretch with its context and hindsight, as a snapshot had them."""

    start: int
    until: int
    """The stretch itself runs from the position `start` up to `until`."""
    first: int
    end: int
    """The same for the whole window."""
    entries: list[Entry]
    settled: dict[int, Tag]
    period: Period

    def holds(self, entry: Entry) -> bool:
        return self.start <= entry.position < self.until


@dataclass(frozen=True)
class Refinement:
    """All that was worked out for one stretch, ready for a short commit."""

    window: _StretchAsRead
    links: dict[int, Link]
    new_vectors: dict[int, bytes]
    digests: dict[Members, Digest]


class ChannelRefiner:
    """Refines one channel's stretches.

    `pause` is called between short steps of the work. It may wait, or raise to stop the work.
    """

    def __init__(
        self,
        archive: Archive,
        name: ChannelName,
        algorithms: Algorithms,
        encoder: Encoder,
        pause: Callable[[], None] = lambda: None,
    ) -> None:
        self._archive, self._name, self._algorithms = archive, name, algorithms
        self._encoder, self._pause = encoder, pause
        self._refiner = Refiner(**algorithms.options.get("refiner", {}))
        self._encoded: dict[str, bytes] = {}

    def encode_ahead(self, first: int, last: int) -> None:
        """Saves time, as the encoder is quicker on the lines of several stretches together."""
        numbers = range(NumberedStretch(first).window.start, NumberedStretch(last).window.stop)
        with self._archive.reading() as store:
            refining = store.channel(self._name).refining
            positions = [*refining.positions(numbers).values()]
            texts = refining.texts_to_encode(positions[0], positions[-1]) if positions else []
        self._encode(texts)

    def work_out(self, stretch: int) -> Refinement | None:
        """Writes nothing. None if the channel no longer has so many lines."""
        with self._archive.reading() as store:
            channel = store.channel(self._name)
            if (window := _read_stretch(channel, NumberedStretch(stretch))) is None:
                return None
            stored = channel.refining.vectors(entry.line.id for entry in window.entries)
        unread = [e.line for e in window.entries if e.tag and e.line.id not in stored]
        self._encode(line.text for line in unread)
        new = {line.id: self._encoded[line.text] for line in unread}
        links = self._links(window, stored | new)
        with self._archive.reading() as store:
            channel = store.channel(self._name)
            threads = preview(channel, links, channel.lines.threads_of(links))
            digests = {members: digest for members, digest in threads.items() if digest}
            due = [members for members, digest in threads.items() if not digest]
            vectors = channel.refining.vectors(e.line.id for each in due for e in each) | new
        for members, digest in digest_members(due, vectors, self._algorithms):
            digests[members] = digest
            self._pause()
        return Refinement(window, links, new, digests)

    def commit(self, refinement: Refinement, patience: float) -> bool:
        """False, with nothing changed, if the stretch is no longer as it was read."""
        window, links = refinement.window, refinement.links
        with self._archive.writing(patience) as store:
            channel = store.channel(self._name)
            if not _is_unchanged(channel, window):
                return False
            channel.refining.add_vectors(refinement.new_vectors)
            threads = channel.lines.threads_of(links)
            rethread(channel, self._algorithms, links, threads=threads, digests=refinement.digests)
            channel.refining.finish(window.start, window.until)
            _request_neighbours(channel, refinement)
        return True

    def _encode(self, texts: Iterable[str]) -> None:
        new = [*set(texts) - self._encoded.keys()]
        rows = self._encoder.encode(new, self._pause)
        self._encoded.update(zip(new, map(bytes, rows), strict=True))

    def _links(self, window: _StretchAsRead, vectors: Mapping[int, bytes]) -> dict[int, Link]:
        """Lines for different readers are read apart, so that hidden words sway no thread."""
        links: dict[int, Link] = {}
        for _, group in groupby(window.entries, window.period.audience):
            # Commands have no thread, and a line that lacks one is the retagger's to do first.
            run = [entry for entry in group if entry.tag or entry.line.kind not in SPOKEN]
            wanted = {e.line.id for e in run if e.tag and window.holds(e)}
            if wanted:
                self._pause()
                rows = as_array([vectors[entry.line.id] for entry in run if entry.tag])
                tags = self._refiner.links([entry.line for entry in run], rows, window.settled)
                links |= {tag.line: Link.of(tag) for tag in tags if tag.line in wanted}
        return links


def _read_stretch(channel: ChannelStore, stretch: NumberedStretch) -> _StretchAsRead | None:
    positions = channel.refining.positions(stretch.window)
    if (start := positions.get(stretch.own.start)) is None:
        return None
    first = positions[stretch.window.start]
    last = positions.get(stretch.window[-1]) or channel.state().last_position
    until = positions.get(stretch.own.stop) or last + 1
    entries = channel.lines.after(first - 1, None, last + 1)
    settled, period = _settled(channel, entries), channel.modes.period()
    return _StretchAsRead(
        start if stretch.number else -LATEST, until, first, last + 1, entries, settled, period
    )


def _settled(channel: ChannelStore, entries: Sequence[Entry]) -> dict[int, Tag]:
    """The tags that must stay: people's, replies', and those that hold a decision in place.

    A title or a status is given at one line. The links from there back to the start of its thread
    stay, so that the decision does not pass to some other conversation.
    """
    kept = {e.line.id for e in entries if e.tag and e.tag.source > Source.REFINED}
    decided = channel.lines.by_id(
        c.line for c in channel.corrections.standing_in(by_thread(entries))
    )
    for entry in decided:
        ancestor: int | None = entry.line.id
        for earlier in reversed(channel.lines.in_threads(by_thread([entry]), entry.position + 1)):
            if earlier.line.id == ancestor:
                kept.add(earlier.line.id)
                ancestor = tag_of(earlier).parent
    return {entry.line.id: tag_of(entry) for entry in entries if entry.line.id in kept}


def _is_unchanged(channel: ChannelStore, window: _StretchAsRead) -> bool:
    """Other stretches' commits and later lines do not count: the refiner did not read those."""

    def as_read(entries: Sequence[Entry], settled: Mapping[int, Tag], period: Period) -> object:
        lines = [(entry.line, entry.tag is None, period.holds(entry)) for entry in entries]
        return lines, {line: Link.of(tag) for line, tag in settled.items()}

    now = channel.lines.after(window.first - 1, None, window.end)
    then = as_read(window.entries, window.settled, window.period)
    return as_read(now, _settled(channel, now), channel.modes.period()) == then


def _request_neighbours(channel: ChannelStore, refinement: Refinement) -> None:
    """A line that was never read before is new hindsight, or new context, for the next stretch."""
    window = refinement.window
    spoken = [entry for entry in window.entries if entry.line.kind in SPOKEN]
    own = [entry.line.id for entry in spoken if window.holds(entry)]
    before = [entry.position for entry in spoken if entry.position < window.start]
    after = [entry.position for entry in spoken if entry.position >= window.until]
    for neighbour, in_view in ((before[-1:], own[:HINDSIGHT]), (after[:1], own[-CONTEXT:])):
        if neighbour and not refinement.new_vectors.keys().isdisjoint(in_view):
            channel.refining.request(neighbour[0], neighbour[0] + 1)


class Stopped(Exception):  # noqa: N818
    """Raised by a `pause`, to give up the stretch in hand."""
