"""A reader's queries for topics."""

from collections import Counter
from typing import Any

from sqlalchemy import Row, func, select

from unbraid.archive.encoding import LATEST, seconds_of
from unbraid.archive.read.lines import LineQueries
from unbraid.archive.schema import lines, topics
from unbraid.archive.sql import by_name, unindexed
from unbraid.archive.values import Stretch
from unbraid.text.spans import ALL_TIME, Span


class TopicQueries(LineQueries):
    """A part of `ChannelReader`."""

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
