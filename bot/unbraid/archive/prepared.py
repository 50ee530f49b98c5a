"""Statements that are compiled once, for the few that run for every batch."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ClauseElement, Connection
from sqlalchemy.dialects import sqlite


class Prepared:
    """Takes its parameters as plain tuples, in the statement's order; or `by_name`, as dicts.

    SQLAlchemy's own handling of a call and of each row's parameters costs more than the insert.
    """

    def __init__(
        self, statement: ClauseElement, columns: Sequence[str] | None = None, by_name: bool = False
    ) -> None:
        dialect = sqlite.dialect(paramstyle="named" if by_name else "qmark")
        self._sql = str(statement.compile(dialect=dialect, column_keys=columns))

    def run(self, connection: Connection, *parameters: object) -> list[Any]:
        return driver_of(connection).execute(self._sql, parameters).fetchall()

    def run_many(
        self, connection: Connection, rows: Sequence[tuple[Any, ...] | dict[str, Any]]
    ) -> None:
        if rows:
            driver_of(connection).executemany(self._sql, rows)


def driver_of(connection: Connection) -> sqlite3.Connection:
    driver = connection.connection.dbapi_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver
