"""The bot's one writing thread: it takes what the channels say and commits it in batches."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import TypeVar

from unbraid.archive import Archive, ChannelName, Store
from unbraid.archive.connections import ArchiveError
from unbraid.archive.store.opt_outs import OptOut
from unbraid.config import Settings
from unbraid.errors import UnbraidError
from unbraid.ingest.channel_pipeline import require_online
from unbraid.ingest.live.channel import (
    Change,
    Filled,
    Heard,
    Item,
    LiveChannel,
    Presence,
    Redaction,
    UnrecordedJoin,
)
from unbraid.ingest.live.claim import Claim
from unbraid.ingest.live.gaps import Gap, gaps_to_fill
from unbraid.ingest.live.maintenance import Maintenance
from unbraid.ingest.live.pending_opt_outs import PendingOptOuts
from unbraid.ingest.live.queue import Backlog, Marks
from unbraid.model import Line

log = logging.getLogger(__name__)
_Result = TypeVar("_Result")

BATCH = 1000
BACKLOG = 50_000
"""Reading pauses at this many waiting lines. Until then, a command is heard at once."""
HELD = 200_000
"""How many lines are held while the archive refuses them, before reading pauses."""
CATCH_UP = 0.4
"""The seconds for which a command waits for the lines before it..."""
_FAR_BEHIND, _A_FEW = 2 * BATCH, 100
"""...unless so many are waiting in all, and more than a few of them are its channel's."""
_RIGHT_OF_WAY = 0.25
"""The seconds for which the next batch waits for a command."""
_LONG_BATCH = 0.15
"""After so many seconds a batch takes no more channels. After a start, each needs as long."""
_PATIENCE = 2.0
_RETRY = 1.0
_LAST_TRY = 60.0
_LAST_TAGS = 3.0
"""The seconds that a stop may spend on lines without a thread. The next start does the rest."""


class WriterThread:
    """Queues what is heard, and makes every change to the archive on one thread of its own.

    Any thread may call it. Only `call`, `close`, `caught_up`, `drain`, `scrub` and `gaps_to_fill`
    wait.
    """

    def __init__(self, archive: Archive, settings: Settings) -> None:
        self.trouble: str | None = None
        """Why the archive is refusing lines, while it is."""
        self._archive, self._settings = archive, settings
        self._channels: dict[ChannelName, LiveChannel] = {}
        self._maintenance = Maintenance(archive, settings)
        self._claims: dict[ChannelName, Claim] = {}
        self._backlog = Backlog()
        self._jobs: deque[Callable[[], None]] = deque()
        self._answering = 0
        self._latest_command = 0.0
        self._progress = threading.Condition()
        self._wake, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="writer", daemon=True)

    def claim(self, network: str, channel: str) -> None:
        """Check the channel's settings, and refuse if another bot is recording it here."""
        require_online(self._settings.channel(network, channel))
        name = ChannelName(network, channel)
        claim = self._claims[name] = Claim(self._archive.path, name)
        if at := claim.unrecorded_join():
            self._put(network, channel, UnrecordedJoin(at))
        pending = PendingOptOuts(self._archive.path, network)
        if left := pending.all():
            change = Change(lambda s: s.opt_outs(network).add(*left), lambda: pending.forget(left))
            self._put(network, channel, change)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Store all that is waiting, and stop."""
        self._closing.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()
        for claim in self._claims.values():
            if not self._backlog:
                claim.forget_join()
            claim.release()
        if self._backlog:
            raise UnbraidError(f"{len(self._backlog)} lines could not be stored: {self.trouble}")

    def hear(
        self, network: str, channel: str, line: Line, command: bool = False, replayed: bool = False
    ) -> None:
        self._put(network, channel, Heard(line, command, replayed=replayed))

    def change(self, network: str, channel: str | None, make: Callable[[Store], None]) -> None:
        """Queue a change ahead of the later lines of one channel, or of all the network's.

        Like a line, it waits for as long as the archive refuses it.
        """
        for each in [channel] if channel else self._claimed_on(network):
            self._put(network, each, Change(make))

    def opt_out(self, network: str, opt_outs: list[OptOut], make: Callable[[Store], None]) -> None:
        """As `change`, for one that stores these opt-outs. They hold even if the bot is killed."""
        pending = PendingOptOuts(self._archive.path, network)
        pending.note(opt_outs)
        for channel in self._claimed_on(network):
            self._put(network, channel, Change(make, lambda: pending.forget(opt_outs)))

    def redact(self, network: str, channel: str, msgid: str) -> None:
        self._put(network, channel, Redaction(msgid))

    def joining(self, network: str, channel: str, at: float) -> None:
        """From now the bot may be in the channel, though none of its lines is passed on yet."""
        self._claims[ChannelName(network, channel)].note_join(at)

    def present(self, network: str, channel: str, nick: str, at: float) -> None:
        """The bot is in the channel, and has passed on all that was said up to `at`."""
        self._put(network, channel, Presence(at, nick))

    def absent(self, network: str, channel: str, at: float) -> None:
        """The bot has lost the channel. `at` is when it last knew itself to be there."""
        self._put(network, channel, Presence(at, None))

    def filled(self, network: str, channel: str, start: float, end: float) -> None:
        """All that was said from `start` up to the `end` of a gap has been passed on."""
        self._put(network, channel, Filled(start, end))

    def gaps_to_fill(self, network: str, channel: str) -> list[Gap] | None:
        """None if the channel's lines so far are not stored within a moment."""
        name = ChannelName(network, channel)
        if not self._await(self._backlog.mark([name]), _PATIENCE):
            return None
        with self._archive.reading() as store:
            return gaps_to_fill(store.channel(name))

    @property
    def waiting(self) -> int:
        return len(self._backlog)

    @property
    def is_busy(self) -> bool:
        """Whether lines are waiting or commands are being answered."""
        return bool(self._backlog or self._answering)

    @property
    def full(self) -> bool:
        return len(self._backlog) >= (HELD if self.trouble or self._maintenance.busy else BACKLOG)

    @contextmanager
    def caught_up(self, network: str, channel: str | None) -> Iterator[bool]:
        """Wait briefly for the channel's lines so far, then hold the next batch back briefly.

        Without that turn, a query in a burst would queue for the interpreter at every row.
        With no channel, it waits for all. It yields whether those lines are stored.
        """
        marks = self._backlog.mark([ChannelName(network, channel)] if channel else None)
        in_flood = len(self._backlog) > _FAR_BEHIND and self._backlog.before(marks) > _A_FEW
        is_current = not in_flood and self._await(marks, CATCH_UP)
        with self._progress:
            self._answering += 1
            self._latest_command = time.monotonic()
        try:
            yield is_current
        finally:
            with self._progress:
                self._answering -= 1
                self._progress.notify_all()

    def call(self, job: Callable[[], _Result]) -> _Result:
        """Run `job` on the writing thread, between two batches, and wait for what it returns."""
        outcome: futures.Future[_Result] = futures.Future()

        def run() -> None:
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)

        self._jobs.append(run)
        self._wake.set()
        while not futures.wait([outcome], _RETRY).done:
            if not self._thread.is_alive() and not outcome.done():
                raise ArchiveError("the bot is stopping")
        return outcome.result()

    def drain(self, wait: float) -> bool:
        """Have all lines so far stored. False if they are refused, or it takes over `wait`."""
        return self._await(self._backlog.mark(), wait)

    def scrub(self, wait: float) -> bool:
        """Have erased text cleared from the file. False if that takes longer than `wait`."""
        done = self._maintenance.ask_for_scrub()
        self._wake.set()
        return done.wait(wait)

    def _await(self, marks: Marks, seconds: float) -> bool:
        def passed() -> bool:
            return not self._backlog.before(marks)

        if marks and not self.trouble:
            self._backlog.favour(marks)
            with self._progress:
                self._progress.wait_for(lambda: passed() or self.trouble, seconds)
        return passed()

    def _claimed_on(self, network: str) -> list[str]:
        return [name.channel for name in self._claims if name.network == network]

    def _put(self, network: str, channel: str, item: Item) -> None:
        self._backlog.put(ChannelName(network, channel), item)
        if not self._wake.is_set():
            self._wake.set()

    def _run(self) -> None:
        while True:
            self._wake.clear()  # before looking at what it stands for, so that no call is missed
            if self._closing.is_set():
                break
            if not (self._backlog or self._jobs):
                self._wake.wait(self._maintenance.seconds_to_next())
            while self._jobs:
                self._jobs.popleft()()
            if self._backlog and not self._write():
                self._closing.wait(_RETRY)
            elif len(self._backlog) < BATCH:
                self._maintenance.do_next()
        deadline = time.monotonic() + _LAST_TRY
        while self._backlog and time.monotonic() < deadline:
            if self._write():
                deadline = time.monotonic() + _LAST_TRY
            else:
                time.sleep(_RETRY)
        self._maintenance.finish_tags(_LAST_TAGS)

    def _write(self) -> bool:
        if self._answering:
            with self._progress:
                left = self._latest_command + _RIGHT_OF_WAY - time.monotonic()
                self._progress.wait_for(lambda: not self._answering, left)
        batch = self._backlog.next_batch(BATCH)
        writing: list[LiveChannel] = []  # a wait for the lock alone must not cost their state
        try:
            with self._archive.writing(_PATIENCE) as store:
                deadline = time.monotonic() + _LONG_BATCH
                for name, items in batch.items():
                    writing.append(self._channel(name))
                    writing[-1].write(store, items)
                    if time.monotonic() > deadline:
                        break
        except Exception as error:
            for live in writing:
                is_to_blame = live is writing[-1]
                live.rolled_back(suspect_tags=is_to_blame and not isinstance(error, ArchiveError))
                if is_to_blame:
                    self._backlog.set_back(live.name)
            self._report(error)
            return False
        for live in writing:
            self._follow_commit(live, batch[live.name])
        self._backlog.remove({live.name: batch[live.name] for live in writing})
        if not self._backlog.has_failing:
            self._report(None)
        return True

    def _follow_commit(self, live: LiveChannel, items: list[Item]) -> None:
        if live.committed():
            self._maintenance.ask_for_tags(live.name)
        if live.has_stay and live.name in self._claims:
            self._claims[live.name].forget_join()
        if live.has_redacted:
            self._maintenance.follow_redactions()
        for item in items:
            if isinstance(item, Change) and item.when_committed:
                item.when_committed()

    def _channel(self, name: ChannelName) -> LiveChannel:
        if name not in self._channels:
            network, channel = name.network, name.channel
            settings = self._settings.channel(network, channel)
            self._channels[name] = LiveChannel(name, settings)
        return self._channels[name]

    def _report(self, error: Exception | None) -> None:
        if error and not self.trouble:
            unexpected = None if isinstance(error, ArchiveError) else error
            log.error("holding up to %d lines, as %s", HELD, error, exc_info=unexpected)
        elif self.trouble and not error:
            log.warning("the archive is taking lines again")
        self.trouble = str(error) if error else None
        with self._progress:
            self._progress.notify_all()
