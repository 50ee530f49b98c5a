"""The writing side's transactions, through SQLAlchemy."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, QueuePool, create_engine

from unbraid.archive.connections import connect_to_read, connect_to_write, explained, insist
from unbraid.archive.prepared import driver_of


class Engines:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._readers = _engine(lambda: connect_to_read(path))
        self._writers = _engine(lambda: connect_to_write(path))

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with explained(self._path), self._readers.connect() as connection:
            driver_of(connection).execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self, patience: float) -> Iterator[Connection]:
        with explained(self._path), self._writers.begin() as connection:
            insist(driver_of(connection), "BEGIN IMMEDIATE", patience)
            yield connection

    def dispose(self) -> None:
        self._readers.dispose()
        self._writers.dispose()


def _engine(connect: Callable[[], sqlite3.Connection]) -> Engine:
    return create_engine(
        "sqlite://",
        creator=connect,
        poolclass=QueuePool,
        pool_use_lifo=True,
        max_overflow=-1,
        hide_parameters=True,  # chat must not reach a log through an error message
    )
