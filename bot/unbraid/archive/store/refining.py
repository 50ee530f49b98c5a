"""What awaits refining in a channel, and the vectors of the lines that have been refined."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import ColumnElement, func, insert, select, update

from unbraid.archive.encoding import DAY
from unbraid.archive.schema import days, vectors
from unbraid.archive.sql import among
from unbraid.archive.store.part import Part


def earliest(one: ColumnElement[Any], other: ColumnElement[Any]) -> ColumnElement[Any]:
    """The lower of two positions, either of which may be null."""
    return func.coalesce(func.min(one, other), one, other)


class Refining(Part):
    """Each day has a position from which its lines await refining. Adding lines sets it."""

    def waiting(self) -> list[int]:
        """For each day with lines that await refining, where they start; the newest day first."""
        first = func.min(days.c.unrefined_from)
        those = (days.c.channel == self._channel, days.c.unrefined_from.is_not(None))
        chosen = select(first).where(*those).group_by(days.c.day).order_by(days.c.day.desc())
        return list(self._run(chosen).scalars())

    def request(self, first: int, last: int) -> None:
        """Have the lines at these positions and between them refined again."""
        start = earliest(days.c.unrefined_from, func.max(days.c.day * DAY, first))
        those = (days.c.day.between(first // DAY, last // DAY), days.c.last_at >= first)
        requested = update(days).where(days.c.channel == self._channel, *those)
        self._run(requested.values(unrefined_from=start))

    def vectors(self, ids: Iterable[int]) -> dict[int, bytes]:
        rows = self._run(select(vectors).where(among(vectors.c.id, ids)))
        return {row.id: row.vector for row in rows}

    def add_vectors(self, by_line: Mapping[int, bytes]) -> None:
        rows = [{"id": line, "vector": vector} for line, vector in by_line.items()]
        self._run_for_each(insert(vectors).prefix_with("OR REPLACE"), rows)
