"""The queries that commands, the terminal and the web pages share."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta

from sqlalchemy import Connection, and_, func, select

from unbraid.archive import search
from unbraid.archive.query import Query
from unbraid.archive.schema import (
    DAY,
    LATEST,
    STATUS_CODES,
    channels,
    days,
    lines,
    seconds_of,
    stays,
    threads,
    tombstones,
    topics,
)
from unbraid.archive.sql import among, unindexed
from unbraid.archive.statistics import Statistics, statistics
from unbraid.archive.values import ChannelName, Day, Entry, Hit, Stretch, Thread
from unbraid.archive.view import ClosedPeriods, View
from unbraid.model import Kind, Line, Status
from unbraid.text.spans import ALL_TIME, Span

RECENT_LINES_OF_NICK = 2000
_LONGEST_THREAD = 7 * DAY
_LONGEST_RENAMING = 10
_PAGE = 5000


class ChannelReader:
    """Reads one channel. Whatever its holder may not see is simply not there."""

    def __init__(
        self,
        connection: Connection,
        name: ChannelName,
        closed: ClosedPeriods,
        horizon: float | None,
    ) -> None:
        self.network, self.channel = name.network, name.channel
        self._view = View(connection, name, closed, horizon)
        self._run = connection.execute

    # Lines

    def entry(self, line: int) -> Entry | None:
        return next(iter(self._view.entries(select(lines).where(among(lines.c.id, [line])))), None)

    def entries(
        self, span: Span = ALL_TIME, *, limit: int | None = None, skip: int = 0
    ) -> list[Entry]:
        """Lines of every kind, oldest first."""
        chosen = self._view.lines_during(span).order_by(lines.c.at)
        return self._view.entries(chosen.limit(limit).offset(skip))

    def stream(self, span: Span = ALL_TIME) -> Iterator[Entry]:
        """As `entries`, in flat memory however long the span."""
        chosen = self._view.lines_during(span).order_by(lines.c.at)
        for rows in self._run(chosen).partitions(_PAGE):
            yield from map(Entry.from_row, rows)

    def count(self, span: Span = ALL_TIME, *, before: Entry | None = None) -> int:
        """How many lines of every kind `span` holds, or holds ahead of `before`."""
        start, end = self._view.bounds(span)
        shown = self._view.shows_during(lines, start, min(end, before.position) if before else end)
        return int(self._run(select(func.count()).where(shown)).scalar_one())

    def latest(
        self,
        span: Span = ALL_TIME,
        *,
        nick: str | None = None,
        account: str | None = None,
        limit: int = 1,
    ) -> list[Entry]:
        """The newest lines of every kind, or one nick's or account's, newest first."""
        chosen = self._view.lines_during(span).order_by(lines.c.at.desc()).limit(limit)
        if account is not None:
            chosen = chosen.where(lines.c.account == account)
        elif nick is not None:
            chosen = chosen.where(lines.c.nick == nick)
        return self._view.entries(chosen)

    def lines_of(self, thread: int, *, limit: int | None = None, skip: int = 0) -> list[Entry]:
        """A thread's lines, oldest first."""
        chosen = select(lines).where(among(lines.c.thread, [thread])).order_by(lines.c.at)
        return self._view.entries(chosen.limit(limit).offset(skip))

    def addressed_to(self, nick: str, span: Span, limit: int = 50) -> list[Entry]:
        """Others' lines that reply to `nick` or name them, newest first."""
        own = [e.tag for e in self.latest(Span(end=span.end), nick=nick, limit=200) if e.tag]
        replies = select(lines).where(
            among(lines.c.thread, {tag.thread for tag in own}),
            among(lines.c.parent, [tag.line for tag in own]),
            unindexed(lines.c.at).between(*self._view.bounds(span)),
        )
        found = self._view.entries(replies) + search.mentions(self._view, nick, span, limit)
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
            heir = self._run(
                select(tombstones.c.heir).where(
                    among(tombstones.c.id, [line]), tombstones.c.channel == self._view.channel
                )
            ).scalar()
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
        start, end = self._view.bounds(span)
        chosen = (
            select(threads.c.last_at, threads.c.id)
            .where(self._view.shows(threads), threads.c.at < end, threads.c.size >= min_size)
            .order_by(threads.c.last_at.desc())
            .limit(limit)
        )
        codes = [STATUS_CODES[status] for status in statuses]
        if nick is not None:
            spoken = (
                select(lines.c.thread)
                .where(self._view.shows_during(lines, start, end), lines.c.nick == nick)
                .order_by(lines.c.at.desc())
                .limit(RECENT_LINES_OF_NICK)
            )
            parts = [chosen.where(threads.c.id.in_(spoken), threads.c.status.in_(codes))]
        else:
            # The index is in time order for each status, so each is read alone and then merged.
            active = threads.c.last_at.between(start, min(end + _LONGEST_THREAD, LATEST))
            chosen = chosen.where(threads.c.channel == self._view.channel, active)
            parts = [chosen.where(threads.c.status == code) for code in codes]
        newest = heapq.nlargest(limit, (tuple(row) for part in parts for row in self._run(part)))
        return self._view.threads(thread for _, thread in newest)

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
        start, end = self._view.bounds(span)
        return [s for s in self._stretches(start, end, limit) if s.last_at >= seconds_of(start)]

    def headings(self, span: Span) -> dict[int, str]:
        """The titles of the topics that start during `span`, by their first line."""
        shown = self._view.shows_during(topics, *self._view.bounds(span))
        return dict(self._run(select(topics.c.id, topics.c.title).where(shown)).all())

    def _stretches(self, start: int, end: int, limit: int) -> list[Stretch]:
        ours = topics.c.channel == self._view.channel
        first = self._run(select(func.max(topics.c.at)).where(ours, topics.c.at <= start)).scalar()
        later = topics.alias()
        following = select(func.min(later.c.at)).where(
            later.c.channel == topics.c.channel, later.c.at > topics.c.at
        )
        chosen = (
            select(topics, func.coalesce(following.scalar_subquery(), LATEST).label("until"))
            .where(self._view.shows_during(topics, first or start, end))
            .order_by(topics.c.at.desc())
            .limit(limit)
            .subquery()
        )
        said = and_(
            lines.c.channel == chosen.c.channel,
            lines.c.at >= chosen.c.at,
            lines.c.at < chosen.c.until,
            unindexed(lines.c.thread).is_not(None),
            self._view.shows(lines),
        )
        # One string for each topic is far quicker to fetch than one row for each line.
        listed = (func.group_concat(column, "\n") for column in (lines.c.nick, lines.c.thread))
        rows = self._run(
            select(chosen.c.id, chosen.c.at, func.max(lines.c.at), chosen.c.title, *listed)
            .outerjoin_from(chosen, lines, said)
            .group_by(chosen.c.id)
            .order_by(chosen.c.at.desc())
        )
        return [_stretch(*row) for row in rows]

    # The channel as a whole

    @property
    def revision(self) -> int:
        """Changes whenever anything is corrected, filled in or erased."""
        chosen = select(channels.c.revision).where(channels.c.id == self._view.channel)
        return int(self._run(chosen).scalar() or 0)

    def days(self, span: Span = ALL_TIME) -> list[Day]:
        """Totals for each UTC day that `span` touches and that has lines, oldest first."""
        totals = map(func.sum, (days.c.lines, days.c.asked, days.c.answered, days.c.solved))
        chosen = select(days.c.day, *totals).where(self._view.shows_days(span))
        return [Day(_date(day), *counts) for day, *counts in self._run(chosen.group_by(days.c.day))]

    def statistics(self, span: Span = ALL_TIME) -> Statistics:
        return statistics(self._view, span)

    def first_day(self, span: Span = ALL_TIME) -> date | None:
        day = self._run(select(func.min(days.c.day)).where(self._view.shows_days(span))).scalar()
        return None if day is None else _date(day)

    def last_day(self, span: Span = ALL_TIME) -> date | None:
        day = self._run(select(func.max(days.c.day)).where(self._view.shows_days(span))).scalar()
        return None if day is None else _date(day)

    def gaps(self, span: Span = ALL_TIME) -> list[tuple[float, float]]:
        """From when to when the bot was away, between its first visit and its latest."""
        start, end = self._view.bounds(span)
        back = func.lead(stays.c.start).over(order_by=stays.c.start)
        visits = select(stays.c.until, back.label("back"))
        away = visits.where(stays.c.channel == self._view.channel).subquery()
        real = (away.c.back > away.c.until, away.c.back > start, away.c.until < end)
        rows = self._run(select(away).where(*real))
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
