"""What one reader may see. Every query for a user starts from the conditions made here."""

from collections.abc import Iterable
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Select, Table, and_, or_, select

from unbraid.archive import catalog
from unbraid.archive.schema import (
    DAY,
    LATEST,
    STATUSES,
    days,
    lines,
    position_of,
    seconds_of,
    threads,
)
from unbraid.archive.sql import among, unindexed
from unbraid.archive.values import ChannelName, Entry, Thread
from unbraid.text.spans import ALL_TIME, Span

ClosedPeriods = Literal["none", "current", "all"]
"""Which invite-only or keyed periods a viewer may see."""


class View:
    """One channel, from a horizon on, without the closed periods that the viewer was not in.

    No thread or topic holds both closed and open lines, so the same test serves for all three.
    """

    def __init__(
        self,
        connection: Connection,
        name: ChannelName,
        closed: ClosedPeriods,
        horizon: float | None,
    ) -> None:
        self.connection = connection
        self.channel = catalog.find_channel(connection, name)
        self.horizon = -LATEST if horizon is None else position_of(horizon)
        self.closed_after = LATEST if closed == "none" else -LATEST
        if closed == "current":
            last_open = connection.scalar(
                select(days.c.last_at)
                .where(days.c.channel == self.channel, days.c.closed == 0)
                .order_by(days.c.day.desc())
                .limit(1)
            )
            self.closed_after = last_open or -LATEST

    def bounds(self, span: Span) -> tuple[int, int]:
        """The positions that `span` covers, as far as they may be seen."""
        start = -LATEST if span.start is None else position_of(span.start)
        return max(start, self.horizon), LATEST if span.end is None else position_of(span.end)

    def shows(self, table: Table) -> ColumnElement[bool]:
        """For rows that something else finds: by id, say. It draws no index to itself."""
        return and_(
            unindexed(table.c.channel) == self.channel,
            unindexed(table.c.at) >= self.horizon,
            or_(table.c.closed == 0, unindexed(table.c.at) > self.closed_after),
        )

    def shows_during(self, table: Table, start: int, end: int) -> ColumnElement[bool]:
        """For rows found by their time."""
        in_time = (table.c.at >= start, table.c.at < end)
        return and_(table.c.channel == self.channel, *in_time, self.shows(table))

    def shows_days(self, span: Span) -> ColumnElement[bool]:
        start, end = self.bounds(span)
        return and_(
            days.c.channel == self.channel,
            days.c.day.between(start // DAY, (end - 1) // DAY),
            days.c.last_at >= start,
            or_(days.c.closed == 0, days.c.last_at > self.closed_after),
        )

    def lines_during(self, span: Span = ALL_TIME) -> Select[*tuple[Any, ...]]:
        return select(lines).where(self.shows_during(lines, *self.bounds(span)))

    def entries(self, statement: Select[*tuple[Any, ...]]) -> list[Entry]:
        """Run a selection of whole lines."""
        rows = self.connection.execute(statement.where(self.shows(lines))).all()
        return [Entry.from_row(row) for row in rows]

    def threads(self, ids: Iterable[int]) -> list[Thread]:
        """Those of the threads that may be seen, in the order given."""
        ids = list(ids)
        rows = self.connection.execute(
            select(threads).where(among(threads.c.id, ids), self.shows(threads))
        ).all()
        quoted = {line for row in rows for line in (row.question, row.answer, row.first_answer)}
        found = self.entries(select(lines).where(among(lines.c.id, quoted - {None})))
        quotes = {entry.line.id: entry.line for entry in found}
        by_id = {
            row.id: Thread(
                row.id,
                seconds_of(row.at),
                seconds_of(row.last_at),
                row.size,
                STATUSES[row.status],
                row.title,
                quotes.get(row.question),
                quotes.get(row.answer),
                quotes.get(row.first_answer),
            )
            for row in rows
        }
        return [by_id[thread] for thread in ids if thread in by_id]
