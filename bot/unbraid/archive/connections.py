"""Transactions on the archive's file, and what their failures mean."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from unbraid.errors import UnbraidError

QUERY_SECONDS = 5.0
LOCK_SECONDS = 60.0
_POLL_SECONDS = 0.004
_WAL_BYTES = 32 * 2**20

DatabaseFailure = DBAPIError
"""What a refusal is inside a transaction. It must not be caught there."""


class ArchiveError(UnbraidError):
    """The database refused: it is locked, full, damaged or too slow. Nothing was changed."""


class Connections:
    """Two pools of connections to one file: those that can only read, and those that write."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._readers = _engine(lambda: _connect(path, "ro", QUERY_SECONDS))
        self._writers = _engine(lambda: connect_to_write(path))

    @contextmanager
    def reading(self, seconds: float | None = None) -> Iterator[Connection]:
        """A snapshot, whose queries must end within `seconds` from now."""
        with self._transaction(self._readers, "BEGIN", QUERY_SECONDS) as connection:
            database = driver_of(connection)
            if seconds is not None:
                deadline = time.monotonic() + seconds
                database.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            try:
                yield connection
            finally:
                if not connection.invalidated:
                    database.set_progress_handler(None, 0)

    @contextmanager
    def writing(self, patience: float) -> Iterator[Connection]:
        """One transaction, all or nothing. Waits `patience` seconds for another writer."""
        with self._transaction(self._writers, "BEGIN IMMEDIATE", patience) as connection:
            yield connection

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()  # Last, as only a writer can empty the log into the file.

    @contextmanager
    def _transaction(self, engine: Engine, begin: str, patience: float) -> Iterator[Connection]:
        with explained(self._path), engine.connect() as connection, connection.begin():
            insist(driver_of(connection), begin, patience)
            yield connection


def _engine(connect: Callable[[], sqlite3.Connection]) -> Engine:
    # Parameters are hidden, or chat would reach a log through an error message.
    return create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, pool_size=0, hide_parameters=True
    )


def driver_of(connection: Connection) -> sqlite3.Connection:
    """The driver's own connection, for what is not a query: locks, deadlines and backups."""
    driver = connection.connection.dbapi_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


def connect_to_write(path: Path) -> sqlite3.Connection:
    # SQLite's own wait backs off until it misses the gaps between an import's batches.
    database = _connect(path, "rw", _POLL_SECONDS)
    insist(database, "PRAGMA synchronous = NORMAL", LOCK_SECONDS)
    database.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")
    database.execute("PRAGMA temp_store = FILE")
    return database


def _connect(path: Path, mode: str, timeout: float) -> sqlite3.Connection:
    # With no isolation level the driver leaves transactions to us, so DDL rolls back too.
    return sqlite3.connect(
        f"{path.as_uri()}?mode={mode}",
        uri=True,
        timeout=timeout,
        isolation_level=None,
        check_same_thread=False,
    )


def insist(database: sqlite3.Connection, statement: str, patience: float) -> None:
    """Run the statement, trying again for `patience` seconds while another holds the lock."""
    deadline = time.monotonic() + patience
    while True:
        try:
            database.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS / 4)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the database's refusals into errors for people. A fault of ours passes unchanged."""
    try:
        yield
    except Exception as error:
        cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's
        match getattr(cause, "sqlite_errorcode", None):
            case sqlite3.SQLITE_NOTADB:
                raise UnbraidError(f"{path} is not an unbraid archive") from None
            case sqlite3.SQLITE_INTERRUPT:
                raise ArchiveError("that query takes too long; narrow it") from None
            case None | sqlite3.SQLITE_ERROR:
                raise
        raise ArchiveError(f"{path}: {cause}") from None
