"""Bringing stored threads back in line after their lines have changed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace
from sqlalchemy import Connection

from unbraid.archive import Entry
from unbraid.archive.store.channel import ChannelWriter
from unbraid.archive.store.corrections import Ledger
from unbraid.archive.store.lines import ChannelRecord
from unbraid.config import Algorithms
from unbraid.digest import digest_of
from unbraid.ingest.channel_pipeline import split
from unbraid.model import Status, Tag

RETITLE, SETTLE = "retitle", "settle"


def by_thread(entries: Sequence[Entry]) -> dict[int, list[Entry]]:
    members = defaultdict(list)
    for entry in entries:
        if entry.tag:
            members[entry.tag.thread].append(entry)
    return members


def regrown(entries: Sequence[Entry], parents: Mapping[int, int | None]) -> list[Entry]:
    """Whole threads' lines, in order, tagged anew once those in `parents` have these parents.

    A line whose parent is gone follows the line before it in its old thread.
    """
    thread_of: dict[int, int] = {}
    latest_in: dict[int, int] = {}
    result = []
    for entry in entries:
        assert entry.tag is not None
        line, old = entry.line.id, entry.tag
        parent = parents.get(line, old.parent)
        if parent is not None and parent not in thread_of:
            parent = latest_in.get(old.thread)
        thread_of[line] = line if parent is None else thread_of[parent]
        latest_in[old.thread] = line
        sure = 1.0 if line in parents and parent != old.parent else old.confidence
        result.append(replace(entry, tag=Tag(line, parent, thread_of[line], sure)))
    return result


def redigest(
    connection: Connection, channel: int, threads: Collection[int], algorithms: Algorithms
) -> None:
    """Derive these threads again from their lines, then apply what people decided about them."""
    writer = ChannelWriter(connection, channel)
    entries = ChannelRecord(connection, channel).in_threads(threads)
    options = algorithms.options.get("digest", {})
    writer.drop_threads(threads)
    digests = [digest_of(*split(members), **options) for members in by_thread(entries).values()]
    writer.save_digests(digests, entries)
    thread_of = {entry.line.id: entry.tag.thread for entry in entries if entry.tag}
    for correction in Ledger(connection, channel).corrections_in(threads):
        writer.decide(
            thread_of[correction.line],
            status=Status(correction.value) if correction.action == SETTLE else None,
            title=correction.value if correction.action == RETITLE else None,
        )
