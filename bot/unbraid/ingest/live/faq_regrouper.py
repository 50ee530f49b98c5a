"""The bot's upkeep of the FAQ's stored groups."""

import logging
import subprocess
import threading

from unbraid.archive import Archive, ChannelName
from unbraid.config import Settings
from unbraid.ingest.edits.faq_groups import FaqRegrouping

log = logging.getLogger(__name__)

_POLL = 0.1


class FaqRegrouper:
    """Looks only at the channels that have changed, and regroups at most one a call."""

    def __init__(self, archive: Archive, settings: Settings, closing: threading.Event) -> None:
        self._archive, self._settings, self._closing = archive, settings, closing
        self._seen: dict[ChannelName, object] = {}
        """Each channel's version at the last look, from the longest ago."""

    def step(self) -> bool:
        """False once no channel is left to look at."""
        with self._archive.reading() as store:
            states = {name: store.channel(name).state() for name in store.catalog.channels()}
        for name in [*states.keys() - self._seen.keys(), *self._seen]:
            version = (states[name].revision, states[name].last_position)
            if self._seen.get(name) != version:
                self._seen.pop(name, None)
                self._seen[name] = version
                if (job := FaqRegrouping.of(name, self._settings)).is_due(self._archive):
                    self._run(job)
                    return True
        return False

    def _run(self, job: FaqRegrouping) -> None:
        # In its own session, so that Ctrl-C reaches only the bot, which then ends it.
        with subprocess.Popen(job.command(self._archive), start_new_session=True) as process:
            while process.poll() is None:
                if self._closing.wait(_POLL):
                    process.kill()
                    return
        if process.returncode:
            log.warning("the FAQ of %s cannot be regrouped", job.name.channel)
