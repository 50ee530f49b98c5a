"""Connections to the archive's file, and what their failures mean."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from unbraid.errors import UnbraidError

QUERY_SECONDS = 5.0
LOCK_SECONDS = 60.0
_POLL_SECONDS = 0.004
_WAL_BYTES = 32 * 2**20


class ArchiveError(UnbraidError):
    """The database refused: it is locked, full, damaged or too slow. Nothing was changed."""


class _Closable(Protocol):
    def close(self) -> None: ...


_Connection = TypeVar("_Connection", bound=_Closable)


class Pool(Generic[_Connection]):
    """Connections that no thread is using. SQLAlchemy's pools take longer than a small commit."""

    def __init__(self, connect: Callable[[], _Connection]) -> None:
        self._connect = connect
        self._idle: list[_Connection] = []

    def take(self) -> _Connection:
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def give_back(self, connection: _Connection) -> None:
        self._idle.append(connection)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def connect_to_read(path: Path) -> sqlite3.Connection:
    return _connect(path, "ro", QUERY_SECONDS)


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
