"""The bot's one writing thread: it takes what the channels say and commits it in batches."""

import hashlib
import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from unbraid.archive import Archive, ChannelName
from unbraid.archive.connections import ArchiveError
from unbraid.config import Settings
from unbraid.errors import UnbraidError
from unbraid.ingest.chores import Chores
from unbraid.ingest.follower import require_online
from unbraid.ingest.linger import Linger
from unbraid.ingest.live import Heard, Item, LiveChannel, Presence
from unbraid.model import Line

log = logging.getLogger(__name__)

BATCH = 2000
BACKLOG = 4 * BATCH
"""Reading pauses at this many waiting lines, while the archive is taking them."""
HELD = 200_000
"""How many lines are held while the archive refuses them, before reading pauses."""
CATCH_UP = 0.5
_PATIENCE = 2.0
_RETRY = 1.0
_LAST_TRY = 60.0


class Scribe:
    """Every method but `close`, `caught_up` and `scrub` returns at once, from any thread."""

    def __init__(self, archive: Archive, settings: Settings) -> None:
        self.trouble: str | None = None
        """Why the archive is refusing lines, while it is."""
        self._archive, self._settings = archive, settings
        self._channels: dict[ChannelName, LiveChannel] = {}
        self._chores = Chores(archive, settings)
        self._linger = Linger()
        self._claims: list[FileLock] = []
        self._queue: deque[tuple[str, str, Item]] = deque()
        self._done = 0
        self._answering = 0
        self._progress = threading.Condition()
        self._wake, self._hurry, self._closing = (threading.Event() for _ in range(3))
        self._thread = threading.Thread(target=self._run, name="scribe", daemon=True)

    def claim(self, network: str, channel: str) -> None:
        """Check the channel's settings, and refuse if another bot is recording it here."""
        require_online(self._settings.channel(network, channel))
        folder = self._archive.path.with_name(f"{self._archive.path.name}-locks")
        folder.mkdir(mode=0o700, exist_ok=True)
        name = hashlib.sha256(f"{network} {channel}".encode().lower()).hexdigest()[:24]
        claim = FileLock(folder / name, thread_local=False)
        try:
            claim.acquire(blocking=False)
        except Timeout:
            raise UnbraidError(
                f"another bot is already recording {channel} on {network} in {self._archive.path}"
            ) from None
        self._claims.append(claim)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Store all that is waiting, and stop."""
        for event in (self._closing, self._hurry, self._wake):
            event.set()
        if self._thread.is_alive():
            self._thread.join()
        for claim in self._claims:
            claim.release()
        if self._queue:
            raise UnbraidError(f"{len(self._queue)} lines could not be stored: {self.trouble}")

    def hear(
        self, network: str, channel: str, line: Line, command: bool = False, replayed: bool = False
    ) -> None:
        self._put(network, channel, Heard(line, command, replayed))

    def present(self, network: str, channel: str, nick: str, at: float) -> None:
        """The bot is in the channel, and has passed on all that was said up to `at`."""
        self._put(network, channel, Presence(at, nick))

    def absent(self, network: str, channel: str, at: float) -> None:
        """The bot has lost the channel. `at` is when it last knew itself to be there."""
        self._put(network, channel, Presence(at, None))

    @property
    def waiting(self) -> int:
        return len(self._queue)

    @property
    def full(self) -> bool:
        return len(self._queue) >= (HELD if self.trouble or self._chores.busy else BACKLOG)

    @contextmanager
    def caught_up(self) -> Iterator[None]:
        """Wait briefly for the lines heard so far, then hold the next batch back briefly.

        Without that turn, a query in a burst would queue for the interpreter at every row.
        """
        with self._progress:
            heard = self._done + len(self._queue)
            if self._queue and not self.trouble:
                self._hurry.set()
                self._progress.wait_for(lambda: self._done >= heard, CATCH_UP)
            self._answering += 1
        try:
            yield
        finally:
            with self._progress:
                self._answering -= 1
                self._progress.notify_all()

    def scrub(self, wait: float) -> bool:
        """Have erased text cleared from the file. False if that takes longer than `wait`."""
        done = self._chores.ask_for_scrub()
        self._wake.set()
        return done.wait(wait)

    def _put(self, network: str, channel: str, item: Item) -> None:
        self._queue.append((network, channel, item))
        if not self._wake.is_set():
            self._wake.set()
        elif len(self._queue) == BATCH:
            self._hurry.set()

    def _run(self) -> None:
        while True:
            self._wake.clear()  # before looking at what it stands for, so that no call is missed
            if self._closing.is_set():
                break
            if len(self._queue) < BATCH:
                if not self._queue:
                    self._wake.wait(self._chores.seconds_to_next())
                if self._queue:
                    self._linger.wait(self._hurry, self._queue)
            self._hurry.clear()
            if self._queue and not self._write():
                self._closing.wait(_RETRY)
            elif len(self._queue) < BATCH:
                self._chores.do_next()
        deadline = time.monotonic() + _LAST_TRY
        while self._queue and time.monotonic() < deadline:
            if not self._write():
                time.sleep(_RETRY)

    def _write(self) -> bool:
        with self._progress:
            self._progress.wait_for(lambda: not self._answering, CATCH_UP / 2)
        count = min(len(self._queue), BATCH)
        batch: dict[tuple[str, str], list[Item]] = {}
        for index in range(count):
            network, channel, item = self._queue[index]
            batch.setdefault((network, channel), []).append(item)
        writing: list[LiveChannel] = []  # a wait for the lock alone must not cost their state
        try:
            with self._archive.writing(_PATIENCE) as connection:
                for place, items in batch.items():
                    writing.append(self._channel(*place))
                    writing[-1].write(connection, items)
        except Exception as error:
            for live in writing:
                live.rolled_back(suspect_tags=not isinstance(error, ArchiveError))
            self._report(error)
            return False
        for live in writing:
            if live.committed():
                self._chores.ask_for_tags(live.name)
        with self._progress:
            for _ in range(count):
                self._queue.popleft()
            self._done += count
            self._progress.notify_all()
        self._report(None)
        return True

    def _channel(self, network: str, channel: str) -> LiveChannel:
        name = ChannelName(network, channel)
        if name not in self._channels:
            server = next((n.server for n in self._settings.networks if n.name == network), None)
            settings = self._settings.channel(network, channel)
            self._channels[name] = LiveChannel(name, settings, server)
            self._chores.ask_for_tags(name)
        return self._channels[name]

    def _report(self, error: Exception | None) -> None:
        if error and not self.trouble:
            unexpected = None if isinstance(error, ArchiveError) else error
            log.error("holding up to %d lines, as %s", HELD, error, exc_info=unexpected)
        elif self.trouble and not error:
            log.warning("the archive is taking lines again")
        self.trouble = str(error) if error else None
