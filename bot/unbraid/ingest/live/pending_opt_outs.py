"""Opt-outs that the archive has yet to take, kept as empty files beside it.

The archive may be locked for minutes, and a bot that is killed meanwhile loses its queue.
"""

import hashlib
import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from unbraid.archive.store.opt_outs import OptOut
from unbraid.ingest.live.claim import locks_folder

log = logging.getLogger(__name__)


class PendingOptOuts:
    """One network's. A file's name holds the same digests as the archive would, and no nick."""

    def __init__(self, archive: Path, network: str) -> None:
        self._folder = locks_folder(archive)
        self._prefix = "opt-out-" + hashlib.sha256(network.encode().lower()).hexdigest()[:24]

    def note(self, opt_outs: Iterable[OptOut]) -> None:
        try:
            for opt_out in opt_outs:
                self._file(opt_out).touch(0o600)
        except OSError as error:
            log.warning("cannot note an opt-out in %s: %s", self._folder, error.strerror)

    def forget(self, opt_outs: Iterable[OptOut]) -> None:
        """The archive has them."""
        for opt_out in opt_outs:
            with suppress(OSError):
                self._file(opt_out).unlink()

    def all(self) -> list[OptOut]:
        names = (path.name.split("-")[-2:] for path in self._folder.glob(f"{self._prefix}-*-*"))
        return [OptOut(bytes.fromhex(who), bytes.fromhex(owner) or None) for who, owner in names]

    def _file(self, opt_out: OptOut) -> Path:
        owner = opt_out.owner or b""
        return self._folder / f"{self._prefix}-{opt_out.identity.hex()}-{owner.hex()}"
