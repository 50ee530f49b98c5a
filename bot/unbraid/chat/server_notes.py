"""What servers have told the bot that must outlast a restart, in a file beside the archive."""

import logging
import time
from pathlib import Path

import msgspec
from msgspec import Struct

from unbraid.archive.new_file import new_file
from unbraid.errors import UnbraidError

log = logging.getLogger(__name__)


class _TlsPolicy(Struct, frozen=True):
    port: int
    until: float


class _Notes(Struct):
    sts: dict[str, _TlsPolicy] = {}
    """By host."""
    renamed: dict[str, dict[str, str]] = {}
    """For each network: what each configured channel is called now."""


class ServerNotes:
    """The hosts that demand TLS, and the channels that were renamed.

    The file is read at each use, as several bots may share an archive.
    """

    def __init__(self, archive: Path) -> None:
        self._path = archive.with_name(f"{archive.name}-servers.json")

    def tls_port(self, host: str) -> int | None:
        """The port on which the host must be reached with TLS, while its STS policy lasts."""
        policy = self._read().sts.get(host.lower())
        return policy.port if policy and time.time() < policy.until else None

    def require_tls(self, host: str, port: int, seconds: int) -> None:
        notes = self._read()
        notes.sts[host.lower()] = _TlsPolicy(port, time.time() + seconds)
        self._write(notes)

    def new_names(self, network: str) -> dict[str, str]:
        return self._read().renamed.get(network, {})

    def rename(self, network: str, channel: str, new_name: str) -> None:
        notes = self._read()
        notes.renamed.setdefault(network, {})[channel] = new_name
        self._write(notes)

    def _read(self) -> _Notes:
        try:
            return msgspec.json.decode(self._path.read_text("utf-8-sig"), type=_Notes)
        except FileNotFoundError:
            return _Notes()
        except (OSError, UnicodeError, msgspec.DecodeError) as error:
            raise UnbraidError(f"cannot read {self._path}: {error}; mend or delete it") from None

    def _write(self, notes: _Notes) -> None:
        try:
            with new_file(self._path) as partial:
                partial.write_bytes(msgspec.json.encode(notes))
        except UnbraidError as error:
            log.warning("%s", error)
