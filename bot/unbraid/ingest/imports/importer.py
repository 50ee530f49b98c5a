"""Importing logs: batch by batch, so that it can stop at any point and run beside the bot."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from unbraid.archive import Archive, ChannelName, ChannelStore
from unbraid.config import Settings
from unbraid.ingest.channel_pipeline import require_online
from unbraid.ingest.imports.alignment import TOLERANCE
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.ingest.imports.log_filter import LogFilter
from unbraid.ingest.recorder import Arrival, Outcome, Recorder
from unbraid.model import Line

BATCH = 2000

Progress = Callable[[], None]


class Importer:
    """Stores logs in any number of channels, one transaction a batch."""

    def __init__(self, archive: Archive, settings: Settings, dry_run: bool = False) -> None:
        self.dry_run = dry_run
        self._archive, self._settings = archive, settings
        self._recorders: dict[ChannelName, Recorder] = {}

    @property
    def channels(self) -> list[ChannelName]:
        """Those that it has written to."""
        return list(self._recorders)

    def add_log(
        self,
        name: ChannelName,
        lines: Iterable[Line],
        outcome: Outcome,
        closed: bool | None = None,
        progress: Progress = lambda: None,
    ) -> float | None:
        """Store a log, counting into `outcome`. Returns by how much its clock was found behind."""
        with self.writing(name) as (channel, recorder):
            stays = channel.presence.stays()
        bot_since = {stay.nick.lower(): stay.start - TOLERANCE for stay in reversed(stays)}
        log_filter = LogFilter(recorder.settings, bot_since)
        duplicates, latest = Duplicates(closed), -math.inf
        for batch in batches(lines):
            if batch[0].at < latest:
                duplicates = Duplicates(
                    closed
                )  # a second log in the same file may repeat the first
            latest = batch[-1].at
            arrivals = [
                Arrival(line, log_filter.is_command(line)) for line in log_filter.heard(batch)
            ]
            outcome.withheld += len(batch) - len(arrivals)
            self.add(name, arrivals, duplicates, outcome)
            progress()
        more = not self.dry_run
        while more:
            with self.writing(name) as (channel, recorder):
                more = duplicates.closures.close_what_follows(channel, recorder.settings)
        return duplicates.offset

    def add(
        self,
        name: ChannelName,
        arrivals: Sequence[Arrival],
        duplicates: Duplicates,
        outcome: Outcome,
    ) -> None:
        with self.writing(name) as (channel, recorder):
            counts = recorder.record(channel, arrivals, duplicates, store=not self.dry_run)
        outcome.add(counts)

    @contextmanager
    def writing(self, name: ChannelName) -> Iterator[tuple[ChannelStore, Recorder]]:
        recorder = self._recorders.pop(name, None)  # kept only if the transaction commits
        with self._archive.writing() as store:
            if recorder is None:
                recorder = Recorder(self._settings.channel(name.network, name.channel))
                require_online(recorder.settings)
            yield store.channel(name, create=True), recorder
            if self.dry_run:
                store.roll_back()
        self._recorders[name] = recorder


def batches(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Runs of at most `BATCH` lines, within which time does not go back."""
    batch: list[Line] = []
    for line in lines:
        if len(batch) == BATCH or (batch and line.at < batch[-1].at):
            yield batch
            batch = []
        batch.append(line)
    if batch:
        yield batch
