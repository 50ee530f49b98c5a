"""Importing our own export.

A channel that the archive lacks comes back whole: threads, corrections and all. Its ids move up
past the archive's own, so in a new archive they stay as they were. Any other is merged as a log.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from sqlalchemy import Connection

from unbraid.archive import ChannelName, Entry
from unbraid.archive.ledger import Ledger
from unbraid.archive.record import ChannelRecord
from unbraid.archive.schema import position_of
from unbraid.archive.values import Correction, Stay
from unbraid.archive.wishes import Erasure, OptOut, Wishes
from unbraid.archive.writer import ChannelWriter
from unbraid.ingest.importer import BATCH, Importer, Progress
from unbraid.ingest.overlap import Overlap
from unbraid.ingest.recorder import Arrival, Outcome, Recorder
from unbraid.ingest.threads import by_thread, redigest
from unbraid.logs import export


class Restorer:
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
                with self._importer.writing(name) as (connection, recorder):
                    for note in group:
                        self._add_note(connection, recorder, note, name in self._whole)

    def _after_headers(
        self, records: Iterable[export.Record]
    ) -> Iterator[export.LineRecord | export.Note]:
        for record in records:
            if isinstance(record, export.Header):
                self._last_id, self._shift, self._whole = record.last_id, None, set()
            else:
                yield record

    def _add_lines(self, name: ChannelName, records: Iterator[export.LineRecord]) -> None:
        shift, overlap, last_id = self._shift_for(name), Overlap(), self._last_id or 0
        while batch := list(islice(records, BATCH)):
            if shift is not None and all(record.id <= last_id for record in batch):
                with self._importer.writing(name) as (connection, recorder):
                    counts = recorder.restore(connection, _entries(batch, shift))
                self._outcome.add(counts)
            else:
                batch.sort(key=lambda record: record.at)
                arrivals = [Arrival(record.line(0), record.command) for record in batch]
                self._importer.add(name, arrivals, overlap, self._outcome)
            self._progress()

    def _shift_for(self, name: ChannelName) -> int | None:
        """What to add to the channel's ids; None if it must be merged."""
        if self._last_id is None or self._importer.dry_run:
            return None
        with self._importer.writing(name) as (connection, recorder):
            writer = ChannelWriter(connection, recorder.channel)
            _, last_position, last_id = writer.state()
            if last_position is not None:
                return None
            if self._shift is None:
                self._shift = last_id
                writer.reserve_ids(last_id + self._last_id)
        self._whole.add(name)
        return self._shift

    def _add_note(
        self, connection: Connection, recorder: Recorder, note: export.Record, whole: bool
    ) -> None:
        channel, shift = recorder.channel, self._shift or 0
        match note:
            case export.OptOutRecord():
                Wishes(connection, channel).opt_out(OptOut(note.identity, note.owner))
            case export.ErasureRecord():
                erasure = Erasure(note.identity, note.start, note.until, note.checksum)
                Wishes(connection, channel).add_erasures([erasure])
            case export.StayRecord() if whole:
                stay = Stay(note.nick, note.start.timestamp(), note.until.timestamp())
                Ledger(connection, channel).add_stay(stay)
            case export.TombstoneRecord() if whole:
                heir = note.heir and note.heir + shift
                ChannelWriter(connection, channel).bury({note.id + shift: heir})
            case export.CorrectionRecord() if whole:
                what = note.author, note.action, note.line + shift, note.value
                correction = Correction(0, note.at.timestamp(), *what, [], note.undone_by)
                Ledger(connection, channel).add_correction(correction)
                threads = by_thread(ChannelRecord(connection, channel).by_id([correction.line]))
                redigest(connection, channel, threads, recorder.settings)
            case export.CorrectionRecord():
                self.corrections_left_out += 1


def _sort_of(record: export.LineRecord | export.Note) -> tuple[ChannelName, bool]:
    return ChannelName(record.network, record.channel), isinstance(record, export.LineRecord)


def _entries(batch: Sequence[export.LineRecord], shift: int) -> list[Entry]:
    return [
        Entry(line, position_of(line.at), record.tag(shift), record.command, record.pinned)
        for record in batch
        if (line := record.line(record.id + shift))
    ]
