"""Importing logs: batch by batch, so that it can stop at any point and run beside the bot."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from unbraid.archive import Archive, ChannelName, catalog
from unbraid.archive.store.corrections import Ledger
from unbraid.config import Settings
from unbraid.ingest.channel_pipeline import require_online
from unbraid.ingest.edits.retag import Retagger
from unbraid.ingest.imports.alignment import TOLERANCE
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.ingest.imports.log_filter import LogFilter
from unbraid.ingest.recorder import Arrival, Outcome, Recorder
from unbraid.model import Line

BATCH = 2000
_TURN = 0.006  # long enough for a waiting bot to take the lock

Progress = Callable[[], None]


class Importer:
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
        with self.writing(name) as (connection, recorder):
            stays = Ledger(connection, recorder.channel).stays()
        bot_since = {stay.nick.lower(): stay.start - TOLERANCE for stay in reversed(stays)}
        log_filter = LogFilter(recorder.settings, bot_since)
        overlap, latest = Duplicates(closed), -math.inf
        for batch in batches(lines):
            if batch[0].at < latest:
                overlap = Duplicates(closed)  # a second log in the same file may repeat the first
            latest = batch[-1].at
            arrivals = [
                Arrival(line, log_filter.is_command(line)) for line in log_filter.heard(batch)
            ]
            outcome.withheld += len(batch) - len(arrivals)
            self.add(name, arrivals, overlap, outcome)
            progress()
        more = not self.dry_run
        while more:
            with self.writing(name) as (connection, recorder):
                more = overlap.closures.close_what_follows(
                    connection, recorder.channel, recorder.settings
                )
        return overlap.offset

    def add(
        self, name: ChannelName, arrivals: Sequence[Arrival], overlap: Duplicates, outcome: Outcome
    ) -> None:
        with self.writing(name) as (connection, recorder):
            counts = recorder.record(connection, arrivals, overlap, store=not self.dry_run)
        outcome.add(counts)

    @contextmanager
    def writing(self, name: ChannelName) -> Iterator[tuple[Connection, Recorder]]:
        recorder = self._recorders.pop(name, None)  # kept only if the transaction commits
        with self._archive.writing() as connection:
            channel = catalog.ensure_channel(connection, name)
            if recorder is None:
                recorder = Recorder(channel, self._settings.channel(name.network, name.channel))
                require_online(recorder.settings)
            yield connection, recorder
            if self.dry_run:
                connection.rollback()
        self._recorders[name] = recorder


def retag(
    archive: Archive,
    name: ChannelName,
    settings: Settings,
    everything: bool,
    progress: Callable[[int], None] = lambda _: None,
) -> Retagger:
    """Run a `Retagger` to its end, telling `progress` how many lines are done."""
    algorithms = settings.channel(name.network, name.channel)
    require_online(algorithms)
    with archive.writing() as connection:
        retagger = Retagger(catalog.ensure_channel(connection, name), algorithms, everything)
    while True:
        with archive.writing() as connection:
            if not retagger.step(connection):
                return retagger
        progress(retagger.lines_done)
        time.sleep(_TURN)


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
