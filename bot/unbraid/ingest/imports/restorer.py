"""Importing our own export.

A channel that the archive lacks comes back whole: threads, corrections and all. Its ids move up
past the archive's own, so in a new archive they stay as they were. Any other is merged as a log.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, groupby, islice

from unbraid.archive import ChannelName, ChannelStore, Entry
from unbraid.archive.encoding import LATEST, position_of
from unbraid.archive.store.opt_outs import Erasure, OptOut
from unbraid.archive.values import Correction, Placement, Stay
from unbraid.ingest.edits.rethread import apply_decision, by_thread
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.ingest.imports.importer import BATCH, Importer, Progress
from unbraid.ingest.recorder import Arrival, Outcome
from unbraid.logs import export


class Restorer:
    """Takes an export's records back, in their order."""

    def __init__(self, importer: Importer, outcome: Outcome, progress: Progress) -> None:
        self.corrections_left_out = 0
        self._importer, self._outcome, self._progress = importer, outcome, progress
        self._last_id: int | None = None
        self._shift: int | None = None
        self._whole: set[ChannelName] = set()

    def restore(self, records: Iterable[export.Record]) -> None:
        for (name, are_lines), group in groupby(self._after_headers(records), _sort_of):
            if are_lines:
                self._add_lines(name, (r for r in group if isinstance(r, export.LineRecord)))
            elif not self._importer.dry_run:
                with self._importer.writing(name) as (channel, _):
                    for note in group:
                        self._add_note(channel, note, name in self._whole)

    def _after_headers(
        self, records: Iterable[export.Record]
    ) -> Iterator[export.LineRecord | export.Note]:
        for record in records:
            if isinstance(record, export.Header):
                self._last_id, self._shift, self._whole = record.last_id, None, set()
            else:
                yield record

    def _add_lines(self, name: ChannelName, records: Iterator[export.LineRecord]) -> None:
        duplicates, shift, first = Duplicates(), None, True
        while batch := list(islice(records, BATCH)):
            with self._importer.writing(name) as (channel, recorder):
                if first:
                    shift, first = self._shift_for(channel, batch[0]), False
                fresh = self._restorable(channel, batch, shift)
            if rest := sorted(batch[: len(batch) - len(fresh)], key=lambda record: record.at):
                arrivals = [Arrival(record.line(0), record.command) for record in rest]
                self._importer.add(name, arrivals, duplicates, self._outcome)
            if fresh:
                with self._importer.writing(name) as (channel, recorder):
                    self._outcome.add(recorder.restore(channel, fresh))
                self._whole.add(name)
            self._progress()

    def _shift_for(self, channel: ChannelStore, first: export.LineRecord) -> int | None:
        """What to add to the channel's ids; None if it holds other lines, and must be merged."""
        if self._last_id is None or self._importer.dry_run:
            return None
        if oldest := channel.lines.after(-LATEST, 1):
            # An earlier run may have been stopped part of the way.
            shift = oldest[0].line.id - first.id
            if oldest[0].line != first.line(oldest[0].line.id) or self._shift not in (None, shift):
                return None
            self._shift = shift
        elif self._shift is None:
            self._shift = channel.state().last_id
        channel.lines.reserve_ids(self._shift + self._last_id)
        return self._shift

    def _restorable(
        self,
        channel: ChannelStore,
        batch: Sequence[export.LineRecord],
        shift: int | None,
    ) -> list[Entry]:
        """The end of the batch that lies past the channel's last line, if its ids are free."""
        if shift is None or any(record.id > (self._last_id or 0) for record in batch):
            return []
        last_position = channel.state().last_position
        fresh = list(dropwhile(lambda e: e.position <= last_position, _entries(batch, shift)))
        taken = channel.lines.any_id_used([entry.line.id for entry in fresh])
        return [] if taken else fresh

    def _add_note(self, channel: ChannelStore, note: export.Record, whole: bool) -> None:
        shift = self._shift or 0
        match note:
            case export.OptOutRecord():
                channel.opt_outs.add(OptOut(note.identity, note.owner))
            case export.ErasureRecord():
                erasure = Erasure(note.identity, note.start, note.until, note.checksum)
                channel.opt_outs.add_erasures([erasure])
            case export.StayRecord() if whole:
                stay = Stay(note.nick, note.start.timestamp(), note.until.timestamp())
                channel.presence.add(stay)
            case export.TombstoneRecord() if whole:
                heir = note.heir and note.heir + shift
                channel.lines.add_tombstones({note.id + shift: heir})
            case export.CorrectionRecord() if whole:
                before = [
                    Placement(n + shift, up and up + shift, pin) for n, up, pin in note.before
                ]
                what = note.author, note.action, note.line + shift, note.value
                correction = Correction(0, note.at.timestamp(), *what, before, note.undone_by)
                channel.corrections.add(correction)
                if correction.undone_by is None:
                    for thread in by_thread(channel.lines.by_id([correction.line])):
                        apply_decision(channel, thread, correction)
            case export.CorrectionRecord():
                self.corrections_left_out += 1


def _sort_of(record: export.LineRecord | export.Note) -> tuple[ChannelName, bool]:
    return ChannelName(record.network, record.channel), isinstance(record, export.LineRecord)


def _entries(batch: Sequence[export.LineRecord], shift: int) -> list[Entry]:
    return [
        Entry(line, position_of(line.at), record.tag(shift), record.command)
        for record in batch
        if (line := record.line(record.id + shift))
    ]
