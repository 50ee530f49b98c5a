"""The bot's background refining: new lines first, and then whatever else awaits it."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from unbraid.archive import Archive, ChannelName
from unbraid.archive.connections import ArchiveError
from unbraid.config import Settings
from unbraid.encoder import Encoder, EncoderUnavailableError, load_encoder
from unbraid.errors import UnbraidError
from unbraid.ingest.edits.refine import (
    ChannelRefiner,
    Stopped,
    awaiting,
    count_lines,
    stretches_of,
)
from unbraid.ingest.live.faq_regrouper import FaqRegrouper
from unbraid.ingest.live.writer_thread import WriterThread

log = logging.getLogger(__name__)

FIRST_LOOK = 5.0
PERIOD = 45.0
"""The seconds between two looks at what awaits refining."""
RETRY = 900.0
"""The seconds after which the encoder, a stretch or a regrouping that failed is tried again."""
_NEWEST = 2
"""So many of each channel's stretches are done at every look, however long that takes."""
_GIVE_WAY = 0.05
_FOR_PAGES = 0.5
"""The seconds for which a step waits for pages, or a crawler could stop all refining."""
_PATIENCE = 2.0
_WORTH_TELLING = 5000


class RefiningThread:
    """Works stretches out on a thread of its own, and has the writer commit them."""

    def __init__(self, archive: Archive, writer: WriterThread, settings: Settings) -> None:
        self._archive, self._writer, self._settings = archive, writer, settings
        self._closing = threading.Event()
        self._regrouper = FaqRegrouper(archive, settings, self._closing)
        self._regroup_from = 0.0
        self._failed_at: dict[tuple[ChannelName, int], float] = {}
        self._idle_at: object = None
        """The archive's version when nothing was left to do."""
        self._told_of_backlog = False
        self._thread = threading.Thread(target=self._run, name="refiner", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """The stretch in hand is given up, and stays on record as waiting."""
        self._closing.set()
        self._thread.join(_PATIENCE)  # A download cannot be interrupted.

    def _run(self) -> None:
        rest = FIRST_LOOK
        while not self._closing.wait(rest):
            next_look = time.monotonic() + PERIOD
            try:
                self._look(next_look)
            except Stopped:
                return
            except EncoderUnavailableError as error:
                log.warning("%s", error)
                next_look += RETRY
            except Exception as error:
                _report("refining is put off", error)
            rest = max(0, next_look - time.monotonic())

    def _look(self, deadline: float) -> None:
        with self._archive.reading() as store:
            version = store.version()
        if version == self._idle_at:
            return
        regrouping = self._regroup()
        waiting = awaiting(self._archive, self._settings)
        self._tell_of_backlog(count := count_lines(waiting))
        if not waiting:
            self._load_encoder_for_searches()
            self._idle_at = None if regrouping else version
            return
        try:
            encoder = load_encoder(self._settings.encoder)
        except EncoderUnavailableError as error:
            raise EncoderUnavailableError(f"{count:,} lines await refining: {error}") from None
        # Channels take turns, so that one's backlog does not hold up another's new lines.
        turns = [
            (rank, name, stretch)
            for name, numbers in waiting.items()
            for rank, stretch in enumerate(self._not_failed(name, stretches_of(numbers)))
        ]
        for rank, name, stretch in sorted(turns):
            if rank >= _NEWEST and time.monotonic() > deadline:
                return
            self._refine(name, stretch, encoder)

    def _regroup(self) -> bool:
        """Regroup one channel's FAQ, if this is a good time. False once none is left to do."""
        if self._writer.is_busy or time.monotonic() < self._regroup_from:
            return True
        try:
            return self._regrouper.step()
        except Stopped:
            raise
        except Exception as error:
            _report("regrouping the FAQ is put off", error)
            self._regroup_from = time.monotonic() + RETRY
            return True

    def _load_encoder_for_searches(self) -> None:
        """Or the first search after a start would wait for it."""
        if any(channel.refines for each in self._settings.networks for channel in each.channels):
            with suppress(EncoderUnavailableError):
                load_encoder(self._settings.encoder, download=False)

    def _refine(self, name: ChannelName, stretch: int, encoder: Encoder) -> None:
        algorithms = self._settings.channel(name.network, name.channel)
        try:
            refiner = ChannelRefiner(self._archive, name, algorithms, encoder, self._give_way)
            if refinement := refiner.work_out(stretch):
                self._give_way()
                self._writer.call(partial(refiner.commit, refinement, _PATIENCE))
        except (Stopped, ArchiveError):
            raise
        except Exception as error:
            _report(f"a stretch of {name.channel} cannot be refined", error)
            self._failed_at[name, stretch] = time.monotonic()

    def _not_failed(self, name: ChannelName, stretches: Sequence[int]) -> list[int]:
        long_ago = time.monotonic() - RETRY
        self._failed_at = {key: at for key, at in self._failed_at.items() if at > long_ago}
        return [stretch for stretch in stretches if (name, stretch) not in self._failed_at]

    def _give_way(self) -> None:
        """Wait while lines are being written, commands answered or pages made."""
        until = time.monotonic() + _FOR_PAGES
        while self._writer.is_busy or (self._archive.has_readers and time.monotonic() < until):
            if self._closing.wait(_GIVE_WAY):
                break
        if self._closing.is_set():
            raise Stopped

    def _tell_of_backlog(self, count: int) -> None:
        if count >= _WORTH_TELLING and not self._told_of_backlog:
            log.info("%s lines await refining, which starts with the newest", f"{count:,}")
        elif count < _WORTH_TELLING and self._told_of_backlog:
            log.info("refining has caught up")
        self._told_of_backlog = count >= _WORTH_TELLING


def _report(what: str, error: Exception) -> None:
    log.warning("%s: %s", what, error, exc_info=None if isinstance(error, UnbraidError) else error)
