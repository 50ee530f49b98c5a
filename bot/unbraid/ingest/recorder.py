"""Putting one channel's lines into the archive, live or imported."""

import logging
import time
from collections.abc import Mapping, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.connections import DatabaseFailure
from unbraid.archive.encoding import MICROSECOND, SECOND, position_of, seconds_of
from unbraid.archive.values import State
from unbraid.config import ChannelDefaults
from unbraid.ingest.channel_pipeline import ChannelPipeline
from unbraid.ingest.consent import Consent
from unbraid.ingest.edits.rethread import by_thread, rethread
from unbraid.ingest.filters import censored, off_the_record
from unbraid.ingest.imports.alignment import is_cut_from
from unbraid.ingest.imports.closed_periods import reclassify
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.model import Line, Tag

log = logging.getLogger(__name__)

_JITTER = 120 * SECOND  # a network's servers disagree about the time


class Arrival(Struct, frozen=True, gc=False):
    """A line on its way in, and whether it is a command to the bot."""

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
    """Writes one channel's new lines with their threads. Unusable after a failed transaction."""

    def __init__(self, settings: ChannelDefaults) -> None:
        self.settings = settings
        self.tagging = True
        self.has_untagged = False
        """Set when lines are stored for a `Retagger` to thread."""
        self._pipeline = ChannelPipeline(settings)
        self._consent: Consent | None = None
        self._consent_revision: int | None = None

    def record(
        self,
        channel: ChannelStore,
        arrivals: Sequence[Arrival],
        duplicates: Duplicates | None = None,
        store: bool = True,
    ) -> Outcome:
        """Store lines, given in order. Those that may be stored already come with `duplicates`."""
        state = self._catch_up(channel)
        admitted = self._admit(arrivals, live=duplicates is None)
        lines, last_id = [arrival.line for arrival in admitted], state.last_id
        places = (
            duplicates.place(channel, lines, last_id)
            if duplicates
            else _place_live(lines, state.last_position)
        )
        closures = duplicates and duplicates.closures
        entries, twins = [], []
        for arrival, place in zip(admitted, places, strict=True):
            line = arrival.line
            if isinstance(place, int):
                last_id += 1
                closed = closures.marked(channel, line, place) if closures else line.closed
                line = replace(line, id=last_id, at=seconds_of(place), closed=closed)
                entries.append(Entry(line, place, None, arrival.command))
            elif closures:
                closures.passed_stored_line()
                twins.append((place, line))
        if store:
            if closures and twins:
                self._mend(channel, twins, closures.stated)
                state = channel.state()
            self._store(channel, state, entries)
        return _outcome(len(arrivals), len(admitted), entries)

    def restore(self, channel: ChannelStore, entries: Sequence[Entry]) -> Outcome:
        """Append lines that come with their ids and tags, as in an export."""
        state = self._catch_up(channel)
        admitted = self._admit([Arrival(entry.line) for entry in entries], live=False)
        lines = {arrival.line.id: arrival.line for arrival in admitted}
        named = {line for e in entries if e.tag for line in (e.line.id, e.tag.parent, e.tag.thread)}
        known: dict[int | None, Tag | None] = {e.line.id: e.tag for e in channel.lines.by_id(named)}
        fresh, position = [], state.last_position
        for entry in entries:
            if (line := lines.get(entry.line.id)) and line.id not in known:
                position = max(position + 1, entry.position)
                known[line.id] = tag = entry.tag if _is_rooted(entry.tag, known) else None
                fresh.append(Entry(line, position, tag, entry.command))
        self._store(channel, state, fresh)
        return _outcome(len(entries), len(admitted), fresh)

    def _catch_up(self, channel: ChannelStore) -> State:
        state = channel.state()
        if self._consent_revision != state.revision:
            self._consent, self._consent_revision = Consent(channel.opt_outs), state.revision
        return state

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

    def _mend(
        self, channel: ChannelStore, twins: Sequence[tuple[Entry, Line]], closed: bool | None
    ) -> None:
        """Take what a source knows better of stored lines: their whole text, or their closure."""
        for entry, line in twins:
            if len(entry.line.text) < len(line.text) and is_cut_from(entry.line, line):
                channel.lines.rewrite([entry], [replace(entry.line, text=line.text)])
                rethread(channel, self.settings, {}, threads=by_thread([entry]))
        if wrong := [e.line.id for e, _ in twins if closed not in (None, e.line.closed)]:
            reclassify(channel, channel.lines.by_id(wrong), bool(closed), self.settings)

    def _store(self, channel: ChannelStore, state: State, entries: Sequence[Entry]) -> None:
        past, fresh, last = [], [], state.last_position
        for entry in entries:
            if entry.position > last and self.tagging:
                fresh.append(entry)
                last = entry.position
            else:
                past.append(entry)
        if past:
            self._add_untagged(channel, past)
            state = channel.state()
        after = state.last_position
        for _, group in groupby(fresh, lambda entry: entry.line.closed):
            run = list(group)
            self._append(channel, state, after, run)
            after = run[-1].position

    def _append(
        self, channel: ChannelStore, state: State, after: int, entries: Sequence[Entry]
    ) -> None:
        try:
            tagged, update = self._pipeline.feed(channel, state, after, entries)
        except DatabaseFailure:
            raise
        except Exception:
            log.exception("tagging failed; %d lines are stored untagged for now", len(entries))
            self._add_untagged(channel, entries)
        else:
            channel.lines.add(tagged)
            channel.threads.save(update.digests, tagged)
            channel.topics.save(update.topics)

    def _add_untagged(self, channel: ChannelStore, entries: Sequence[Entry]) -> None:
        channel.lines.add([replace(entry, tag=None) for entry in entries])
        channel.revise(rewrite=True)
        self.has_untagged = True


def _place_live(lines: Sequence[Line], previous: int) -> list[int]:
    """Keep the order of arrival, unless the archive holds lines from the future."""
    positions = []
    for line in lines:
        position = position_of(line.at)
        previous = previous + MICROSECOND if 0 <= previous - position < _JITTER else position
        positions.append(previous)
    return positions


def _outcome(offered: int, admitted: int, new: Sequence[Entry]) -> Outcome:
    closed = sum(entry.line.closed for entry in new)
    return Outcome(len(new), admitted - len(new), offered - admitted, closed)


def _is_rooted(tag: Tag | None, known: Mapping[int | None, Tag | None]) -> bool:
    """Whether its parent is there, in the same thread. Someone may have filtered the export."""
    if tag is None or tag.parent is None:
        return tag is not None and tag.thread == tag.line
    parent = known.get(tag.parent)
    return parent is not None and parent.thread == tag.thread
