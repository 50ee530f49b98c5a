"""What the writing side needs to look up in a channel. Nothing is hidden from it."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, Integer, exists, func, literal_column, or_, select

from unbraid.archive.encoding import DAY, KIND_CODES, LATEST
from unbraid.archive.schema import days, lines, threads, tombstones, topics
from unbraid.archive.sql import among, unindexed
from unbraid.archive.values import Entry
from unbraid.model import Kind, Line

# Spelled with literals, as the partial indexes are, or SQLite would not use those.
_MODE = literal_column("9", Integer)
UNTAGGED = (
    lines.c.thread.is_(None),
    lines.c.kind < literal_column("2"),
    lines.c.command == literal_column("0"),
)
OUTDATED = (
    threads.c.size != select(func.count()).where(lines.c.thread == threads.c.id).scalar_subquery()
)


class ChannelRecord:
    """Times here are positions, and lines come oldest first unless it says otherwise."""

    def __init__(self, connection: Connection, channel: int) -> None:
        self._connection = connection
        self._channel = channel

    @cached_property
    def _ours(self) -> ColumnElement[bool]:
        """Not sooner: most batches look nothing up, and building it costs as much as an insert."""
        return lines.c.channel == self._channel

    def after(self, position: int, limit: int | None, until: int = LATEST) -> list[Entry]:
        return self._entries(self._ours, lines.c.at > position, lines.c.at < until, limit=limit)

    def before(self, position: int, limit: int) -> list[Entry]:
        """Newest first."""
        return self._entries(self._ours, lines.c.at < position, limit=limit, newest_first=True)

    def by_id(self, ids: Collection[int]) -> list[Entry]:
        return self._entries(among(lines.c.id, ids), unindexed(lines.c.channel) == self._channel)

    def by_msgid(self, msgids: Collection[str]) -> list[Entry]:
        chosen = select(lines.c.id).where(self._ours, among(lines.c.msgid, msgids))
        return self._entries(lines.c.id.in_(chosen))

    def by_nick(self, nick: str, first: int = -LATEST, last: int = LATEST) -> list[Entry]:
        return self._entries(self._ours, lines.c.nick == nick, lines.c.at.between(first, last))

    def saying(self, line: Line, first: int, last: int) -> list[Entry]:
        """The lines with this one's nick and text."""
        same = (lines.c.nick == line.nick, lines.c.text == line.text)
        return self._entries(self._ours, *same, lines.c.at.between(first, last), limit=100)

    def by_account(self, account: str) -> list[Entry]:
        return self._entries(self._ours, lines.c.account == account)

    def naming(self, nick: str) -> list[Entry]:
        """The events done to this nick: kicks, modes, and the changes by which it was taken."""
        is_word = func.instr(func.lower(" " + lines.c.text + " "), f" {nick.lower()} ") > 0
        kinds = lines.c.kind.in_([KIND_CODES[Kind.NICK], KIND_CODES[Kind.MODE]])
        return self._entries(self._ours, or_(lines.c.target == nick, kinds & is_word))

    def mode_changes(self, before: int, limit: int) -> list[Entry]:
        """Newest first."""
        chosen = (self._ours, lines.c.kind == _MODE, lines.c.at < before)
        return self._entries(*chosen, limit=limit, newest_first=True)

    def has_used(self, ids: Collection[int]) -> bool:
        """Whether any line, of any channel, has or had one of these ids."""
        used = (exists().where(among(table.c.id, ids)) for table in (lines, tombstones))
        return bool(self._connection.scalar(select(or_(*used))))

    def in_threads(self, ids: Collection[int], before: int = LATEST) -> list[Entry]:
        return self._entries(among(lines.c.thread, ids), unindexed(lines.c.at) < before)

    def positions(self, first: int, last: int) -> set[int]:
        chosen = select(lines.c.at).where(self._ours, lines.c.at.between(first, last))
        return set(self._connection.scalars(chosen).all())

    def has_open_line(self, first: int, last: int) -> bool:
        those = (self._ours, lines.c.at.between(first, last), lines.c.closed == 0)
        return bool(self._connection.scalar(select(exists().where(*those))))

    def may_have_lines(self, first: int, last: int, up_to_id: int) -> bool:
        """Whether any of those days has a line with so low an id."""
        those = (days.c.channel == self._channel, days.c.day.between(first // DAY, last // DAY))
        chosen = select(exists().where(*those, days.c.first_id <= up_to_id))
        return bool(self._connection.scalar(chosen))

    def first_untagged(self, after: int = -LATEST) -> int | None:
        chosen = select(func.min(lines.c.at)).where(self._ours, lines.c.at > after, *UNTAGGED)
        position: int | None = self._connection.scalar(chosen)
        return position

    def outdated_threads(self, ids: Collection[int]) -> set[int]:
        """Those whose digest covers more or fewer lines than they have."""
        chosen = select(threads.c.id).where(among(threads.c.id, ids), OUTDATED)
        return set(self._connection.scalars(chosen))

    def topic_starts(self, first: int, last: int) -> dict[int, int]:
        """By id, the positions of the topics that reach into this range, and of the next one."""
        ours = topics.c.channel == self._channel
        holding = select(func.max(topics.c.at)).where(ours, topics.c.at <= first).scalar_subquery()
        next_one = select(func.min(topics.c.at)).where(ours, topics.c.at > last).scalar_subquery()
        reach = topics.c.at.between(func.coalesce(holding, first), func.coalesce(next_one, last))
        chosen = select(topics.c.id, topics.c.at).where(ours, reach).order_by(topics.c.at)
        return dict(self._connection.execute(chosen).all())

    def _entries(
        self, *conditions: ColumnElement[Any], limit: int | None = None, newest_first: bool = False
    ) -> list[Entry]:
        order = lines.c.at.desc() if newest_first else lines.c.at
        chosen = select(lines).where(*conditions).order_by(order).limit(limit)
        return [Entry.from_row(row) for row in self._connection.execute(chosen).all()]
