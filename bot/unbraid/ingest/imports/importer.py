"""Importing logs: batch by batch, so that it can stop at any point and run beside the bot."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo
from functools import partial
from itertools import islice, pairwise

from unbraid.archive import Archive, ChannelName, ChannelStore
from unbraid.config import DEFAULT_NICK, Settings, same_name
from unbraid.ingest.channel_pipeline import require_online
from unbraid.ingest.closed_periods.review import review
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.ingest.imports.log_filter import LogFilter
from unbraid.ingest.imports.mode_order import REMINDER, in_mode_order
from unbraid.ingest.imports.zones import ZoneShift
from unbraid.ingest.recorder import Arrival, Outcome, Recorder
from unbraid.model import Line
from unbraid.tagging.process import TaggerProcess

BATCH = 2000

Progress = Callable[[], None]


class Importer:
    """Stores logs in any number of channels, one transaction a batch."""

    def __init__(self, archive: Archive, settings: Settings, dry_run: bool = False) -> None:
        self.dry_run = dry_run
        self.taggers: TaggerProcess | None = None
        """Where the channels' taggers run, if not here. Set it before anything is stored."""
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
        zone: tzinfo | None = None,
    ) -> float:
        """Store a log, counting into `outcome`. Returns by how much its clock was found behind.

        `zone` is the one in which its stamps were read.
        """
        with self.writing(name) as (channel, recorder):
            stays = channel.presence.stays()
            last_id = channel.state().last_id
        zone_shift, closed_before = ZoneShift(zone, last_id), outcome.closed
        log_filter = LogFilter(recorder.settings, stays, self._configured_nick(name))
        duplicates, latest, lines = Duplicates(closed), -math.inf, in_mode_order(lines)
        while batch := list(islice(lines, BATCH)):
            heard = list(log_filter.heard(batch))
            outcome.withheld += sum(line.nick != REMINDER for line in batch) - len(heard)
            with self._archive.reading() as store:
                heard = zone_shift.corrected(store.channel(name), heard)
            for run in _runs_in_order(heard):
                if run[0].at < latest:
                    # A second log in the same file may repeat the first.
                    duplicates = Duplicates(closed)
                latest = run[-1].at
                arrivals = [Arrival(line, log_filter.is_command(line)) for line in run]
                self.add(name, arrivals, duplicates, outcome)
            progress()
        self.finish_review(name)
        if not self.dry_run:  # A late line of the log may have shown that early ones were closed.
            with self._archive.reading() as store:
                outcome.closed = closed_before + store.channel(name).lines.count_closed(last_id)
        return zone_shift.found + (duplicates.offset or 0)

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

    def finish_review(self, name: ChannelName) -> None:
        """Close or open all the stored lines that the new ones have shown to be wrong."""
        more = not self.dry_run
        while more:
            with self.writing(name) as (channel, recorder):
                more = review(channel, recorder.settings)

    @contextmanager
    def writing(self, name: ChannelName) -> Iterator[tuple[ChannelStore, Recorder]]:
        recorder = self._recorders.pop(name, None)  # kept only if the transaction commits
        with self._archive.writing() as store:
            if recorder is None:
                new_tagger = partial(self.taggers.tagger, name) if self.taggers else None
                recorder = Recorder(self._settings.channel(name.network, name.channel), new_tagger)
                require_online(recorder.settings)
            yield store.channel(name, create=True), recorder
            if self.dry_run:
                store.roll_back()
        self._recorders[name] = recorder

    def _configured_nick(self, name: ChannelName) -> str:
        nicks = (n.nick for n in self._settings.networks if same_name(n.name, name.network))
        return next(nicks, DEFAULT_NICK)


def _runs_in_order(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """The lines, cut wherever time goes back."""
    cuts = [n for n in range(1, len(lines)) if lines[n].at < lines[n - 1].at]
    return (lines[start:end] for start, end in pairwise([0, *cuts, len(lines)]) if end)
