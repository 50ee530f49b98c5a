"""Taking lines out of a channel, with all that was derived from them.

Their bytes stay in the file until `unbraid.archive.upkeep.scrub`.
"""

import time
from bisect import bisect_right
from collections.abc import Sequence

from sqlalchemy import Connection

from unbraid.archive import Archive, ChannelName, Entry, catalog
from unbraid.archive.encoding import LATEST, position_of
from unbraid.archive.store.channel import ChannelWriter
from unbraid.archive.store.corrections import Ledger
from unbraid.archive.store.lines import ChannelRecord
from unbraid.boundaries.topics import TITLE_LINES, title_of
from unbraid.config import Algorithms, Settings
from unbraid.ingest.edits.rethread import RETITLE, by_thread, redigest, regrown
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
    # A title that someone gave to a thread with these lines in it may quote them.
    touched = {entry.line.id for members in threads.values() for entry in members}
    titles = [
        correction
        for correction in ledger.corrections()
        if correction.action == RETITLE
        and (correction.line in touched or any(line in gone for line, _, _ in correction.before))
    ]
    ledger.drop_corrections([correction.id for correction in titles])
    retitled = by_thread(record.by_id([correction.line for correction in titles]))
    ledger.bequeath_corrections(heirs)
    writer.remove(entries, {line: heir for line, heir in heirs.items() if heir or mark_all})
    writer.set_tags(survivors)
    redigest(connection, channel, {*threads, *retitled, *by_thread(survivors)}, algorithms)
    retitle_topics(writer, record, entries)
    writer.revise()


def expire(archive: Archive, name: ChannelName, settings: Settings, patience: float) -> bool:
    """Remove some of the lines that are past retention. False once none is left."""
    rules = settings.channel(name.network, name.channel)
    if not rules.retention_days:
        return False
    before = position_of(time.time() - rules.retention_days * 86_400)
    with archive.writing(patience) as connection:
        channel = catalog.find_channel(connection, name)
        entries = ChannelRecord(connection, channel).after(-LATEST, _EXPIRED_AT_ONCE, before)
        remove(connection, channel, entries, rules, mark_all=False)
    return bool(entries)


def retitle_topics(writer: ChannelWriter, record: ChannelRecord, changed: Sequence[Entry]) -> None:
    """Title again, from what it now holds, each topic that these lines are or were in."""
    nicks = {entry.line.nick for entry in changed}  # or others' mentions of them become a title
    starts = [*record.topic_starts(changed[0].position, changed[-1].position).values(), LATEST]
    for index in sorted({bisect_right(starts, entry.position) - 1 for entry in changed} - {-1}):
        start, end = starts[index], starts[index + 1]
        writer.drop_topics(start, start)
        left = [e.line for e in record.after(start - 1, TITLE_LINES, end) if not e.command]
        if left:
            writer.save_topics([Topic(left[0].id, left[0].at, title_of(left, nicks))])
