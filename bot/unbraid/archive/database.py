"""Opening the archive, and its connections and transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, Engine, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from unbraid.archive import catalog, schema, upgrade
from unbraid.archive.prepared import driver_of
from unbraid.archive.reader import ChannelReader
from unbraid.archive.values import ChannelName
from unbraid.archive.view import ClosedPeriods
from unbraid.errors import UnbraidError

QUERY_SECONDS = 5.0
LOCK_SECONDS = 60.0
_POLL_SECONDS = 0.004
_WAL_BYTES = 32 * 2**20


class ArchiveError(UnbraidError):
    """The database refused: it is locked, full, damaged or too slow. Nothing was changed."""


class Archive:
    """One SQLite file. Any number of threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._readers = self._engine("ro", timeout=QUERY_SECONDS)
        # SQLite's own wait backs off until it misses the gaps between an import's batches.
        self._writers = self._engine("rw", timeout=_POLL_SECONDS)

    @classmethod
    def open(cls, path: Path, *, create: bool = False) -> Self:
        """Check the file, and migrate it if it is older. A refusal leaves it untouched."""
        archive = cls(path.resolve())
        try:
            if create and not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
            if not path.is_file():
                raise UnbraidError(f"there is no archive at {path}")
            with ExitStack() as on_failure:
                on_failure.callback(archive.close)
                archive._prepare(create)
                on_failure.pop_all()
        except OSError as error:
            raise UnbraidError(f"cannot open {path}: {error.strerror}") from None
        return archive

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def channels(self) -> list[ChannelName]:
        with self.reading() as connection:
            return catalog.channel_names(connection)

    def channel_of(self, line: int) -> ChannelName | None:
        """Where the line is, or was before it was erased."""
        with self.reading() as connection:
            return catalog.channel_of(connection, line)

    def network_for_server(self, server: str) -> str:
        """The name under which to archive a server that the settings give no name for."""
        with self.writing() as connection:
            return catalog.network_for_server(connection, server)

    @contextmanager
    def reader(
        self,
        network: str,
        channel: str,
        *,
        closed: ClosedPeriods = "none",
        horizon: float | None = None,
        seconds: float | None = QUERY_SECONDS,
    ) -> Iterator[ChannelReader]:
        """One channel as it stands now, and nothing else. An unknown channel is empty.

        `closed` says which invite-only or keyed periods it shows, `horizon` how far back it sees,
        and `seconds` how long its queries may take together.
        """
        with self.reading(seconds) as connection:
            yield ChannelReader(connection, ChannelName(network, channel), closed, horizon)

    @contextmanager
    def reading(self, seconds: float | None = None) -> Iterator[Connection]:
        """A read-only snapshot."""
        with self._explained(), self._readers.connect() as connection:
            driver = driver_of(connection)
            if seconds is not None:
                deadline = time.monotonic() + seconds
                driver.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            try:
                driver.execute("BEGIN")
                yield connection
            finally:
                driver.set_progress_handler(None, 0)

    @contextmanager
    def writing(self, patience: float = LOCK_SECONDS) -> Iterator[Connection]:
        """One transaction, all or nothing. Waits `patience` seconds for another writer."""
        with self._explained(), self._writers.begin() as connection:
            _insist(driver_of(connection), "BEGIN IMMEDIATE", patience)
            yield connection

    def compact(self, patience: float = LOCK_SECONDS) -> None:
        """Rewrite the file and empty its log, so that no deleted byte is left in either."""
        with self._explained(), self._writers.connect() as connection:
            driver = driver_of(connection)
            _insist(driver, "VACUUM", patience)
            deadline = time.monotonic() + patience
            while driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise ArchiveError(f"{self.path}: another program is still reading old data")

    def back_up(self, target: Path) -> None:
        """Copy a consistent snapshot, while others go on writing."""
        partial = target.with_name(f"{target.name}.partial")
        try:
            partial.unlink(missing_ok=True)
            partial.touch(mode=0o600)
            with self.reading() as connection, closing(sqlite3.connect(partial)) as copy:
                driver_of(connection).backup(copy)
            partial.replace(target)
        except OSError as error:
            raise UnbraidError(f"cannot write {target}: {error.strerror}") from None

    def _prepare(self, create: bool) -> None:
        with self.reading() as connection:
            revision = upgrade.revision_of(connection, self.path)
        if revision is None and not create:
            raise UnbraidError(f"{self.path} is empty, not an unbraid archive")
        if revision != schema.REVISION:
            if revision:
                upgrade.refuse_unknown(revision, self.path)
            else:
                self.path.chmod(0o600)  # someone else may have made the empty file
            with self._explained(), self._writers.connect() as connection:
                _insist(driver_of(connection), "PRAGMA journal_mode = WAL", LOCK_SECONDS)
            with self.writing() as connection:
                if revision:
                    self.back_up(upgrade.backup_path(self.path, revision))
                upgrade.migrate(connection)
        upgrade.expire_backups(self.path)

    def _engine(self, mode: str, timeout: float) -> Engine:
        def connect() -> sqlite3.Connection:
            # With no isolation level the driver leaves transactions to us, so DDL rolls back too.
            driver = sqlite3.connect(
                f"{self.path.as_uri()}?mode={mode}",
                uri=True,
                timeout=timeout,
                isolation_level=None,
                check_same_thread=False,
            )
            if mode == "rw":
                _insist(driver, "PRAGMA synchronous = NORMAL", LOCK_SECONDS)
                driver.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")
                driver.execute("PRAGMA temp_store = FILE")
            return driver

        return create_engine(
            "sqlite://",
            creator=connect,
            poolclass=QueuePool,
            pool_use_lifo=True,
            max_overflow=-1,
            hide_parameters=True,  # chat must not reach a log through an error message
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            match getattr(cause, "sqlite_errorcode", None):
                case sqlite3.SQLITE_NOTADB:
                    raise UnbraidError(f"{self.path} is not an unbraid archive") from None
                case sqlite3.SQLITE_INTERRUPT:
                    raise ArchiveError("that query takes too long; narrow it") from None
                case None | sqlite3.SQLITE_ERROR:
                    raise
            raise ArchiveError(f"{self.path}: {cause}") from None


def _insist(driver: sqlite3.Connection, statement: str, patience: float) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            driver.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS / 4)
