"""The writing side's transactions, through SQLAlchemy."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine

from unbraid.archive.connections import (
    QUERY_SECONDS,
    Pool,
    connect_to_read,
    connect_to_write,
    explained,
    insist,
)
from unbraid.archive.prepared import driver_of


class Engines:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._readers = _pool(lambda: connect_to_read(path))
        self._writers = _pool(lambda: connect_to_write(path))

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction(self._readers, "BEGIN", QUERY_SECONDS)

    def writing(self, patience: float) -> AbstractContextManager[Connection]:
        return self._transaction(self._writers, "BEGIN IMMEDIATE", patience)

    def close(self) -> None:
        self._readers.close()
        self._writers.close()  # Last, as only a writer can empty the log into the file.

    @contextmanager
    def _transaction(
        self, pool: Pool[Connection], begin: str, patience: float
    ) -> Iterator[Connection]:
        with explained(self._path):
            connection = pool.take()
            try:
                connection.begin()
                insist(driver_of(connection), begin, patience)
                yield connection
                connection.commit()
            except BaseException:
                connection.rollback()
                # After a failed commit SQLAlchemy takes the transaction for ended. SQLite may not.
                driver_of(connection).rollback()
                raise
            finally:
                pool.give_back(connection)


def _pool(connect: Callable[[], sqlite3.Connection]) -> Pool[Connection]:
    # Chat must not reach a log through an error message.
    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool, hide_parameters=True)
    return Pool(engine.connect)
