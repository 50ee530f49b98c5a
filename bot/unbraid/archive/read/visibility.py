"""What one reader may see. Every query for a user starts from the conditions made here."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    CursorResult,
    Executable,
    FromClause,
    and_,
    func,
    select,
)

from unbraid.archive.encoding import DAY, LATEST, position_of, seconds_of
from unbraid.archive.rows import entry_of
from unbraid.archive.schema import channels, days, lines, threads
from unbraid.archive.sql import among, by_name, unindexed
from unbraid.archive.values import Entry, Thread
from unbraid.model import Line
from unbraid.text.spans import Span

ClosedPeriods = Literal["none", "current", "all"]
"""Which invite-only or keyed periods a viewer may see."""
Condition = ColumnElement[bool]
_Position = int | ColumnElement[int]

_QUOTED = ("question", "answer", "first_answer", "outcome")
_FIRST_DAYS = 16


class Visibility:
    """One channel, from a horizon on, without the closed periods that the viewer was not in.

    No thread or topic holds both closed and open lines, so the same test serves for all three.
    """

    def __init__(
        self,
        connection: Connection,
        channel: int,
        closed: ClosedPeriods,
        horizon: float | None,
        last_open: float | None,
    ) -> None:
        self.channel = channel
        self._connection = connection
        self._horizon = -LATEST if horizon is None else position_of(horizon)
        self._closed_after = LATEST if closed == "none" else -LATEST
        self._closed_after_id = 0
        self._shown: dict[FromClause, Condition] = {}
        state = self.run(select(channels).where(channels.c.id == channel)).first()
        if state and state.hidden_to is not None and closed != "all":
            self._horizon = max(self._horizon, state.hidden_to + 1)
        if state and closed == "current":
            open_days = select(days.c.last_at).where(days.c.channel == channel, ~days.c.closed)
            stored = self.value(open_days.order_by(days.c.day.desc()).limit(1))
            heard = position_of(last_open) if last_open else -LATEST
            watched = state.period_start - 1 if state.period_start else -LATEST
            self._closed_after = max(stored or -LATEST, heard, watched)
            self._closed_after_id = state.period_after_id or 0

    # Conditions

    def shown(self, table: FromClause) -> Condition:
        """Lines, threads or topics that may be seen. Another condition must find them."""
        if table not in self._shown:  # Building it costs more than most queries do.
            at, id_ = unindexed(table.c.at), unindexed(table.c.id)
            is_ours = unindexed(table.c.channel) == self.channel
            is_current = (at > self._closed_after) & (id_ > self._closed_after_id)
            self._shown[table] = and_(is_ours, at >= self._horizon, ~table.c.closed | is_current)
        return self._shown[table]

    def days(self, span: Span) -> Condition:
        """The daily totals that `span` touches, and that may be seen."""
        start, end = self.bounds(span)
        return and_(
            days.c.channel == self.channel,
            days.c.day.between(start // DAY, (end - 1) // DAY),
            days.c.last_at >= start,
            days.c.lines > 0,
            ~days.c.closed
            | (days.c.last_at > self._closed_after) & (days.c.last_id > self._closed_after_id),
        )

    def bounds(self, span: Span) -> tuple[int, int]:
        """The positions at which `span` starts and ends, as far back as may be seen."""
        start = -LATEST if span.start is None else position_of(span.start)
        return max(start, self._horizon), LATEST if span.end is None else position_of(span.end)

    def during(self, table: FromClause, span: Span) -> Condition:
        """Finds rows by their time. They have yet to be `shown`."""
        return self.between(table, *self.bounds(span))

    def between(self, table: FromClause, start: _Position, end: _Position) -> Condition:
        """As `during`, from one position up to another."""
        return and_(table.c.channel == self.channel, table.c.at >= start, table.c.at < end)

    def hidden_between(self, start: int, end: int) -> Condition:
        """Finds the closed lines from one position up to another that may not be seen."""
        stored_earlier = (days.c.closed, days.c.first_id <= self._closed_after_id)
        latest = select(func.max(days.c.last_at)).where(days.c.channel == self.channel)
        last = self.value(latest.where(*stored_earlier)) if self._closed_after_id else None
        until = min(end - 1, max(self._closed_after, last or -LATEST)) + 1
        return and_(self.between(lines, start, until), lines.c.closed, ~self.shown(lines))

    def within(self, table: FromClause, span: Span) -> Condition:
        """Tests the time of rows that another condition finds."""
        return unindexed(table.c.at).between(*self.bounds(span))

    # Queries

    def run(self, statement: Executable) -> CursorResult[*tuple[Any, ...]]:
        return self._connection.execute(statement)

    def value(self, statement: Executable) -> Any:
        """The first column of the first row, if there is one."""
        return self._connection.scalar(statement)

    def parts_backwards(self, span: Span) -> Iterator[Span]:
        """The span in ever longer parts from its end, for a caller that may soon have enough."""
        extent = select(func.min(days.c.day), func.max(days.c.day)).where(self.days(span))
        first, day = self.run(extent).one()
        end, length = span.end, _FIRST_DAYS
        while day is not None and (day := day - length) > first:
            yield Span(seconds_of(day * DAY), end)
            end, length = seconds_of(day * DAY), length + length // 2
        yield Span(span.start, end)

    def entries(
        self, *those: Condition, limit: int | None = None, skip: int = 0, newest_first: bool = False
    ) -> list[Entry]:
        """Those of the lines that may be seen, oldest first unless `newest_first`."""
        chosen = select(lines).where(self.shown(lines), *those).limit(limit).offset(skip)
        order = lines.c.at.desc() if newest_first else lines.c.at
        return [entry_of(row) for row in self.run(chosen.order_by(order)).all()]

    def lines(self, ids: Iterable[int | None]) -> dict[int, Line]:
        """Those of the lines that may be seen, by id."""
        return {entry.line.id: entry.line for entry in self.entries(among(lines.c.id, ids))}

    def threads(self, ids: Iterable[int]) -> list[Thread]:
        """Those of the threads that may be seen, in the order given."""
        ids = list(ids)
        rows = self.run(select(threads).where(among(threads.c.id, ids), self.shown(threads))).all()
        quotes = self.lines(
            line for row in rows for line in (*row.key, *(getattr(row, name) for name in _QUOTED))
        )
        found = {
            row.id: by_name(
                Thread,
                row,
                at=seconds_of(row.at),
                last_at=seconds_of(row.last_at),
                key=tuple(quotes[line] for line in row.key if line in quotes),
                **{name: quotes.get(getattr(row, name)) for name in _QUOTED},
            )
            for row in rows
        }
        return [found[thread] for thread in ids if thread in found]
