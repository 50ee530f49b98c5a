"""Putting one channel's lines into the archive, live or imported."""

import logging
import time
from collections.abc import Mapping, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from unbraid.archive import Entry
from unbraid.archive.encoding import LATEST, MICROSECOND, SECOND, position_of, seconds_of
from unbraid.archive.store.channel import ChannelWriter
from unbraid.archive.store.lines import ChannelRecord
from unbraid.archive.store.opt_outs import Wishes
from unbraid.config import ChannelDefaults
from unbraid.ingest.channel_pipeline import ChannelPipeline
from unbraid.ingest.consent import Consent
from unbraid.ingest.edits.rethread import by_thread, redigest
from unbraid.ingest.filters import censored, off_the_record
from unbraid.ingest.imports.alignment import is_cut_from
from unbraid.ingest.imports.closed_periods import reclassify
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.model import Line, Tag

log = logging.getLogger(__name__)

_JITTER = 120 * SECOND  # a network's servers disagree about the time


class Arrival(Struct, frozen=True, gc=False):
    line: Line
    command: bool = False


class Outcome(Struct):
    """What became of the lines."""

    new: int = 0
    duplicate: int = 0
    withheld: int = 0
    """Off the record, opted out, erased before, past retention, or the bot's own."""
    closed: int = 0
    """How many of the new ones are from an invite-only or keyed period."""

    def add(self, other: "Outcome") -> None:
        self.new += other.new
        self.duplicate += other.duplicate
        self.withheld += other.withheld
        self.closed += other.closed


class Recorder:
    """After a failed transaction, make a new one."""

    def __init__(self, channel: int, settings: ChannelDefaults) -> None:
        self.channel = channel
        self.settings = settings
        self.tagging = True
        self.has_untagged = False
        """Set when lines are stored for a `Retagger` to thread."""
        self._pipeline = ChannelPipeline(settings)
        self._consent: Consent | None = None
        self._state: tuple[int, int | None] | None = None

    def record(
        self,
        connection: Connection,
        arrivals: Sequence[Arrival],
        overlap: Duplicates | None = None,
        store: bool = True,
    ) -> Outcome:
        """Store lines, given in order. Those that may be stored already come with an `overlap`."""
        writer = ChannelWriter(connection, self.channel)
        record = ChannelRecord(connection, self.channel)
        last_id = self._catch_up(writer)
        admitted = self._admit(arrivals, live=overlap is None)
        lines = [arrival.line for arrival in admitted]
        places = overlap.place(record, lines, last_id) if overlap else self._place_live(lines)
        closures = overlap and overlap.closures
        entries, twins = [], []
        for arrival, place in zip(admitted, places, strict=True):
            line = arrival.line
            if isinstance(place, int):
                last_id += 1
                closed = closures.marked(record, line, place) if closures else line.closed
                line = replace(line, id=last_id, at=seconds_of(place), closed=closed)
                entries.append(Entry(line, place, None, arrival.command))
            elif closures:
                closures.passed_stored_line()
                twins.append((place, line))
        if store:
            if closures and twins:
                self._mend(writer, record, twins, closures.stated)
            self._store(writer, record, entries)
        return _outcome(len(arrivals), len(admitted), entries)

    def restore(self, connection: Connection, entries: Sequence[Entry]) -> Outcome:
        """Append lines that come with their ids and tags, as in an export."""
        writer = ChannelWriter(connection, self.channel)
        record = ChannelRecord(connection, self.channel)
        self._catch_up(writer)
        admitted = self._admit([Arrival(entry.line) for entry in entries], live=False)
        lines = {arrival.line.id: arrival.line for arrival in admitted}
        named = {line for e in entries if e.tag for line in (e.line.id, e.tag.parent, e.tag.thread)}
        known: dict[int | None, Tag | None] = {
            entry.line.id: entry.tag for entry in record.by_id(list(filter(None, named)))
        }
        fresh, position = [], self._last_position
        for entry in entries:
            if (line := lines.get(entry.line.id)) and line.id not in known:
                position = max(position + 1, entry.position)
                known[line.id] = tag = entry.tag if _is_rooted(entry.tag, known) else None
                fresh.append(Entry(line, position, tag, entry.command, entry.pinned))
        self._store(writer, record, fresh)
        return _outcome(len(entries), len(admitted), fresh)

    def close(self) -> None:
        """Free the pipeline now: it is part of a cycle, which could wait long for the collector."""
        self._pipeline.forget()

    def _catch_up(self, writer: ChannelWriter) -> int:
        revision, last_position, last_id = writer.state()
        if self._state != (revision, last_position):
            self._state = revision, last_position
            self._pipeline.forget()
            self._consent = Consent(Wishes(writer.connection, self.channel))
        return last_id

    @property
    def _last_position(self) -> int:
        return -LATEST if self._state is None or self._state[1] is None else self._state[1]

    def _admit(self, arrivals: Sequence[Arrival], live: bool) -> list[Arrival]:
        days = self.settings.retention_days
        oldest = time.time() - days * 86_400 if days else -float("inf")
        consent = self._consent or None
        admitted = []
        for arrival in arrivals:
            if arrival.line.at < oldest or off_the_record(arrival.line.text):
                continue
            line = censored(arrival.line)
            if consent is None or not consent.forbids(line, live):
                admitted.append(arrival if line is arrival.line else replace(arrival, line=line))
        return admitted

    def _place_live(self, lines: Sequence[Line]) -> list[int]:
        """Keep the order of arrival, unless the archive holds lines from the future."""
        positions = []
        previous = self._last_position
        for line in lines:
            position = position_of(line.at)
            previous = previous + MICROSECOND if 0 <= previous - position < _JITTER else position
            positions.append(previous)
        return positions

    def _mend(
        self,
        writer: ChannelWriter,
        record: ChannelRecord,
        twins: Sequence[tuple[Entry, Line]],
        closed: bool | None,
    ) -> None:
        """Take what a source knows better of stored lines: their whole text, or their closure."""
        for entry, line in twins:
            if len(entry.line.text) < len(line.text) and is_cut_from(entry.line, line):
                writer.rewrite([entry], [replace(entry.line, text=line.text)])
                redigest(writer.connection, self.channel, by_thread([entry]), self.settings)
                writer.revise()
                self._pipeline.forget()
        if wrong := [
            entry.line.id for entry, _ in twins if closed not in (None, entry.line.closed)
        ]:
            reclassify(
                writer.connection, self.channel, record.by_id(wrong), bool(closed), self.settings
            )
            self._pipeline.forget()

    def _store(
        self, writer: ChannelWriter, record: ChannelRecord, entries: Sequence[Entry]
    ) -> None:
        past, fresh, last = [], [], self._last_position
        for entry in entries:
            if entry.position > last and self.tagging:
                fresh.append(entry)
                last = entry.position
            else:
                past.append(entry)
        if past:
            writer.add(past)
            writer.revise()
            self._pipeline.forget()
            self.has_untagged = True
        for _, run in groupby(fresh, lambda entry: entry.line.closed):
            self._append(writer, record, list(run))
        if self._state and not past and fresh:
            self._state = self._state[0], last

    def _append(self, writer: ChannelWriter, record: ChannelRecord, entries: list[Entry]) -> None:
        try:
            tagged, update = self._pipeline.feed(record, entries)
        except DBAPIError:
            raise
        except Exception:
            log.exception("tagging failed; %d lines are stored untagged for now", len(entries))
            writer.add([replace(entry, tag=None) for entry in entries])
            self.has_untagged = True
        else:
            writer.add(tagged)
            writer.save_digests(update.digests, tagged)
            writer.save_topics(update.topics)


def _outcome(offered: int, admitted: int, new: Sequence[Entry]) -> Outcome:
    closed = sum(entry.line.closed for entry in new)
    return Outcome(len(new), admitted - len(new), offered - admitted, closed)


def _is_rooted(tag: Tag | None, known: Mapping[int | None, Tag | None]) -> bool:
    """Whether its parent is there, in the same thread. Someone may have filtered the export."""
    if tag is None or tag.parent is None:
        return tag is not None and tag.thread == tag.line
    parent = known.get(tag.parent)
    return parent is not None and parent.thread == tag.thread
