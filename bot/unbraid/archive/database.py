"""Opening the archive, and its snapshots and transactions."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from unbraid.archive import upgrade
from unbraid.archive.connections import (
    LOCK_SECONDS,
    QUERY_SECONDS,
    ArchiveError,
    Connections,
    connect_to_write,
    damage_in,
    driver_of,
    explained,
    insist,
    require_recent_sqlite,
)
from unbraid.archive.encoding import REVISION
from unbraid.archive.new_file import new_file
from unbraid.archive.read.reader import ChannelReader
from unbraid.archive.read.visibility import ClosedPeriods
from unbraid.archive.store import Store
from unbraid.archive.values import ChannelName
from unbraid.config import Settings
from unbraid.errors import UnbraidError


class Archive:
    """One SQLite file. Any number of threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.connections = Connections(path)
        self._readers: set[ChannelReader] = set()

    @classmethod
    def open(cls, path: Path, *, create: bool = False) -> Self:
        """Check the file, and migrate it if it is older. A refusal leaves it untouched."""
        require_recent_sqlite()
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
        self.connections.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def channels(self) -> list[ChannelName]:
        with self.reading() as store:
            return store.catalog.channels()

    def channel_of(self, line: int) -> ChannelName | None:
        """Where the line is, or was before it was erased."""
        with self.reading() as store:
            return store.catalog.channel_of(line)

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
        settings: Settings | None = None,
    ) -> Iterator[ChannelReader]:
        """One channel as it stands now, and nothing else. An unknown channel is empty.

        `closed` says which invite-only or keyed periods it shows, `horizon` how far back it sees,
        and `seconds` how long its queries may take together. The current period starts no sooner
        than `last_open`, which the archive may not have heard of yet. `settings` say whether
        search may use the sentence encoder, and where that is.
        """
        with self.reading(seconds) as store:
            name = ChannelName(network, channel)
            self._readers.add(reader := store.reader(name, closed, horizon, last_open, settings))
            try:
                yield reader
            finally:
                self._readers.remove(reader)

    @property
    def has_readers(self) -> bool:
        """Whether a `reader` is open in this process, as one is while a page is being made."""
        return bool(self._readers)

    @contextmanager
    def reading(self, seconds: float | None = None) -> Iterator[Store]:
        """A read-only snapshot that hides nothing. What users see comes from `reader`."""
        with self.connections.reading(seconds) as connection:
            yield Store(connection)

    @contextmanager
    def writing(self, patience: float = LOCK_SECONDS) -> Iterator[Store]:
        """One transaction, all or nothing. Waits `patience` seconds for another writer."""
        with self.connections.writing(patience) as connection:
            yield Store(connection)

    def compact(self, patience: float = LOCK_SECONDS) -> None:
        """Rewrite the file and empty its log, so that no deleted byte is left in either."""
        with explained(self.path), closing(connect_to_write(self.path)) as database:
            insist(database, "VACUUM", patience)
            deadline = time.monotonic() + patience
            while database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise ArchiveError(f"{self.path}: another program is still reading old data")

    def back_up(self, target: Path, *, verify: bool = True) -> None:
        """Copy a consistent snapshot, while others go on writing. A damaged copy is not kept.

        It holds nothing that was erased, even if the archive has yet to be scrubbed.
        """
        with new_file(target) as partial, closing(sqlite3.connect(partial)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            with self.connections.reading() as source:
                upgrade.revision_of(source, self.path)  # The first read fixes the snapshot.
                try:
                    # In steps, between which Ctrl-C is heard.
                    driver_of(source).backup(copy, pages=4096, progress=lambda *_: None)
                    _scrub_copy(copy)
                except sqlite3.OperationalError as error:
                    raise UnbraidError(f"cannot write {target}: {error}") from None
                if verify:
                    self._verify(copy)

    def _verify(self, copy: sqlite3.Connection) -> None:
        if faults := damage_in(copy):
            raise ArchiveError(f"{self.path} is damaged, so no backup was made: {faults[0]}")
        _tell_indexes(copy, "integrity-check")
        copy.rollback()

    def _prepare(self, create: bool) -> None:
        with self.connections.reading() as connection:
            revision = upgrade.revision_of(connection, self.path)
        if revision is None and not create:
            raise UnbraidError(f"{self.path} is empty, not an unbraid archive")
        if revision != REVISION:
            if revision:
                upgrade.refuse_unknown(revision, self.path)
                if not all(os.access(each, os.W_OK) for each in (self.path, self.path.parent)):
                    raise UnbraidError(
                        f"{self.path} has an older format and is read-only; "
                        "copy it to where it can be upgraded"
                    )
            else:
                self.path.chmod(0o600)  # someone else may have made the empty file
            with explained(self.path), closing(connect_to_write(self.path)) as database:
                insist(database, "PRAGMA journal_mode = WAL", LOCK_SECONDS)
            with self.connections.writing(LOCK_SECONDS) as connection:
                if revision:
                    self.back_up(upgrade.backup_path(self.path, revision), verify=False)
                upgrade.migrate(connection)
        upgrade.delete_backups(self.path, upgrade.BACKUP_DAYS)


def _scrub_copy(copy: sqlite3.Connection) -> None:
    if copy.execute("SELECT 1 FROM channels WHERE unscrubbed").fetchall():
        _tell_indexes(copy, "optimize")
        copy.execute("UPDATE channels SET unscrubbed = 0")
        copy.commit()
        copy.execute("VACUUM")


def _tell_indexes(database: sqlite3.Connection, command: str) -> None:
    indexes = "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % fts5(%'"
    for (name,) in database.execute(indexes).fetchall():
        database.execute(f"INSERT INTO {name} ({name}) VALUES (?)", [command])
