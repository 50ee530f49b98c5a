"""Opening the archive, and its snapshots and transactions.

What needs SQLAlchemy is imported on first use, as queries do without it.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from unbraid.archive import upgrade
from unbraid.archive.connections import (
    LOCK_SECONDS,
    QUERY_SECONDS,
    ArchiveError,
    Pool,
    connect_to_read,
    connect_to_write,
    explained,
    insist,
)
from unbraid.archive.encoding import REVISION
from unbraid.archive.read import names
from unbraid.archive.read.reader import ChannelReader
from unbraid.archive.read.visibility import ClosedPeriods
from unbraid.archive.values import ChannelName
from unbraid.errors import UnbraidError

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from unbraid.archive.engines import Engines


class Archive:
    """One SQLite file. Any number of threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._readers = Pool(lambda: connect_to_read(path))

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
        self._readers.close()
        if "_engines" in vars(self):
            self._engines.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def channels(self) -> list[ChannelName]:
        with self.querying() as database:
            return names.channel_names(database)

    def channel_of(self, line: int) -> ChannelName | None:
        """Where the line is, or was before it was erased."""
        with self.querying() as database:
            return names.channel_of(database, line)

    def network_for_server(self, server: str) -> str:
        """The name under which to archive a server that the settings give no name for."""
        from unbraid.archive import catalog

        with self.writing() as connection:
            return catalog.network_for_server(connection, server)

    @contextmanager
    def reader(
        self,
        network: str,
        channel: str,
        *,
        closed: ClosedPeriods = "none",
        last_open: float | None = None,
        horizon: float | None = None,
        seconds: float | None = QUERY_SECONDS,
    ) -> Iterator[ChannelReader]:
        """One channel as it stands now, and nothing else. An unknown channel is empty.

        `closed` says which invite-only or keyed periods it shows, `horizon` how far back it sees,
        and `seconds` how long its queries may take together. The current period starts no sooner
        than `last_open`, which the archive may not have heard of yet.
        """
        with self.querying(seconds) as database:
            yield ChannelReader(database, ChannelName(network, channel), closed, horizon, last_open)

    @contextmanager
    def querying(self, seconds: float | None = None) -> Iterator[sqlite3.Connection]:
        """A read-only snapshot, for plain SQL that must end within `seconds`."""
        with explained(self.path):
            database = self._readers.take()
            try:
                database.execute("BEGIN")
                if seconds is not None:
                    deadline = time.monotonic() + seconds
                    database.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
                yield database
            finally:
                database.set_progress_handler(None, 0)
                database.rollback()
                self._readers.give_back(database)

    def reading(self) -> AbstractContextManager["Connection"]:
        """A read-only snapshot, for the writing side's look-ups."""
        return self._engines.reading()

    def writing(self, patience: float = LOCK_SECONDS) -> AbstractContextManager["Connection"]:
        """One transaction, all or nothing. Waits `patience` seconds for another writer."""
        return self._engines.writing(patience)

    def compact(self, patience: float = LOCK_SECONDS) -> None:
        """Rewrite the file and empty its log, so that no deleted byte is left in either."""
        with explained(self.path), closing(connect_to_write(self.path)) as database:
            insist(database, "VACUUM", patience)
            deadline = time.monotonic() + patience
            while database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise ArchiveError(f"{self.path}: another program is still reading old data")

    def back_up(self, target: Path) -> None:
        """Copy a consistent snapshot, while others go on writing."""
        partial = target.with_name(f"{target.name}.partial")
        try:
            partial.unlink(missing_ok=True)
            partial.touch(mode=0o600)
            with self.querying() as database, closing(sqlite3.connect(partial)) as copy:
                database.backup(copy)
            partial.replace(target)
        except OSError as error:
            raise UnbraidError(f"cannot write {target}: {error.strerror}") from None

    def _prepare(self, create: bool) -> None:
        with self.querying() as database:
            revision = upgrade.revision_of(database, self.path)
        if revision is None and not create:
            raise UnbraidError(f"{self.path} is empty, not an unbraid archive")
        if revision != REVISION:
            if revision:
                upgrade.refuse_unknown(revision, self.path)
            else:
                self.path.chmod(0o600)  # someone else may have made the empty file
            with explained(self.path), closing(connect_to_write(self.path)) as database:
                insist(database, "PRAGMA journal_mode = WAL", LOCK_SECONDS)
            with self.writing() as connection:
                if revision:
                    self.back_up(upgrade.backup_path(self.path, revision))
                upgrade.migrate(connection)
        upgrade.expire_backups(self.path)

    @cached_property
    def _engines(self) -> "Engines":
        from unbraid.archive.engines import Engines

        return Engines(self.path)
