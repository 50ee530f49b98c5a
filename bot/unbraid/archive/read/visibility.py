"""What one reader may see. Every query for a user starts from the conditions made here.

In SQL, `+column` is the same value, but the planner will not choose an index for it.
"""

import sqlite3
from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from unbraid.archive.encoding import DAY, LATEST, STATUSES, position_of, seconds_of
from unbraid.archive.read.names import find_channel
from unbraid.archive.values import ChannelName, Entry, Thread
from unbraid.model import Line
from unbraid.text.spans import Span

ClosedPeriods = Literal["none", "current", "all"]
"""Which invite-only or keyed periods a viewer may see."""

SHOWN_DAYS = """days.channel = :channel AND days.day BETWEEN :first_day AND :last_day
    AND days.last_at >= :start AND (days.closed = 0 OR days.last_at > :closed_after)"""


def shown(table: str) -> str:
    """For rows that something else finds: by id, say. It draws no index to itself."""
    return f"""+{table}.channel = :channel AND +{table}.at >= :horizon
        AND ({table}.closed = 0 OR +{table}.at > :closed_after)"""


def during(table: str) -> str:
    """Finds rows by their time, from `:start` up to `:end`. They have yet to be `shown`."""
    return f"{table}.channel = :channel AND {table}.at >= :start AND {table}.at < :end"


def among(parameter: str) -> str:
    """`IN`, with one parameter however many the values are. Give them `listed`."""
    return f"IN (SELECT value FROM json_each(:{parameter}))"


def listed(values: Iterable[int | None]) -> str:
    return msgspec.json.encode(list(values)).decode()


class Visibility:
    """One channel, from a horizon on, without the closed periods that the viewer was not in.

    No thread or topic holds both closed and open lines, so the same test serves for all three.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        name: ChannelName,
        closed: ClosedPeriods,
        horizon: float | None,
        last_open: float | None,
    ) -> None:
        self._database = database
        self.channel = find_channel(database, name)
        self._horizon = -LATEST if horizon is None else position_of(horizon)
        self._sight = {
            "channel": self.channel,
            "horizon": self._horizon,
            "closed_after": LATEST if closed == "none" else -LATEST,
        }
        if closed == "current":
            stored = self.value(
                """SELECT last_at FROM days WHERE channel = :channel AND closed = 0
                ORDER BY day DESC LIMIT 1"""
            )
            self._sight["closed_after"] = max(
                stored or -LATEST, position_of(last_open) if last_open else -LATEST
            )

    def bounds(self, span: Span) -> dict[str, int]:
        """As parameters: the positions and days that `span` covers, as far as they may be seen."""
        start = max(-LATEST if span.start is None else position_of(span.start), self._horizon)
        end = LATEST if span.end is None else position_of(span.end)
        return {"start": start, "end": end, "first_day": start // DAY, "last_day": (end - 1) // DAY}

    def run(self, statement: str, /, **parameters: object) -> sqlite3.Cursor:
        """The statement may also use `:channel`, and what `shown` needs."""
        return self._database.execute(statement, parameters | self._sight)

    def value(self, statement: str, /, **parameters: object) -> Any:
        """The first column of the first row, if there is one."""
        row = self.run(statement, **parameters).fetchone()
        return row[0] if row else None

    def entries(self, selection: str, /, **parameters: object) -> list[Entry]:
        """Whole lines. `selection` holds conditions joined by `AND`, then any order and limit."""
        statement = f"SELECT * FROM lines WHERE {shown('lines')} AND {selection}"
        return list(map(Entry.from_row, self.run(statement, **parameters)))

    def lines(self, ids: Iterable[int | None]) -> dict[int, Line]:
        """Those of the lines that may be seen, by id."""
        found = self.entries(f"id {among('ids')}", ids=listed(ids))
        return {entry.line.id: entry.line for entry in found}

    def threads(self, ids: Iterable[int]) -> list[Thread]:
        """Those of the threads that may be seen, in the order given."""
        ids = list(ids)
        rows = self.run(
            f"""SELECT id, at, last_at, size, status, title, question, answer, first_answer
            FROM threads WHERE id {among("ids")} AND {shown("threads")}""",
            ids=listed(ids),
        ).fetchall()
        quotes = self.lines({line for row in rows for line in row[-3:]})
        by_id = {
            thread: Thread(
                thread,
                seconds_of(at),
                seconds_of(last_at),
                size,
                STATUSES[status],
                title,
                *map(quotes.get, quoted),
            )
            for thread, at, last_at, size, status, title, *quoted in rows
        }
        return [by_id[thread] for thread in ids if thread in by_id]
