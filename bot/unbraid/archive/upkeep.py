"""Keeping the file sound, and free of what was erased."""

from collections.abc import Iterator

from sqlalchemy import Connection, exists, func, select, update

from unbraid.archive.connections import LOCK_SECONDS, ArchiveError
from unbraid.archive.database import Archive
from unbraid.archive.fulltext import ALL_LINES, SOLVED_LINES
from unbraid.archive.schema import channels, days, lines, threads, topics
from unbraid.archive.store.lines import UNTAGGED
from unbraid.model import SPOKEN


def needs_scrub(archive: Archive) -> bool:
    with archive.connections.reading() as connection:
        return bool(connection.scalar(select(exists().where(channels.c.unscrubbed))))


def scrub(archive: Archive, patience: float = LOCK_SECONDS) -> None:
    """Clear removed text out of the indexes, the file's free space and the write-ahead log.

    `secure_delete` would not do: rebalancing a page leaves stale copies of its rows behind.
    """
    with archive.connections.writing(patience) as connection:
        due = connection.execute(
            select(channels.c.id, channels.c.revision).where(channels.c.unscrubbed)
        ).all()
        ALL_LINES.rewrite(connection)
        SOLVED_LINES.rewrite(connection)
    archive.compact(patience)
    with archive.connections.writing(patience) as connection:
        # A channel revised meanwhile may have lost more lines, and stays due.
        for channel, revision in due:
            unchanged = (channels.c.id == channel, channels.c.revision == revision)
            connection.execute(update(channels).where(*unchanged).values(unscrubbed=False))


def check(archive: Archive) -> list[str]:
    """What is wrong with the archive; nothing if it is sound."""
    try:
        with archive.connections.reading() as connection:
            report = connection.exec_driver_sql("PRAGMA integrity_check").scalars().all()
            problems = [*report] if report != ["ok"] else list(_inconsistencies(connection))
        with archive.connections.writing(LOCK_SECONDS) as connection:
            ALL_LINES.verify(connection)
            SOLVED_LINES.verify(connection)
    except ArchiveError as error:
        return [str(error)]
    if needs_scrub(archive):
        problems.append("erased text may still be in the file: run `unbraid scrub`")
    return problems


def _inconsistencies(connection: Connection) -> Iterator[str]:
    size = select(func.count()).where(lines.c.thread == threads.c.id).scalar_subquery()
    strays = {
        "lines have no thread yet": select(lines).where(UNTAGGED),
        "lines are in a thread that is missing": select(lines).where(
            lines.c.thread.is_not(None), lines.c.thread.not_in(select(threads.c.id))
        ),
        "threads have a digest that is out of date": select(threads).where(threads.c.size != size),
        "topics start at a line that is missing": select(topics).where(
            topics.c.id.not_in(select(lines.c.id))
        ),
    }
    for what, chosen in strays.items():
        if count := connection.scalar(select(func.count()).select_from(chosen.subquery())):
            yield f"{count} {what}: run `unbraid retag`"
    spoken = connection.scalar(select(func.count()).where(lines.c.kind.in_(SPOKEN)))
    counted = connection.scalar(select(func.coalesce(func.sum(days.c.lines), 0)))
    if spoken != counted:
        yield f"the daily totals count {counted} spoken lines, but there are {spoken}"
