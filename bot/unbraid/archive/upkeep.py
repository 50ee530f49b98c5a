"""Keeping the file sound, and free of what was erased."""

import os
from collections.abc import Iterator

from sqlalchemy import Boolean, Connection, LargeBinary, cast, exists, func, select, update

from unbraid.archive import fulltext
from unbraid.archive.connections import LOCK_SECONDS, ArchiveError, damage_in, driver_of
from unbraid.archive.database import Archive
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
        fulltext.rewrite(connection)
    archive.compact(patience)
    with archive.connections.writing(patience) as connection:
        # A channel revised meanwhile may have lost more lines, and stays due.
        for channel, revision in due:
            unchanged = (channels.c.id == channel, channels.c.revision == revision)
            connection.execute(update(channels).where(*unchanged).values(unscrubbed=False))


def damage(archive: Archive) -> list[str]:
    """What is wrong with the file itself."""
    try:
        with archive.connections.reading() as connection:
            return damage_in(driver_of(connection))
    except ArchiveError as error:
        return [str(error)]


def check(archive: Archive) -> list[str]:
    """What is wrong with the archive; nothing if it is sound."""
    if problems := damage(archive):
        return problems
    try:
        with archive.connections.reading() as connection:
            problems = [*_invalid_text(connection), *_inconsistencies(connection)]
        # The search index can be verified only by a statement that counts as a write.
        if all(os.access(each, os.W_OK) for each in (archive.path, archive.path.parent)):
            with archive.connections.writing(LOCK_SECONDS) as connection:
                fulltext.verify(connection)
    except ArchiveError as error:
        return [str(error)]
    if needs_scrub(archive):
        problems.append("erased text may still be in the file: run `unbraid scrub`")
    return problems


def _invalid_text(connection: Connection) -> Iterator[str]:
    driver_of(connection).create_function("is_utf8", 1, _is_utf8, deterministic=True)
    said = cast(lines.c.nick + " " + lines.c.text, LargeBinary)
    is_invalid = ~func.is_utf8(said, type_=Boolean) | (func.typeof(lines.c.text) != "text")
    if ids := connection.scalars(select(lines.c.id).where(is_invalid)).all():
        yield (
            f"{len(ids)} lines hold bytes that are not valid UTF-8, which show as \ufffd: "
            f"to erase them, run `unbraid redact {' '.join(map(str, ids[:20]))}`"
        )


def _is_utf8(data: bytes) -> bool:
    return data.isascii() or data.decode("utf-8", "replace").encode() == data


def _inconsistencies(connection: Connection) -> Iterator[str]:
    size = select(func.count()).where(lines.c.thread == threads.c.id).scalar_subquery()
    strays = {
        "lines have no thread yet": select(lines).where(UNTAGGED),
        "lines are in a thread that is missing": select(lines).where(
            lines.c.thread.is_not(None), lines.c.thread.not_in(select(threads.c.id))
        ),
        "threads have a digest that is out of date": select(threads).where(threads.c.size != size),
        "closed and open lines share a thread": select(lines.c.id)
        .join(threads, threads.c.id == lines.c.thread)
        .where(lines.c.closed != threads.c.closed),
        "channels are partly hidden until the bot or `retag` has closed lines": select(
            channels
        ).where(channels.c.hidden_to.is_not(None)),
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
