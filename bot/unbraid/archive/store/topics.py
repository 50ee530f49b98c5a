"""A channel's topics: one row for each, at the position of its first line."""

from collections.abc import Collection, Iterable

from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from unbraid.archive.prepared import Prepared
from unbraid.archive.schema import lines, topics
from unbraid.archive.sql import among
from unbraid.archive.store.part import StorePart
from unbraid.model import Topic

_PLACE = ("id", "channel", "at", "closed")
_new = insert(topics).from_select(
    [*_PLACE, "title"],
    select(*lines.c[_PLACE], bindparam("heading")).where(lines.c.id == bindparam("first_line")),
)
_SAVE = Prepared(
    _new.on_conflict_do_update(set_={"title": _new.excluded.title}, where=topics.c.thread.is_(None))
)
_RETITLE = Prepared(
    update(topics).where(topics.c.channel == bindparam("ours"), topics.c.at == bindparam("start"))
)


class Topics(StorePart):
    """Stores where topics start, and their titles."""

    def starts(self, first: int, last: int) -> dict[int, int]:
        """By id, the positions of the topics that reach into this range, and of the next one."""
        ours = topics.c.channel == self._channel
        holding = select(func.max(topics.c.at)).where(ours, topics.c.at <= first).scalar_subquery()
        next_one = select(func.min(topics.c.at)).where(ours, topics.c.at > last).scalar_subquery()
        reach = topics.c.at.between(func.coalesce(holding, first), func.coalesce(next_one, last))
        rows = self._run(select(topics).where(ours, reach).order_by(topics.c.at))
        return {row.id: row.at for row in rows}

    def titled_after(self, threads: Collection[int]) -> list[int]:
        """The positions of the topics that have their titles from these threads."""
        return list(self._run(select(topics.c.at).where(among(topics.c.thread, threads))).scalars())

    def retitle(self, start: int, title: str, thread: int | None) -> None:
        """Title the topic at this position, after a thread or not."""
        row = {"ours": self._channel, "start": start, "title": title, "thread": thread}
        _RETITLE.run(self._connection, [row])

    def save(self, found: Iterable[Topic]) -> None:
        """A topic that is titled after a thread keeps that title."""
        rows = [{"first_line": topic.first_line, "heading": topic.title} for topic in found]
        _SAVE.run(self._connection, rows)

    def drop(self, first: int, last: int) -> None:
        """Those that start at these positions or between them."""
        those = (topics.c.channel == self._channel, topics.c.at.between(first, last))
        self._run(delete(topics).where(*those))
