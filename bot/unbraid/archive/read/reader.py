"""The queries that commands, the terminal and the web pages share."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Row, func, select

from unbraid.archive.encoding import LATEST, seconds_of, storable
from unbraid.archive.read import meetings, overview, watched
from unbraid.archive.read.faq.values import Faq
from unbraid.archive.read.minutes import Meeting, Note
from unbraid.archive.read.query import Query
from unbraid.archive.read.subject import Subject
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.rows import said_by
from unbraid.archive.schema import (
    channels,
    days,
    lines,
    stays,
    threads,
    tombstones,
    topics,
    vectors,
)
from unbraid.archive.sql import among, by_name, unindexed
from unbraid.archive.values import (
    ChannelName,
    Day,
    Entry,
    Hit,
    OpenQuestion,
    Results,
    SharedLink,
    Stretch,
    Thread,
)
from unbraid.config import Settings
from unbraid.model import Digest, Kind, Line, Status
from unbraid.text.bots import Feed
from unbraid.text.meetbot import Verb
from unbraid.text.nicks import fold, same_nick
from unbraid.text.spans import ALL_TIME, Span

if TYPE_CHECKING:
    from unbraid.archive.read.meaning import Meaning
    from unbraid.archive.read.statistics import Statistics

RECENT_LINES_OF_NICK = 2000
_LONGEST_RENAMING = 10
_STREAMED = 5000
_COUNTED_THREADS = 2000
_NO_QUERY = Query()
_ANSWERED = (Status.ANSWERED, Status.SOLVED)


class ChannelReader:
    """Reads one channel. Whatever its holder may not see is simply not there."""

    def __init__(self, name: ChannelName, view: Visibility, settings: Settings | None) -> None:
        self.network, self.channel = name.network, name.channel
        self._view, self._settings = view, settings

    # Lines

    def entry(self, line: int) -> Entry | None:
        return next(iter(self._view.entries(lines.c.id == storable(line))), None)

    def entries(
        self, span: Span = ALL_TIME, *, limit: int | None = None, skip: int = 0
    ) -> list[Entry]:
        """Lines of every kind, oldest first."""
        return self._view.entries(self._view.during(lines, span), limit=limit, skip=skip)

    def stream(self, span: Span = ALL_TIME) -> Iterator[Entry]:
        """As `entries`, in flat memory however long the span."""
        # By pages, as a statement left half read would hold its snapshot for later readers.
        start, end = self._view.bounds(span)
        while page := self._view.entries(self._view.between(lines, start, end), limit=_STREAMED):
            yield from page
            start = page[-1].position + 1

    def count(self, span: Span = ALL_TIME, *, before: Entry | None = None) -> int:
        """How many lines of every kind `span` holds, or holds ahead of `before`."""
        view = self._view
        start, end = view.bounds(span)
        those = view.between(lines, start, min(end, before.position) if before else end)
        return int(view.value(select(func.count()).where(those, view.shown(lines))))

    def latest(
        self,
        span: Span = ALL_TIME,
        *,
        nick: str | None = None,
        account: str | None = None,
        limit: int = 1,
    ) -> list[Entry]:
        """The newest lines of every kind, or one nick's or account's, newest first."""
        those = self._view.during(lines, span)
        if account is not None:
            those &= lines.c.account == account
        elif nick is not None:
            those &= said_by(nick)
        return self._view.entries(those, limit=limit, newest_first=True)

    def lines_of(self, thread: int, *, limit: int | None = None, skip: int = 0) -> list[Entry]:
        """A thread's lines, oldest first."""
        return self._view.entries(lines.c.thread == storable(thread), limit=limit, skip=skip)

    def vectors(self, ids: Iterable[int]) -> dict[int, bytes]:
        """By id, the encoder's 384 signed bytes for those of the lines that have been refined."""
        chosen = select(vectors).join(lines, lines.c.id == vectors.c.id)
        rows = self._view.run(chosen.where(among(lines.c.id, ids), self._view.shown(lines)))
        return {row.id: row.vector for row in rows}

    def addressed_to(self, nick: str, span: Span, limit: int = 50) -> list[Entry]:
        """Others' lines that reply to `nick` or name them, newest first."""
        from unbraid.archive.read.references import mentions

        own = [e.tag for e in self.latest(Span(end=span.end), nick=nick, limit=200) if e.tag]
        replies = self._view.entries(
            among(lines.c.thread, {tag.thread for tag in own}),
            among(lines.c.parent, (tag.line for tag in own)),
            self._view.within(lines, span),
        )
        found = replies + mentions(self._view, nick, span, limit)
        others = {e.position: e for e in found if not same_nick(e.line.nick, nick)}
        return [others[position] for position in heapq.nlargest(limit, others)]

    def current_nick(self, line: Line) -> str:
        """What the line's author is called now, following their account and nick changes."""
        nick, seen = line.nick, {fold(line.nick)}
        if line.account and (last := self.latest(account=line.account)):
            nick = last[0].line.nick
        for _ in range(_LONGEST_RENAMING):
            last = self.latest(Span(line.at), nick=nick)
            if not last or last[0].line.kind is not Kind.NICK or fold(last[0].line.text) in seen:
                break
            line, nick = last[0].line, last[0].line.text
            seen.add(fold(nick))
        return nick

    def is_program(self, nick: str) -> bool:
        """Whether the nick is a bot's, by its name or by what it says."""
        from unbraid.archive.read.programs import is_program

        return is_program(self._view, nick)

    # Threads

    def thread(self, line: int) -> Thread | None:
        """The thread that holds this line now. An erased line leads to the thread it was in."""
        while (entry := self.entry(line)) is None:
            erased = (tombstones.c.id == storable(line), tombstones.c.channel == self._view.channel)
            heir = self._view.value(select(tombstones.c.heir).where(*erased))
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
        skip: int = 0,
    ) -> list[Thread]:
        """Threads that were going on during `span`, the most recently active first.

        With `nick`, those that hold one of that nick's last `RECENT_LINES_OF_NICK` lines.
        """
        ids = self._thread_ids(span, statuses, skip + limit, nick, min_size)
        return self._view.threads(ids[skip:])

    def _thread_ids(
        self,
        span: Span,
        statuses: Collection[Status],
        limit: int,
        nick: str | None = None,
        min_size: int = 1,
    ) -> list[int]:
        view = self._view
        end = view.bounds(span)[1]
        if nick is not None:
            theirs = (view.during(lines, span), view.shown(lines), said_by(nick))
            recent = select(lines.c.thread).where(*theirs).order_by(lines.c.at.desc())
            joined = threads.c.id.in_(recent.limit(RECENT_LINES_OF_NICK))
            parts = [joined & unindexed(threads.c.status).in_(statuses)]
        else:
            # The index is in time order for each status, so each is read alone and then merged.
            usual, lasting = overview.active_since(view, span)
            parts = [usual & (threads.c.status == status) for status in statuses]
            parts.append(lasting & unindexed(threads.c.status).in_(statuses))
        newest = (
            select(threads.c.last_at, threads.c.id)
            .where(view.shown(threads), threads.c.at < end, threads.c.size >= min_size)
            .order_by(threads.c.last_at.desc())
            .limit(limit)
        )
        found = [row for part in parts for row in view.run(newest.where(part))]
        return [row.id for row in sorted(found, key=tuple, reverse=True)[:limit]]

    # Search. Its modules need NumPy, which is slow to import and which other queries do without.

    def search(
        self, query: Query, *, statuses: Collection[Status] = tuple(Status), limit: int = 10
    ) -> list[Hit]:
        """The first hits of `results`."""
        return self.results(query, statuses=statuses, limit=limit, count=False).hits

    def results(
        self,
        query: Query,
        *,
        statuses: Collection[Status] = tuple(Status),
        limit: int = 10,
        skip: int = 0,
        count: bool = True,
    ) -> Results:
        """A page of the matching threads by relevance. Filters alone list the newest."""
        from unbraid.archive.read import search

        wanted = search.Wanted(statuses, skip, limit, count)
        if query.terms:
            return search.by_relevance(self._view, self._meaning(), query, wanted)
        if query.nick:
            return search.by_speaker(self._view, query, wanted)
        if query == _NO_QUERY:
            return Results([], 0, is_exact=True)
        most = max(skip + limit + 1, _COUNTED_THREADS * count)
        ids = self._thread_ids(query.span, statuses, most)
        page = self._view.threads(ids[skip : skip + limit])
        first = self._view.lines(thread.id for thread in page)
        hits = [Hit(thread, thread.question or first[thread.id], 0, 1) for thread in page]
        return Results(hits, len(ids), is_exact=len(ids) < most)

    def similar(
        self, thread: Thread, limit: int = 5, *, statuses: Collection[Status] = _ANSWERED
    ) -> list[Hit]:
        """Earlier answered or solved threads that ask the same thing. None, if none is close."""
        from unbraid.archive.read.similar import similar

        opening = [entry.line for entry in self.lines_of(thread.id, limit=8)]
        return similar(self._view, self._meaning(), thread, opening, statuses, limit)

    def faq(
        self, query: Query = _NO_QUERY, *, hidden: bool = False, limit: int = 20, skip: int = 0
    ) -> Faq:
        """The questions that keep coming back, or those of them that hold the query's words."""
        from unbraid.archive.read.faq.entries import faq

        return faq(self._view, self._meaning(), query, hidden, skip, limit)

    def about(self, subject: Subject, limit: int = 1000) -> list[Entry]:
        """The last lines that name a ticket or a link, oldest first."""
        from unbraid.archive.read.references import about

        return about(self._view, subject, limit)

    def links(self, span: Span = ALL_TIME, limit: int = 50) -> list[SharedLink]:
        """The links that people shared, each once, the newest first."""
        from unbraid.archive.read.references import links

        return links(self._view, span, limit)

    def _meaning(self) -> "Meaning":
        from unbraid.archive.read.meaning import Meaning

        settings = self._settings or Settings()
        return Meaning(self._view, settings.channel(self.network, self.channel).refines, settings)

    # What happened during a span

    def digests(self, span: Span, limit: int) -> list[Digest]:
        """Of the threads with a line in `span`, the `limit` worthiest, and as many of feeds'."""
        return overview.digests(self._view, span, limit)

    def announcements(self, span: Span) -> tuple[dict[tuple[str, Feed], int], list[int]]:
        """Counts of most of them, by nick and kind, and the threads that hold the rest."""
        return overview.announcements(self._view, span)

    def lines_by_thread(self, ids: Iterable[int], span: Span) -> dict[int, list[Line]]:
        """What was said in these threads during `span`, in order."""
        return overview.lines_by_thread(self._view, ids, span)

    def retitled(self, ids: Iterable[int]) -> set[int]:
        """Those of the threads whose title a person gave."""
        return overview.retitled(self._view, ids)

    def tally(self, span: Span) -> Counter[Status]:
        """How many threads with a line in `span` have each status. A lone remark is none."""
        return overview.tally(self._view, span)

    def open_questions(self, span: Span, limit: int) -> list[OpenQuestion]:
        """Of the latest that were asked during `span`, newcomers' first, then the newest."""
        return overview.open_questions(self._view, span, limit)

    def sightings(self, queries: Collection[Query], span: Span) -> list[watched.WatchMatch]:
        """The lines of `span` with which a thread came to hold all the words of some query."""
        return list(watched.sightings(self._view, queries, span))

    # Meetings

    def notes(self, span: Span, verbs: Collection[Verb]) -> Iterator[Note]:
        """What was noted with these commands, in a meeting or outside one, the newest first."""
        return meetings.notes(self._view, span, verbs)

    def notes_outside_meetings(self, span: Span) -> Iterator[Note]:
        return meetings.notes_outside_meetings(self._view, span)

    def meetings(self, span: Span) -> Iterator[Meeting]:
        """Those that start during `span`, the newest first."""
        return meetings.meetings(self._view, span)

    def meeting(self, line: int) -> Meeting | None:
        """The meeting that holds this line."""
        return meetings.meeting_holding(self._view, storable(line))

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
        found = self._stretches(start, end, limit)
        return [topic for topic in found if topic.last_at >= seconds_of(start)]

    def headings(self, span: Span) -> dict[int, str]:
        """The titles of the topics that start during `span`, by their first line."""
        those = (self._view.during(topics, span), self._view.shown(topics))
        return {row.id: row.title for row in self._view.run(select(topics).where(*those))}

    def _stretches(self, start: int, end: int, limit: int) -> list[Stretch]:
        view, later = self._view, topics.alias()
        first = view.value(
            select(func.max(topics.c.at)).where(view.between(topics, -LATEST, min(start, end) + 1))
        )
        following = select(func.min(later.c.at)).where(
            later.c.channel == view.channel, later.c.at > topics.c.at
        )
        chosen = (
            select(topics, func.coalesce(following.scalar_subquery(), LATEST).label("until"))
            .where(view.between(topics, first or start, end), view.shown(topics))
            .order_by(topics.c.at.desc())
            .limit(limit)
            .subquery()
        )
        inside = view.between(lines, chosen.c.at, chosen.c.until) & view.shown(lines)
        # One string for each topic is far quicker to fetch than one row for each line.
        summed = (
            select(
                chosen,
                func.max(lines.c.at).label("last_at"),
                func.group_concat(lines.c.nick, "\n").label("nicks"),
                func.group_concat(lines.c.thread, "\n").label("threads"),
            )
            .outerjoin(lines, inside & unindexed(lines.c.thread).is_not(None))
            .group_by(chosen.c.id)
        )
        return [_stretch(row) for row in view.run(summed.order_by(chosen.c.at.desc()))]

    # The channel as a whole

    @property
    def revision(self) -> int:
        """Changes whenever anything is corrected, refined, filled in or erased."""
        chosen = select(channels.c.revision).where(channels.c.id == self._view.channel)
        return int(self._view.value(chosen) or 0)

    def days(self, span: Span = ALL_TIME) -> list[Day]:
        """Totals for each UTC day that `span` touches and that has talk, oldest first."""
        totals = [func.sum(days.c[n]).label(n) for n in ("lines", "asked", "answered", "solved")]
        chosen = select(days.c.day, *totals).where(self._view.days(span)).group_by(days.c.day)
        return [by_name(Day, row, day=_date(row.day)) for row in self._view.run(chosen)]

    def statistics(self, span: Span = ALL_TIME) -> "Statistics":
        # It needs the tokeniser, whose patterns are slow to compile.
        from unbraid.archive.read.statistics import statistics

        return statistics(self._view, span)

    def totals(self, span: Span) -> dict[str, int]:
        """The counts among the `statistics`, which cost far less than the rest."""
        from unbraid.archive.read.statistics import totals

        return totals(self._view, span)

    def helpers(self, span: Span, limit: int) -> dict[str, int]:
        """The people who gave the most best answers, and how many."""
        from unbraid.archive.read.statistics import helpers

        return helpers(self._view, span, limit)

    def first_day(self, span: Span = ALL_TIME) -> date | None:
        return self._one_day(func.min(days.c.day), span)

    def last_day(self, span: Span = ALL_TIME) -> date | None:
        return self._one_day(func.max(days.c.day), span)

    def _one_day(self, which: ColumnElement[int], span: Span) -> date | None:
        day = self._view.value(select(which).where(self._view.days(span)))
        return None if day is None else _date(day)

    def gaps(self, span: Span = ALL_TIME) -> list[tuple[float, float]]:
        """From when to when the bot was away, between its first visit and its latest."""
        start, end = map(seconds_of, self._view.bounds(span))
        back = func.lead(stays.c.start, type_=stays.c.start.type).over(order_by=stays.c.start)
        ours = select(stays.c.until, back.label("back"))
        gap = ours.where(stays.c.channel == self._view.channel).subquery().c
        chosen = select(gap.until, gap.back).where(gap.back > gap.until, gap.back > start)
        return [(row.until, row.back) for row in self._view.run(chosen.where(gap.until < end))]


def _date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(day)


def _stretch(row: Row[Any]) -> Stretch:
    people, sizes = (Counter(text.split("\n") if text else ()) for text in (row.nicks, row.threads))
    return by_name(
        Stretch,
        row,
        at=seconds_of(row.at),
        last_at=seconds_of(row.last_at or row.at),
        size=sizes.total(),
        people=tuple(nick for nick, _ in people.most_common()),
        threads=tuple(int(thread) for thread, _ in sizes.most_common()),
    )
