"""Putting one channel's lines into the archive, live or imported."""

import logging
import time
from collections.abc import Mapping, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.connections import DatabaseFailure
from unbraid.archive.encoding import LATEST, MICROSECOND, SECOND, position_of, seconds_of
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
        self._last_live = LATEST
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
        places: Sequence[int | Entry]
        if duplicates:
            after, places = state.last_position, duplicates.place(channel, lines, last_id)
        else:
            after, places = self._place_live(channel, state, lines)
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
            self._store(channel, state, after, entries)
        return _outcome(len(arrivals), len(admitted), entries)

    def restore(self, channel: ChannelStore, entries: Sequence[Entry]) -> Outcome:
        """Append lines that come with their ids and tags, as in an export."""
        state = self._catch_up(channel)
        admitted = self._admit([Arrival(entry.line) for entry in entries], live=False)
        lines = {arrival.line.id: arrival.line for arrival in admitted}
        named = {line for e in entries if e.tag for line in (e.line.id, e.tag.parent, e.tag.thread)}
        known: dict[int | None, Tag | None] = {e.line.id: e.tag for e in channel.lines.by_id(named)}
        position = after = _last_before(channel, state, entries[0].position + MICROSECOND)
        fresh = []
        for entry in entries:
            if (line := lines.get(entry.line.id)) and line.id not in known:
                position = max(position + 1, entry.position)
                known[line.id] = tag = entry.tag if _is_rooted(entry.tag, known) else None
                fresh.append(Entry(line, position, tag, entry.command))
        self._store(channel, state, after, fresh)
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

    def _place_live(
        self, channel: ChannelStore, state: State, lines: Sequence[Line]
    ) -> tuple[int, list[int]]:
        """The position that the lines follow, and their own. They keep the order of arrival.

        Stored lines from the future are passed over, so that the pipeline runs on undisturbed.
        """
        after, positions = state.last_position, [position_of(line.at) for line in lines]
        taken: set[int] = set()
        if positions and after - positions[0] >= _JITTER:
            goes_on = self._last_live - positions[0] < _JITTER
            after = self._last_live if goes_on else _last_before(channel, state, positions[0])
            taken = channel.lines.positions(min(positions), max(positions) + _JITTER)
        previous = after
        for index, position in enumerate(positions):
            previous = previous + MICROSECOND if 0 <= previous - position < _JITTER else position
            while previous in taken:
                previous += MICROSECOND
            self._last_live = positions[index] = previous
        return after, positions

    def _store(
        self, channel: ChannelStore, state: State, after: int, entries: Sequence[Entry]
    ) -> None:
        """Tag the lines that follow the position `after`, and leave the others for later."""
        past, fresh, last = [], [], after
        for entry in entries:
            if entry.position > last and self.tagging:
                fresh.append(entry)
                last = entry.position
            else:
                past.append(entry)
        if past:
            self._add_untagged(channel, past)
            state = channel.state()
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
            unseen = []  # Threads with later lines, which the pipeline's digests leave out.
            if state.last_position > after:
                unseen = channel.threads.going_on_after([d.thread for d in update.digests], after)
            channel.lines.add(tagged)
            channel.threads.save(update.digests, tagged)
            channel.topics.save(update.topics)
            if unseen:
                rethread(channel, self.settings, {}, threads=unseen)
                self._pipeline.seen = channel.state()

    def _add_untagged(self, channel: ChannelStore, entries: Sequence[Entry]) -> None:
        channel.lines.add([replace(entry, tag=None) for entry in entries])
        channel.revise(rewrite=True)
        self.has_untagged = True


def _last_before(channel: ChannelStore, state: State, position: int) -> int:
    """The position of the channel's last line before this one."""
    if state.last_position < position:
        return state.last_position
    return next((entry.position for entry in channel.lines.before(position, 1)), -LATEST)


def _outcome(offered: int, admitted: int, new: Sequence[Entry]) -> Outcome:
    closed = sum(entry.line.closed for entry in new)
    return Outcome(len(new), admitted - len(new), offered - admitted, closed)


def _is_rooted(tag: Tag | None, known: Mapping[int | None, Tag | None]) -> bool:
    """Whether its parent is there, in the same thread. Someone may have filtered the export."""
    if tag is None or tag.parent is None:
        return tag is not None and tag.thread == tag.line
    parent = known.get(tag.parent)
    return parent is not None and parent.thread == tag.thread
