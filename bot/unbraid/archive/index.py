"""Keeping the full-text indexes in step with the lines."""

from collections.abc import Iterable

from sqlalchemy import Connection, column, insert, literal_column, table

from unbraid.archive.fulltext import ALL_LINES, SOLVED_LINES, indexed, row_of
from unbraid.archive.prepared import Prepared
from unbraid.model import Line


class Index:
    def __init__(self, name: str) -> None:
        self._table = table(name, column(name), column("rowid"), column("text"))
        self._control = self._table.c[name]
        self._add = Prepared(insert(self._table), ["rowid", "text"])
        self._remove = Prepared(
            insert(self._table).values({name: literal_column("'delete'")}), ["rowid", "text"]
        )

    def add(self, connection: Connection, channel: int, lines: Iterable[Line]) -> None:
        self._add.run_many(connection, _rows(channel, lines))

    def remove(self, connection: Connection, channel: int, lines: Iterable[Line]) -> None:
        self._remove.run_many(connection, _rows(channel, lines))

    def rewrite(self, connection: Connection) -> None:
        """A removed word stays in the index, marked as removed, until this."""
        connection.execute(insert(self._table).values({self._control: "optimize"}))

    def verify(self, connection: Connection) -> None:
        connection.execute(insert(self._table).values({self._control: "integrity-check"}))


def _rows(channel: int, lines: Iterable[Line]) -> list[tuple[int, str]]:
    base = row_of(channel, 0)
    return [(base + line.id, indexed(line.text)) for line in lines]


LINES = Index(ALL_LINES)
SOLUTIONS = Index(SOLVED_LINES)
