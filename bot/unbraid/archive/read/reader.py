"""The queries that commands, the terminal and the web pages share."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING

from unbraid.archive.encoding import DAY, LATEST, STATUS_CODES, seconds_of, storable
from unbraid.archive.read import search
from unbraid.archive.read.query import Query
from unbraid.archive.read.visibility import (
    SHOWN_DAYS,
    ClosedPeriods,
    Visibility,
    among,
    during,
    listed,
    shown,
)
from unbraid.archive.values import ChannelName, Day, Entry, Hit, Stretch, Thread
from unbraid.model import Kind, Line, Status
from unbraid.text.spans import ALL_TIME, Span

if TYPE_CHECKING:
    from unbraid.archive.read.statistics import Statistics

RECENT_LINES_OF_NICK = 2000
_LONGEST_THREAD = 7 * DAY
_LONGEST_RENAMING = 10
_STREAMED = 5000
_PAGED = "ORDER BY at LIMIT coalesce(:limit, -1) OFFSET :skip"


class ChannelReader:
    """Reads one channel. Whatever its holder may not see is simply not there."""

    def __init__(
        self,
        database: sqlite3.Connection,
        name: ChannelName,
        closed: ClosedPeriods,
        horizon: float | None,
        last_open: float | None = None,
    ) -> None:
        self.network, self.channel = name.network, name.channel
        self._view = Visibility(database, name, closed, horizon, last_open)

    # Lines

    def entry(self, line: int) -> Entry | None:
        return next(iter(self._view.entries("id = :line", line=storable(line))), None)

    def entries(
        self, span: Span = ALL_TIME, *, limit: int | None = None, skip: int = 0
    ) -> list[Entry]:
        """Lines of every kind, oldest first."""
        chosen = f"{during('lines')} {_PAGED}"
        return self._view.entries(chosen, limit=limit, skip=skip, **self._view.bounds(span))

    def stream(self, span: Span = ALL_TIME) -> Iterator[Entry]:
        """As `entries`, in flat memory however long the span."""
        # By pages, as a statement left half read would hold its snapshot for later readers.
        chosen, bounds = f"{during('lines')} ORDER BY at LIMIT {_STREAMED}", self._view.bounds(span)
        while page := self._view.entries(chosen, **bounds):
            yield from page
            bounds["start"] = page[-1].position + 1

    def count(self, span: Span = ALL_TIME, *, before: Entry | None = None) -> int:
        """How many lines of every kind `span` holds, or holds ahead of `before`."""
        bounds = self._view.bounds(span)
        if before:
            bounds["end"] = min(bounds["end"], before.position)
        counted = f"SELECT count(*) FROM lines WHERE {during('lines')} AND {shown('lines')}"
        return int(self._view.value(counted, **bounds))

    def latest(
        self,
        span: Span = ALL_TIME,
        *,
        nick: str | None = None,
        account: str | None = None,
        limit: int = 1,
    ) -> list[Entry]:
        """The newest lines of every kind, or one nick's or account's, newest first."""
        chosen = during("lines")
        if account is not None:
            chosen += " AND account = :account"
        elif nick is not None:
            chosen += " AND nick = :nick"
        return self._view.entries(
            f"{chosen} ORDER BY at DESC LIMIT :limit",
            nick=nick,
            account=account,
            limit=limit,
            **self._view.bounds(span),
        )

    def lines_of(self, thread: int, *, limit: int | None = None, skip: int = 0) -> list[Entry]:
        """A thread's lines, oldest first."""
        chosen = f"thread = :thread {_PAGED}"
        return self._view.entries(chosen, thread=storable(thread), limit=limit, skip=skip)

    def addressed_to(self, nick: str, span: Span, limit: int = 50) -> list[Entry]:
        """Others' lines that reply to `nick` or name them, newest first."""
        own = [e.tag for e in self.latest(Span(end=span.end), nick=nick, limit=200) if e.tag]
        replies = self._view.entries(
            f"thread {among('threads')} AND parent {among('own')} AND +at BETWEEN :start AND :end",
            threads=listed({tag.thread for tag in own}),
            own=listed(tag.line for tag in own),
            **self._view.bounds(span),
        )
        found = replies + search.mentions(self._view, nick, span, limit)
        others = {e.position: e for e in found if e.line.nick.lower() != nick.lower()}
        return [others[position] for position in heapq.nlargest(limit, others)]

    def current_nick(self, line: Line) -> str:
        """What the line's author is called now, following their account and nick changes."""
        nick, seen = line.nick, {line.nick.lower()}
        if line.account and (last := self.latest(account=line.account)):
            nick = last[0].line.nick
        for _ in range(_LONGEST_RENAMING):
            last = self.latest(Span(line.at), nick=nick)
            if not last or last[0].line.kind is not Kind.NICK or last[0].line.text.lower() in seen:
                break
            line, nick = last[0].line, last[0].line.text
            seen.add(nick.lower())
        return nick

    # Threads

    def thread(self, line: int) -> Thread | None:
        """The thread that holds this line now. An erased line leads to the thread it was in."""
        while (entry := self.entry(line)) is None:
            heir = self._view.value(
                "SELECT heir FROM tombstones WHERE id = :line AND channel = :channel",
                line=storable(line),
            )
            if heir is None:
                return None
            line = heir
        return next(iter(self._view.threads([entry.tag.thread] if entry.tag else [])), None)

    def threads_by_id(self, ids: Iterable[int]) -> list[Thread]:
        return self._view.threads(ids)

    def threads(
        self,
        span: Span = ALL_TIME,
        *,
        statuses: Collection[Status] = tuple(Status),
        nick: str | None = None,
        min_size: int = 1,
        limit: int = 20,
    ) -> list[Thread]:
        """Threads that were going on during `span`, the most recently active first.

        With `nick`, those that hold one of that nick's last `RECENT_LINES_OF_NICK` lines.
        """
        bounds = self._view.bounds(span)
        codes = [STATUS_CODES[status] for status in statuses]
        parts: list[dict[str, object]]
        if nick is not None:
            chosen = f"""+status {among("codes")} AND id IN (
                SELECT thread FROM lines WHERE {during("lines")} AND {shown("lines")}
                AND nick = :nick ORDER BY at DESC LIMIT {RECENT_LINES_OF_NICK})"""
            parts = [{"codes": listed(codes), "nick": nick}]
        else:
            # The index is in time order for each status, so each is read alone and then merged.
            chosen = "channel = :channel AND status = :code AND last_at BETWEEN :start AND :latest"
            latest = min(bounds["end"] + _LONGEST_THREAD, LATEST)
            parts = [{"code": code, "latest": latest} for code in codes]
        newest = f"""SELECT last_at, id FROM threads
            WHERE {chosen} AND {shown("threads")} AND at < :end AND size >= :min_size
            ORDER BY last_at DESC LIMIT :limit"""
        found = [
            row
            for part in parts
            for row in self._view.run(newest, min_size=min_size, limit=limit, **bounds, **part)
        ]
        return self._view.threads(thread for _, thread in heapq.nlargest(limit, found))

    def search(
        self, query: Query, *, statuses: Collection[Status] = tuple(Status), limit: int = 10
    ) -> list[Hit]:
        """Threads by relevance, solved ones ahead. A query of filters alone lists the newest."""
        if query.terms:
            return search.rank(self._view, query, statuses, limit)
        if query == Query():
            return []
        found = self.threads(query.span, statuses=statuses, nick=query.nick, limit=limit)
        return [
            Hit(thread, thread.question or self.lines_of(thread.id, limit=1)[0].line, 0, 1)
            for thread in found
        ]

    def similar(self, thread: Thread, limit: int = 5) -> list[Hit]:
        """Earlier solved threads that ask the same thing."""
        opening = [entry.line for entry in self.lines_of(thread.id, limit=8)]
        return search.similar(self._view, thread, opening, limit)

    # Topics

    def topic(self, line: int) -> Stretch | None:
        """The topic that holds this line."""
        entry = self.entry(line)
        return next(
            iter(self._stretches(entry.position, entry.position + 1, 1) if entry else []), None
        )

    def topics(self, span: Span = ALL_TIME, limit: int = 10) -> list[Stretch]:
        """The newest topics that reach into `span`, newest first."""
        bounds = self._view.bounds(span)
        found = self._stretches(bounds["start"], bounds["end"], limit)
        return [topic for topic in found if topic.last_at >= seconds_of(bounds["start"])]

    def headings(self, span: Span) -> dict[int, str]:
        """The titles of the topics that start during `span`, by their first line."""
        chosen = f"SELECT id, title FROM topics WHERE {during('topics')} AND {shown('topics')}"
        return dict(self._view.run(chosen, **self._view.bounds(span)))

    def _stretches(self, start: int, end: int, limit: int) -> list[Stretch]:
        first = self._view.value(
            "SELECT max(at) FROM topics WHERE channel = :channel AND at <= :start", start=start
        )
        # One string for each topic is far quicker to fetch than one row for each line.
        rows = self._view.run(
            f"""WITH chosen AS (
                SELECT id, at, title, coalesce((
                    SELECT min(later.at) FROM topics AS later
                    WHERE later.channel = :channel AND later.at > topics.at), {LATEST}) AS until
                FROM topics WHERE {during("topics")} AND {shown("topics")}
                ORDER BY at DESC LIMIT :limit)
            SELECT chosen.id, chosen.at, max(lines.at), title,
                group_concat(nick, char(10)), group_concat(thread, char(10))
            FROM chosen LEFT JOIN lines
                ON lines.channel = :channel AND lines.at >= chosen.at AND lines.at < until
                AND +thread IS NOT NULL AND {shown("lines")}
            GROUP BY chosen.id ORDER BY chosen.at DESC""",
            start=first or start,
            end=end,
            limit=limit,
        )
        return [_stretch(*row) for row in rows]

    # The channel as a whole

    @property
    def revision(self) -> int:
        """Changes whenever anything is corrected, filled in or erased."""
        return int(self._view.value("SELECT revision FROM channels WHERE id = :channel") or 0)

    def days(self, span: Span = ALL_TIME) -> list[Day]:
        """Totals for each UTC day that `span` touches and that has lines, oldest first."""
        rows = self._view.run(
            f"""SELECT day, sum(lines), sum(asked), sum(answered), sum(solved)
            FROM days WHERE {SHOWN_DAYS} GROUP BY day""",
            **self._view.bounds(span),
        )
        return [Day(_date(day), *counts) for day, *counts in rows]

    def statistics(self, span: Span = ALL_TIME) -> "Statistics":
        # It needs the tokeniser, whose patterns are slow to compile.
        from unbraid.archive.read.statistics import statistics

        return statistics(self._view, span)

    def first_day(self, span: Span = ALL_TIME) -> date | None:
        day = self._view.value(
            f"SELECT min(day) FROM days WHERE {SHOWN_DAYS}", **self._view.bounds(span)
        )
        return None if day is None else _date(day)

    def last_day(self, span: Span = ALL_TIME) -> date | None:
        day = self._view.value(
            f"SELECT max(day) FROM days WHERE {SHOWN_DAYS}", **self._view.bounds(span)
        )
        return None if day is None else _date(day)

    def gaps(self, span: Span = ALL_TIME) -> list[tuple[float, float]]:
        """From when to when the bot was away, between its first visit and its latest."""
        rows = self._view.run(
            """SELECT until, back FROM (
                SELECT until, lead(start) OVER (ORDER BY start) AS back
                FROM stays WHERE channel = :channel)
            WHERE back > until AND back > :start AND until < :end""",
            **self._view.bounds(span),
        )
        return [(seconds_of(left), seconds_of(returned)) for left, returned in rows]


def _date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(day)


def _stretch(
    topic: int, at: int, last_at: int | None, title: str, nicks: str | None, threads: str | None
) -> Stretch:
    people, sizes = (Counter(text.split("\n") if text else ()) for text in (nicks, threads))
    return Stretch(
        topic,
        seconds_of(at),
        seconds_of(last_at or at),
        sizes.total(),
        title,
        tuple(nick for nick, _ in people.most_common()),
        tuple(int(thread) for thread, _ in sizes.most_common()),
    )
