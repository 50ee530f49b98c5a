"""What the writing thread does between batches: late tagging, erasing and scrubbing."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator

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

_Step = tuple[Callable[..., None], *tuple[ChannelName, ...]]
"""A method, and its arguments."""


class Maintenance:
    """Does that work one short step a call, so that lines never wait long, except for a scrub."""

    def __init__(self, archive: Archive, settings: Settings) -> None:
        self.busy = False
        """Whether a scrub is keeping lines waiting."""
        self._archive, self._settings = archive, settings
        self._untagged: dict[ChannelName, Retagger | None] = {}
        self._expiring: list[ChannelName] = []
        self._scrub_waiters: list[threading.Event] = []
        self._failed_at: dict[_Step, float] = {}
        self._not_before = self._next_round = self._next_scrub = 0.0

    def ask_for_tags(self, name: ChannelName) -> None:
        self._untagged[name] = None

    def follow_redactions(self) -> None:
        """Delete a migration's backup now, and scrub the file soon."""
        self.ask_for_scrub()
        try:
            upgrade.delete_backups(self._archive.path)
        except OSError as error:
            log.error("a backup may still hold a redacted line: %s", error)

    def ask_for_scrub(self) -> threading.Event:
        done = threading.Event()
        self._scrub_waiters.append(done)
        return done

    def seconds_to_next(self) -> float:
        due = min(due for due, _ in self._steps())
        return max(0, max(due, self._not_before) - time.monotonic())

    def do_next(self) -> None:
        """A step that has failed goes last, so that it holds up no other."""
        if self.seconds_to_next() > 0:
            return
        ready = (step for due, step in self._steps() if due <= time.monotonic())
        self._attempt(min(ready, key=lambda each: self._failed_at.get(each, -math.inf)))

    def finish_tags(self, seconds: float) -> None:
        """Thread the lines that still lack a thread, for at most about so long."""
        deadline = time.monotonic() + seconds
        for name in list(self._untagged):
            while name in self._untagged and time.monotonic() < deadline:
                if not self._attempt((self._tag, name)):
                    break

    def _attempt(self, step: _Step) -> bool:
        method, *arguments = step
        try:
            method(*arguments)
        except Exception as error:
            unexpected = None if isinstance(error, ArchiveError) else error
            log.warning("upkeep is put off: %s", error, exc_info=unexpected)
            self._failed_at[step] = time.monotonic()
            self._not_before = time.monotonic() + _RETRY
            return False
        self._failed_at.pop(step, None)
        return True

    def _steps(self) -> Iterator[tuple[float, _Step]]:
        """Each with the time from which it is due, the most urgent first."""
        yield self._next_round, (self._start_round,)
        for name in self._expiring:
            yield 0, (self._expire, name)
        if self._scrub_waiters:
            yield self._next_scrub, (self._scrub,)
        for name in self._untagged:
            yield 0, (self._tag, name)

    def _expire(self, name: ChannelName) -> None:
        if not expire(self._archive, name, self._settings, _PATIENCE):
            self._expiring.remove(name)

    def _start_round(self) -> None:
        upgrade.delete_backups(self._archive.path, upgrade.BACKUP_DAYS)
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
        else:
            self.ask_for_scrub()  # It may have removed blanked lines.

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
