"""One bot's sole right to record a channel, kept in files beside the archive."""

import hashlib
import logging
import os
from pathlib import Path

from filelock import FileLock, Timeout

from unbraid.archive import ChannelName
from unbraid.errors import UnbraidError

log = logging.getLogger(__name__)


def locks_folder(archive: Path) -> Path:
    return archive.with_name(f"{archive.name}-locks")


class Claim:
    """A lock on one channel, and the time of a join that the archive does not know of yet.

    That time survives a kill, and a locked archive, so that the lines lost lie in a recorded gap.
    """

    def __init__(self, archive: Path, name: ChannelName) -> None:
        folder = locks_folder(archive)
        folder.mkdir(mode=0o700, exist_ok=True)
        stem = hashlib.sha256(f"{name.network} {name.channel}".encode().lower()).hexdigest()[:24]
        self._lock = FileLock(folder / stem, thread_local=False)
        self._join = folder / f"{stem}.joined"
        self._is_recorded = False
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            place = f"{name.channel} on {name.network} in {archive}"
            raise UnbraidError(f"another bot is already recording {place}") from None

    def unrecorded_join(self) -> float | None:
        return self._join.stat().st_mtime if self._join.exists() else None

    def note_join(self, at: float) -> None:
        if self._is_recorded or self._join.exists():
            return
        try:
            self._join.touch()
            os.utime(self._join, (at, at))
        except OSError as error:
            log.warning("cannot write %s: %s", self._join, error.strerror)

    def forget_join(self) -> None:
        """The archive has all that there is to know of it."""
        if not self._is_recorded:
            self._is_recorded = True
            self._join.unlink(missing_ok=True)

    def release(self) -> None:
        self._lock.release()
