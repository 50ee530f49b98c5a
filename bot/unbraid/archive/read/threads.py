"""A reader's queries for threads."""

from collections.abc import Collection, Iterable

from sqlalchemy import select

from unbraid.archive.encoding import storable
from unbraid.archive.read import overview
from unbraid.archive.read.lines import LineQueries
from unbraid.archive.rows import said_by
from unbraid.archive.schema import lines, threads, tombstones
from unbraid.archive.sql import unindexed
from unbraid.archive.values import Thread
from unbraid.model import Status
from unbraid.text.spans import ALL_TIME, Span

RECENT_LINES_OF_NICK = 2000


class ThreadQueries(LineQueries):
    """A part of `ChannelReader`."""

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
