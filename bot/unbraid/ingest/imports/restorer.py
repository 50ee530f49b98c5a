"""Importing our own export.

A channel that the archive lacks comes back whole: threads, corrections and all. Its ids move up
past the archive's own, so in a new archive they stay as they were. Any other is merged as a log.
A restore that was stopped is known by its lines, and goes on with the same ids.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, takewhile

from unbraid.archive import ChannelName, ChannelStore, Entry
from unbraid.archive.encoding import LATEST, position_of
from unbraid.archive.read.faq.values import FIX_FAQ
from unbraid.archive.store.opt_outs import Erasure, OptOut
from unbraid.archive.store.watches import Watch
from unbraid.archive.values import Correction, ModeMark, Placement, ServerIdentity, Stay
from unbraid.config import Algorithms
from unbraid.ingest.closed_periods.review import add_marks, review
from unbraid.ingest.consent import Consent
from unbraid.ingest.edits.rethread import RETITLE, SETTLE, apply_decision, by_thread
from unbraid.ingest.imports.alignment import TOLERANCE
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.ingest.imports.importer import BATCH, Importer, Progress
from unbraid.ingest.imports.old_export import in_current_form
from unbraid.ingest.recorder import Arrival, Outcome
from unbraid.logs import export
from unbraid.model import Line

_SAME_TIME = 0.001


class Restorer:
    """Takes an export's records back, in their order."""

    def __init__(self, importer: Importer, outcome: Outcome, progress: Progress) -> None:
        self.corrections_left_out = 0
        self._importer, self._outcome, self._progress = importer, outcome, progress
        self._last_id: int | None = None
        """The highest id in the archive that was exported; None for a partial export."""
        self._shift: int | None = None
        """What is added to the export's ids, once a channel has been restored with them."""
        self._whole: set[ChannelName] = set()
        """The channels that are coming back whole, and not being merged."""
        self._erased_before: set[int] = set()
        """The ids of the export's own tombstones."""

    def restore(self, records: Iterable[export.Record]) -> None:
        for (name, are_lines), group in groupby(self._after_headers(records), _channel_and_kind):
            if are_lines:
                self._add_lines(name, (r for r in group if isinstance(r, export.LineRecord)))
            elif not self._importer.dry_run:
                with self._importer.writing(name) as (channel, recorder):
                    self._add_notes(channel, recorder.settings, group, name in self._whole)
            self._importer.finish_review(name)

    def _after_headers(
        self, records: Iterable[export.Record]
    ) -> Iterator[export.LineRecord | export.Note]:
        for record in in_current_form(records):
            if isinstance(record, export.Header):
                self._last_id, self._shift, self._whole = record.last_id, None, set()
            elif not isinstance(record, export.End):
                yield record

    def _add_lines(self, name: ChannelName, records: Iterator[export.LineRecord]) -> None:
        duplicates, shift = Duplicates(), None
        while batch := list(islice(records, BATCH)):
            with self._importer.writing(name) as (channel, recorder):
                shift = self._shift_for(channel, batch) if shift is None else shift
                if shift is not None and not _has_own_ids(channel, batch, shift):
                    shift = None
                    self._whole.discard(name)
                fresh = self._restorable(channel, batch, shift)
                rest = sorted(batch[: len(batch) - len(fresh)], key=lambda record: record.at)
                counts = recorder.restore(channel, fresh) if fresh else Outcome()
                # Ids are set aside along with the first line, which shows a later run the shift.
                if shift is not None and channel.lines.after(-LATEST, 1):
                    channel.lines.reserve_ids(shift + (self._last_id or 0))
                    self._shift = shift
                    self._whole.add(name)
                else:
                    shift = None
            self._outcome.add(counts)
            if rest:
                arrivals = [Arrival(each.line(0), each.command, each.inferred) for each in rest]
                self._importer.add(name, arrivals, duplicates, self._outcome)
            self._progress()

    def _shift_for(self, channel: ChannelStore, batch: Sequence[export.LineRecord]) -> int | None:
        """What to add to the channel's ids; None if it holds other lines, and must be merged."""
        if self._last_id is None or self._importer.dry_run:
            return None
        oldest = channel.lines.after(-LATEST, 1)
        if not oldest:
            return channel.state().last_id if self._shift is None else self._shift
        line = oldest[0].line
        for record in batch:
            shift = line.id - record.id
            is_twin = _is_same(record, line) and record.text == line.text
            if is_twin and shift >= 0 and self._shift in (None, shift):
                return shift
        return None

    def _restorable(
        self, channel: ChannelStore, batch: Sequence[export.LineRecord], shift: int | None
    ) -> list[Entry]:
        """The end of the batch whose ids are free, if the channel has nothing from that time."""
        if shift is None or any(record.id > (self._last_id or 0) for record in batch):
            return []
        entries = _entries(batch, shift)
        used = channel.lines.used_ids([entry.line.id for entry in entries])
        fresh = list(takewhile(lambda entry: entry.line.id not in used, reversed(entries)))[::-1]
        if not fresh:
            return []
        start, end = fresh[0].line.at + _SAME_TIME, fresh[-1].line.at + TOLERANCE
        ours = range(shift, shift + (self._last_id or 0) + 1)
        there = channel.lines.after(fresh[0].position - 1, BATCH, position_of(end))
        return fresh if all(e.line.id in ours and e.line.at < start for e in there) else []

    def _add_notes(
        self,
        channel: ChannelStore,
        settings: Algorithms,
        notes: Iterable[export.Record],
        whole: bool,
    ) -> None:
        """Store the records that are not lines, except those that an earlier run has stored."""
        shift = self._shift or 0
        stays = {_instant(stay.start) for stay in channel.presence.stays()}
        corrections = {_instant(each.at) for each in channel.corrections.all()}
        marks = []
        for note in notes:
            match note:
                case export.ModeRecord():
                    marks.append(ModeMark(position_of(note.at.timestamp()), note.sign))
                case export.ServerRecord():
                    _restore_server(channel, note)
                case export.WatchRecord():
                    _restore_watch(channel, note)
                case export.OptOutRecord():
                    channel.opt_outs.add(OptOut(note.identity, note.owner))
                case export.ErasureRecord():
                    erasure = Erasure(note.identity, note.start, note.until, note.checksum)
                    channel.opt_outs.add_erasures([erasure])
                case export.StayRecord() if whole and _instant(note.start.timestamp()) not in stays:
                    stay = Stay(note.nick, note.start.timestamp(), note.until.timestamp())
                    channel.presence.add(stay)
                case export.TombstoneRecord() if whole:
                    self._erased_before.add(line := note.id + shift)
                    if not channel.lines.used_ids([line]):
                        channel.lines.add_tombstones({line: note.heir and note.heir + shift})
                case export.CorrectionRecord() if _instant(note.at.timestamp()) not in corrections:
                    if whole and self._holds(channel, note, shift):
                        _restore_correction(channel, note, shift)
                    else:
                        self.corrections_left_out += 1
        add_marks(channel, marks)
        review(channel, settings)

    def _holds(self, channel: ChannelStore, note: export.CorrectionRecord, shift: int) -> bool:
        """Whether the correction fits the lines, which may be from an earlier or later export."""
        if not channel.lines.by_id([note.line + shift]):
            return False
        if note.action == RETITLE:  # It may quote a line that was erased since.
            return channel.lines.tombstones().keys() <= self._erased_before
        if note.action in (SETTLE, FIX_FAQ) or note.undone_by:
            return True
        placed = channel.lines.by_id(line + shift for line, _, _ in note.before)
        return not placed or any(entry.pinned for entry in placed)


def _restore_correction(channel: ChannelStore, record: export.CorrectionRecord, shift: int) -> None:
    before = [Placement(n + shift, up and up + shift, pin) for n, up, pin in record.before]
    what = record.author, record.action, record.line + shift, record.value
    correction = Correction(0, record.at.timestamp(), *what, before, record.undone_by)
    channel.corrections.add(correction)
    if correction.undone_by is None:
        for thread in by_thread(channel.lines.by_id([correction.line])):
            apply_decision(channel, thread, correction)


def _restore_server(channel: ChannelStore, record: export.ServerRecord) -> None:
    """What the archive itself knows of that address is newer."""
    known = channel.catalog.servers_of(record.network)
    if not any(each.host == record.host and record.port in (each.port, 0) for each in known):
        server = ServerIdentity(record.host, record.port, record.own_name, record.network_name)
        channel.catalog.note_server(record.network, server)


def _restore_watch(channel: ChannelStore, record: export.WatchRecord) -> None:
    """Store a watch, unless it had no account, and so ended with the bot's run, or was erased."""
    watch = Watch(record.words, record.at.timestamp(), record.nick, record.account)
    consent = Consent()
    consent.load(channel.opt_outs)
    as_line = Line(0, watch.at, watch.nick, account=watch.account)
    if watch.account and not consent.forbids(as_line, live=False):
        channel.watches.remove([watch])
        channel.watches.add(watch)


def _is_same(record: export.LineRecord, line: Line) -> bool:
    return record.nick == line.nick and abs(record.at.timestamp() - line.at) < _SAME_TIME


def _has_own_ids(channel: ChannelStore, batch: Sequence[export.LineRecord], shift: int) -> bool:
    """Whether no id names another line here, as it may if both archives began with one log."""
    records = {record.id + shift: record for record in batch}
    return all(_is_same(records[each.line.id], each.line) for each in channel.lines.by_id(records))


def _instant(seconds: float) -> int:
    """The time in milliseconds, which an export keeps exactly."""
    return round(seconds * 1000)


def _channel_and_kind(record: export.LineRecord | export.Note) -> tuple[ChannelName, bool]:
    return ChannelName(record.network, record.channel), isinstance(record, export.LineRecord)


def _entries(batch: Sequence[export.LineRecord], shift: int) -> list[Entry]:
    return [
        Entry(line, position_of(line.at), record.tag(shift), record.command, record.inferred)
        for record in batch
        if (line := record.line(record.id + shift))
    ]
