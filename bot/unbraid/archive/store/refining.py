"""What awaits refining in a channel, and the vectors of the lines that the refiner has read."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import delete, exists, func, insert, select

from unbraid.archive.encoding import DAY, LATEST
from unbraid.archive.prepared import Prepared
from unbraid.archive.schema import days, lines, unrefined, vectors
from unbraid.archive.sql import among, unindexed
from unbraid.archive.store.part import StorePart
from unbraid.model import SPOKEN

_ADD_VECTOR = Prepared(insert(vectors).prefix_with("OR REPLACE"))


class Refining(StorePart):
    """Keeps the ranges of positions that await refining.

    The last range never ends, so a line that is appended awaits refining with nothing written.
    A line's number is how many of the channel's spoken lines come before it.
    """

    def waiting(self) -> list[range]:
        """The numbers of the lines that await refining, in order."""
        chosen = select(unrefined).where(unrefined.c.channel == self._channel)
        rows = self._run(chosen.order_by(unrefined.c.start)).all()
        numbers = (range(self._number_at(row.start), self._number_at(row.until)) for row in rows)
        return [each for each in numbers if each]

    def positions(self, numbers: range) -> dict[int, int]:
        """Where the lines with these numbers are, as far as there are so many."""
        total = func.sum(func.sum(days.c.lines)).over(order_by=days.c.day)
        by_day = select(days.c.day, total.label("total"), func.sum(days.c.lines).label("own"))
        totals = by_day.where(days.c.channel == self._channel).group_by(days.c.day).subquery()
        reached = select(totals).where(totals.c.total > numbers.start).order_by(totals.c.day)
        if (day := self._run(reached.limit(1)).first()) is None:
            return {}
        spoken = (lines.c.channel == self._channel, lines.c.kind.in_(SPOKEN))
        chosen = select(lines.c.at).where(*spoken, lines.c.at >= day.day * DAY).order_by(lines.c.at)
        chosen = chosen.offset(numbers.start - (day.total - day.own)).limit(len(numbers))
        return dict(zip(numbers, self._run(chosen).scalars().all(), strict=False))

    def request(self, start: int, until: int = LATEST) -> None:
        """Have the lines from one position up to another refined again."""
        touching = self._take(start, until)
        self._add(min([start, *touching]), max([until, *touching]))

    def finish(self, start: int, until: int) -> None:
        """Record that the lines from one position up to another are refined."""
        touching = self._take(start, until)
        self._add(min([start, *touching]), start)
        self._add(until, max([until, *touching]))
        inside = (lines.c.at >= unrefined.c.start, lines.c.at < unrefined.c.until)
        emptied = ~exists().where(lines.c.channel == self._channel, *inside)
        ours = (unrefined.c.channel == self._channel, unrefined.c.until < LATEST)
        self._run(delete(unrefined).where(*ours, emptied))

    def vectors(self, ids: Iterable[int]) -> dict[int, bytes]:
        return dict(self._run(select(vectors).where(among(vectors.c.id, ids))).all())

    def texts_to_encode(self, first: int, last: int) -> Sequence[str]:
        """Those of the tagged lines from one position to another that have no vector yet."""
        inside = (lines.c.channel == self._channel, lines.c.at.between(first, last))
        wanted = (
            unindexed(lines.c.thread).is_not(None),
            ~exists().where(vectors.c.id == lines.c.id),
        )
        return self._run(select(lines.c.text).where(*inside, *wanted)).scalars().all()

    def add_vectors(self, by_line: Mapping[int, bytes]) -> None:
        rows = [{"id": line, "vector": vector} for line, vector in by_line.items()]
        _ADD_VECTOR.run(self._connection, rows)

    def _number_at(self, position: int) -> int:
        day = position // DAY
        earlier_days = (days.c.channel == self._channel, days.c.day < day)
        that_day = (lines.c.at >= max(day * DAY, -LATEST), lines.c.at < position)
        spoken = (lines.c.channel == self._channel, lines.c.kind.in_(SPOKEN))
        counts = (
            select(func.total(days.c.lines)).where(*earlier_days),
            select(func.count()).where(*spoken, *that_day),
        )
        return sum(int(self._run(count).scalar_one()) for count in counts)

    def _take(self, start: int, until: int) -> list[int]:
        """Delete the ranges that touch this one, and return all their ends."""
        touching = (unrefined.c.start <= until, unrefined.c.until >= start)
        taken = delete(unrefined).where(unrefined.c.channel == self._channel, *touching)
        rows = self._run(taken.returning(unrefined.c.start, unrefined.c.until))
        return [end for row in rows for end in row]

    def _add(self, start: int, until: int) -> None:
        if start < until:
            self._run(insert(unrefined).values(channel=self._channel, start=start, until=until))
