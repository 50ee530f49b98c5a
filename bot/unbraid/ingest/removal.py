"""Taking lines out of a channel, with all that was derived from them.

Their bytes stay in the file until `unbraid.archive.upkeep.scrub`.
"""

from bisect import bisect_right
from collections.abc import Sequence

from sqlalchemy import Connection

from unbraid.archive import Entry
from unbraid.archive.ledger import Ledger
from unbraid.archive.record import ChannelRecord
from unbraid.archive.schema import LATEST, position_of
from unbraid.archive.writer import ChannelWriter
from unbraid.boundaries.topics import TITLE_LINES, title_of
from unbraid.config import Algorithms
from unbraid.ingest.threads import RETITLE, by_thread, redigest, regrown
from unbraid.model import Topic

_EXPIRED_AT_ONCE = 5000


def remove(
    connection: Connection,
    channel: int,
    entries: Sequence[Entry],
    algorithms: Algorithms,
    mark_all: bool = True,
) -> None:
    """`entries` come in order. Unless `mark_all`, only surviving threads' lines get tombstones."""
    if not entries:
        return
    writer, record = ChannelWriter(connection, channel), ChannelRecord(connection, channel)
    gone = {entry.line.id for entry in entries}
    threads = by_thread(record.in_threads(by_thread(entries)))
    heirs: dict[int, int | None] = dict.fromkeys(gone)
    survivors: list[Entry] = []
    for members in threads.values():
        left = regrown([entry for entry in members if entry.line.id not in gone], {})
        survivors += left
        if left:
            heirs |= {e.line.id: left[0].line.id for e in members if e.line.id in gone}
    ledger = Ledger(connection, channel)
    # A title that someone gave may quote what is being removed.
    ledger.drop_corrections(RETITLE, [e.line.id for members in threads.values() for e in members])
    ledger.bequeath_corrections(heirs)
    writer.remove(entries, {line: heir for line, heir in heirs.items() if heir or mark_all})
    writer.set_tags(survivors)
    redigest(connection, channel, {*threads, *by_thread(survivors)}, algorithms)
    _retitle_topics(writer, record, entries)
    writer.revise()


def expire(connection: Connection, channel: int, before: float, algorithms: Algorithms) -> int:
    """Remove some of the lines older than `before`. Returns how many: 0 when none is left."""
    entries = ChannelRecord(connection, channel).after(
        -LATEST, _EXPIRED_AT_ONCE, position_of(before)
    )
    remove(connection, channel, entries, algorithms, mark_all=False)
    return len(entries)


def _retitle_topics(writer: ChannelWriter, record: ChannelRecord, gone: Sequence[Entry]) -> None:
    starts = [*record.topic_starts(gone[0].position, gone[-1].position).values(), LATEST]
    for index in sorted({bisect_right(starts, entry.position) - 1 for entry in gone} - {-1}):
        start, end = starts[index], starts[index + 1]
        writer.drop_topics(start, start)
        left = [e.line for e in record.after(start - 1, TITLE_LINES, end) if not e.command]
        if left:
            writer.save_topics([Topic(left[0].id, left[0].at, title_of(left))])
