"""Transactions on the archive's file, and what their failures mean."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, QueuePool, create_engine
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.exc import DBAPIError

from unbraid.errors import UnbraidError

MINIMUM_SQLITE = (3, 35)
QUERY_SECONDS = 5.0
LOCK_SECONDS = 60.0
_POLL_SECONDS = 0.004
_WAL_BYTES = 32 * 2**20

DatabaseFailure = (DBAPIError, sqlite3.Error)
"""What a refusal is inside a transaction. It must not be caught there."""


class ArchiveError(UnbraidError):
    """The database refused: it is locked, full, damaged or too slow. Nothing was changed."""


class _Compiler(SQLiteCompiler):
    """Writes out a query's `with_hint`, such as `INDEXED BY`, which SQLAlchemy's own leaves out."""

    def get_from_hint_text(self, table: object, text: str | None) -> str | None:
        return text


class Connections:
    """Two pools of connections to one file: those that can only read, and those that write."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._readers = (
            _engine(lambda: _connect(path, "ro", QUERY_SECONDS))
            if os.access(path.parent, os.W_OK) or not path.exists()
            else _engine(lambda: _connect_in_read_only_folder(path), pooled=False)
        )
        self._writers = _engine(lambda: connect_to_write(path))
        # Going through the pool would be a twentieth of the cost of a line that comes alone.
        self._kept_writers: list[Connection] = []

    @contextmanager
    def reading(self, seconds: float | None = None) -> Iterator[Connection]:
        """A snapshot, whose queries must end within `seconds` from now."""
        with explained(self._path), self._readers.connect() as connection, connection.begin():
            database = driver_of(connection)
            insist(database, "BEGIN", QUERY_SECONDS)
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
        with explained(self._path):
            connection = self._writer()
            try:
                with connection.begin():
                    insist(driver_of(connection), "BEGIN IMMEDIATE", patience)
                    yield connection
            except BaseException:
                connection.close()  # This also rolls back after a commit that failed.
                raise
            self._kept_writers.append(connection)

    def close(self) -> None:
        self._readers.dispose()
        while self._kept_writers:
            self._kept_writers.pop().close()
        self._writers.dispose()  # Last, as only a writer can empty the log into the file.

    def _writer(self) -> Connection:
        try:
            return self._kept_writers.pop()
        except IndexError:
            return self._writers.connect()


def _engine(connect: Callable[[], sqlite3.Connection], pooled: bool = True) -> Engine:
    pool = {"poolclass": QueuePool, "pool_size": 0} if pooled else {"poolclass": NullPool}
    # Parameters are hidden, or chat would reach a log through an error message.
    engine = create_engine("sqlite://", creator=connect, hide_parameters=True, **pool)
    engine.dialect.statement_compiler = _Compiler
    return engine


def require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < MINIMUM_SQLITE:
        needed, found = (
            ".".join(map(str, each)) for each in (MINIMUM_SQLITE, sqlite3.sqlite_version_info)
        )
        raise UnbraidError(f"unbraid needs SQLite {needed} or later, and this Python has {found}")


def damage_in(database: sqlite3.Connection) -> list[str]:
    """What SQLite finds wrong with the file's pages and indexes."""
    report = (row for (row,) in database.execute("PRAGMA integrity_check"))
    # Version 3.44 tries to write in order to check a full-text index, and reports that it may not.
    return [row for row in report if row != "ok" and not row.endswith("a readonly database")]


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


def _connect_in_read_only_folder(path: Path) -> sqlite3.Connection:
    """SQLite cannot make its lock file there. With no log, no program is writing just now."""
    is_in_use = path.with_name(f"{path.name}-wal").exists()
    return _connect(path, "ro" if is_in_use else "ro&immutable=1", QUERY_SECONDS)


def _connect(path: Path, mode: str, timeout: float) -> sqlite3.Connection:
    # With no isolation level the driver leaves transactions to us, so DDL rolls back too.
    database = sqlite3.connect(
        f"{path.as_uri()}?mode={mode}",
        uri=True,
        timeout=timeout,
        isolation_level=None,
        check_same_thread=False,
    )
    # One damaged byte must not make every line around it unreadable. `check` reports it.
    database.text_factory = partial(str, encoding="utf-8", errors="replace")
    return database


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
        if isinstance(cause, UnicodeDecodeError) and cause.object.startswith(b"malformed database"):
            raise ArchiveError(f"{path} is damaged: its schema cannot be read") from None
        match getattr(cause, "sqlite_errorcode", None):
            case sqlite3.SQLITE_NOTADB:
                raise UnbraidError(f"{path} is not an unbraid archive") from None
            case sqlite3.SQLITE_INTERRUPT:
                raise ArchiveError("that query takes too long; narrow it") from None
            case None | sqlite3.SQLITE_ERROR:
                raise
            case code if code & 0xFF == sqlite3.SQLITE_CORRUPT:
                raise ArchiveError(f"{path} is damaged: {cause}") from None
        raise ArchiveError(f"{path}: {cause}") from None
