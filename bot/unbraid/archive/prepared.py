"""Statements that are compiled once, for the few that run for every batch."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ClauseElement, Connection, CursorResult
from sqlalchemy.dialects import sqlite


class Prepared:
    """Takes its parameters as plain tuples, in the statement's order.

    SQLAlchemy's own handling of each row's parameters costs more than SQLite's insert.
    """

    def __init__(self, statement: ClauseElement, columns: Sequence[str] | None = None) -> None:
        self._sql = str(statement.compile(dialect=sqlite.dialect(), column_keys=columns))

    def run(self, connection: Connection, *parameters: object) -> CursorResult[*tuple[Any, ...]]:
        return connection.exec_driver_sql(self._sql, parameters)

    def run_many(self, connection: Connection, rows: list[tuple[Any, ...]]) -> None:
        if rows:
            connection.exec_driver_sql(self._sql, rows)
