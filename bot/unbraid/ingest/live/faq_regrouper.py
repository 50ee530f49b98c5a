"""The bot's upkeep of the FAQ's stored groups."""

import subprocess
import threading
import time
from contextlib import suppress

from unbraid.archive import Archive, ChannelName
from unbraid.config import Settings
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.faq_groups import FaqRegrouping
from unbraid.ingest.edits.refine import Stopped

LONGEST = 120.0
"""The seconds that one channel may take. Refining waits meanwhile, and so may a scrub."""
_POLL = 0.1


class FaqRegrouper:
    """Looks only at the channels that have changed, and regroups at most one a call."""

    def __init__(self, archive: Archive, settings: Settings, closing: threading.Event) -> None:
        self._archive, self._settings, self._closing = archive, settings, closing
        self._seen: dict[ChannelName, object] = {}
        """Each channel's version at the last look, from the longest ago."""

    def step(self) -> bool:
        """False once no channel is left to look at. One that raises an error goes last."""
        with self._archive.reading() as store:
            states = {name: store.channel(name).state() for name in store.catalog.channels()}
        for name in [*states.keys() - self._seen.keys(), *self._seen]:
            version = (states[name].revision, states[name].last_position)
            if self._seen.get(name) != version:
                self._seen.pop(name, None)
                self._seen[name] = None  # Until it has been done without an error.
                job = FaqRegrouping.of(name, self._settings)
                if is_due := job.is_due(self._archive):
                    self._run(job)
                self._seen[name] = version
                if is_due:
                    return True
        return False

    def _run(self, job: FaqRegrouping) -> None:
        # In its own session, so that Ctrl-C reaches only the bot, which then ends it.
        with subprocess.Popen(
            job.command(self._archive), stderr=subprocess.PIPE, start_new_session=True
        ) as process:
            try:
                failure = self._failure_of(process)
            finally:
                process.kill()
        if failure:
            raise UnbraidError(f"{job.name.channel}: {failure}")

    def _failure_of(self, process: subprocess.Popen[bytes]) -> str | None:
        """Wait for the process, and say why it failed if it did."""
        deadline = time.monotonic() + LONGEST
        while time.monotonic() < deadline:
            if self._closing.is_set():
                raise Stopped
            with suppress(subprocess.TimeoutExpired):
                said = process.communicate(timeout=_POLL)[1].decode(errors="replace").splitlines()
                status = process.returncode
                return (said[-1] if said else f"exit status {status}") if status else None
        return "it took too long"
