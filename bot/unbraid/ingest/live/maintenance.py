"""What the writing thread does between batches: late tagging, retention and scrubbing."""

import logging
import threading
import time

from unbraid.archive import Archive, ChannelName, upgrade, upkeep
from unbraid.archive.connections import ArchiveError
from unbraid.config import Settings
from unbraid.ingest.edits.erase import expire
from unbraid.ingest.edits.retag import Retagger

log = logging.getLogger(__name__)

_DAY = 86_400.0
_PATIENCE = 2.0
_RETRY = 30.0
_REST_AFTER_SCRUB = 10
"""A scrub rewrites the file, so after one the next waits this many times as long."""


class Maintenance:
    """Does that work one short step a call, so that lines never wait long, except for a scrub."""

    def __init__(self, archive: Archive, settings: Settings) -> None:
        self.busy = False
        """Whether a scrub is keeping lines waiting."""
        self._archive, self._settings = archive, settings
        self._untagged: dict[ChannelName, Retagger | None] = {}
        self._expiring: list[ChannelName] = []
        self._scrub_waiters: list[threading.Event] = []
        self._not_before = self._next_round = self._next_scrub = 0.0

    def ask_for_tags(self, name: ChannelName) -> None:
        self._untagged[name] = None

    def ask_for_scrub(self) -> threading.Event:
        done = threading.Event()
        self._scrub_waiters.append(done)
        return done

    def seconds_to_next(self) -> float:
        due = 0.0 if self._untagged or self._expiring else self._next_round
        due = min(due, self._next_scrub) if self._scrub_waiters else due
        return max(0, max(due, self._not_before) - time.monotonic())

    def do_next(self) -> None:
        if self.seconds_to_next() > 0:
            return
        try:
            if self._scrub_waiters and not self._expiring and time.monotonic() >= self._next_scrub:
                self._scrub()
            elif self._expiring:
                if not expire(self._archive, self._expiring[-1], self._settings, _PATIENCE):
                    self._expiring.pop()
            elif self._untagged:
                self._tag(next(iter(self._untagged)))
            else:
                self._start_round()
        except Exception as error:
            unexpected = None if isinstance(error, ArchiveError) else error
            log.warning("upkeep is put off: %s", error, exc_info=unexpected)
            self._not_before = time.monotonic() + _RETRY

    def _start_round(self) -> None:
        upgrade.expire_backups(self._archive.path)
        kept = {name: self._days_kept(name) for name in self._archive.channels()}
        self._expiring = [name for name, days in kept.items() if days]
        self.ask_for_scrub()
        self._next_round = time.monotonic() + min(
            [_DAY, *(d * _DAY / 10 for d in kept.values() if d)]
        )

    def _days_kept(self, name: ChannelName) -> float:
        return self._settings.channel(name.network, name.channel).retention_days or 0

    def _tag(self, name: ChannelName) -> None:
        retagger, self._untagged[name] = self._untagged[name], None
        with self._archive.writing(_PATIENCE) as store:
            settings = self._settings.channel(name.network, name.channel)
            retagger = retagger or Retagger(settings)
            more = retagger.step(store.channel(name))
        del self._untagged[name]
        if more:
            self._untagged[name] = retagger

    def _scrub(self) -> None:
        waiters = self._scrub_waiters[:]
        if upkeep.needs_scrub(self._archive):
            started, self.busy = time.monotonic(), True
            try:
                upkeep.scrub(self._archive, _PATIENCE)
            finally:
                self.busy = False
                self._next_scrub = time.monotonic() + _REST_AFTER_SCRUB * (
                    time.monotonic() - started
                )
            log.info("cleared removed lines from the file in %.1f s", time.monotonic() - started)
        del self._scrub_waiters[: len(waiters)]
        for waiter in waiters:
            waiter.set()
