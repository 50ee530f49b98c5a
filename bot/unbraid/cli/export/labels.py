"""Corrected threads as the `.log` and `.links` files that training reads."""

from collections.abc import Iterable, Iterator, Sequence

from unbraid.archive import ChannelName, ChannelReader, Entry, Store, Thread
from unbraid.archive.as_json import iso
from unbraid.cli.terminal import said
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.corrections import REGROUPINGS
from unbraid.text.spans import Span

_CONTEXT = 400


def files(store: Store, readers: Iterable[ChannelReader], span: Span) -> Iterator[tuple[str, str]]:
    """Names and contents: a pair for each stretch of a channel that holds corrected threads."""
    found = False
    for reader in readers:
        for threads in _overlapping(_corrected(store, reader, span)):
            found = True
            start, end = threads[0].at, max(thread.last_at for thread in threads)
            entries = reader.latest(Span(end=start), limit=_CONTEXT)[::-1]
            entries = [e for e in entries + reader.entries(Span(start, end + 1e-3)) if e.tag]
            yield f"{threads[0].name}.log", "".join(map(_row, entries))
            yield f"{threads[0].name}.links", _links(entries, {thread.id for thread in threads})
    if not found:
        raise UnbraidError("no thread has been merged, split or moved, so there are no labels")


def _corrected(store: Store, reader: ChannelReader, span: Span) -> list[Thread]:
    channel = store.channel(ChannelName(reader.network, reader.channel))
    threads: dict[int, Thread] = {}
    for correction in channel.corrections.all():
        if correction.action in REGROUPINGS and correction.undone_by is None:
            lines = [correction.line, *(was.line for was in correction.before if not was.parent)]
            threads |= {thread.id: thread for thread in map(reader.thread, lines) if thread}
    start, end = span.start or 0, span.end or float("inf")
    return sorted((t for t in threads.values() if start <= t.at < end), key=lambda t: t.at)


def _overlapping(threads: Sequence[Thread]) -> Iterator[list[Thread]]:
    group: list[Thread] = []
    for thread in threads:
        if group and thread.at > max(other.last_at for other in group):
            yield group
            group = []
        group.append(thread)
    if group:
        yield group


def _row(entry: Entry) -> str:
    return f"{iso(entry.line.at)[:19]}  {said(entry.line)}\n"


def _links(entries: Sequence[Entry], threads: set[int]) -> str:
    row_of = {entry.line.id: row for row, entry in enumerate(entries)}
    tags = (e.tag for e in entries if e.pinned and e.tag and e.tag.thread in threads)
    return "".join(f"{row_of[tag.parent or tag.line]} {row_of[tag.line]} -\n" for tag in tags)
