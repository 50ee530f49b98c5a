"""Putting one channel's lines into the archive, live or imported."""

import logging
from collections.abc import Mapping, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.connections import DatabaseFailure
from unbraid.archive.encoding import LATEST, MICROSECOND, SECOND, position_of, seconds_of
from unbraid.archive.values import State
from unbraid.config import ChannelDefaults
from unbraid.ingest.admission import Admission
from unbraid.ingest.channel_pipeline import ChannelPipeline
from unbraid.ingest.closed_periods.review import (
    add_marks,
    put_off_review,
    reclassify,
    request_review,
    review,
)
from unbraid.ingest.closed_periods.sources import LiveModes, change_in, changes_in
from unbraid.ingest.closed_periods.timeline import Timeline
from unbraid.ingest.edits.rethread import by_thread, rethread
from unbraid.ingest.filters import censored
from unbraid.ingest.imports.alignment import is_cut_from
from unbraid.ingest.imports.duplicates import Duplicates
from unbraid.model import Line
from unbraid.pipeline import NewTagger

log = logging.getLogger(__name__)

_JITTER = 120 * SECOND  # a network's servers disagree about the time


class Arrival(Struct, frozen=True, gc=False):
    """A line on its way in, and whether it is a command to the bot."""

    line: Line
    command: bool = False
    inferred: bool = True
    """False if an export vouches for `line.closed`. The bot always does so for a live line."""


class Outcome(Struct):
    """What became of the lines."""

    new: int = 0
    duplicate: int = 0
    withheld: int = 0
    """Off the record, opted out, ignored, erased before, past retention, or the bot's own."""
    closed: int = 0
    """How many of the new ones are from an invite-only or keyed period."""

    def add(self, other: "Outcome") -> None:
        self.new += other.new
        self.duplicate += other.duplicate
        self.withheld += other.withheld
        self.closed += other.closed


class Recorder:
    """Writes one channel's new lines with their threads. Unusable after a failed transaction."""

    def __init__(self, settings: ChannelDefaults, new_tagger: NewTagger | None = None) -> None:
        self.settings = settings
        self.tagging = True
        """If not, the threading of new lines and any review are left to a `Retagger`."""
        self.has_untagged = False
        """Set when lines are stored for a `Retagger` to thread, or left for it to review."""
        self._pipeline = ChannelPipeline(settings, new_tagger=new_tagger)
        self._last_live = LATEST
        self._admission = Admission(settings)
        self._consent_revision: int | None = None
        self._live_modes = LiveModes()

    def record(
        self,
        channel: ChannelStore,
        arrivals: Sequence[Arrival],
        duplicates: Duplicates | None = None,
        store: bool = True,
    ) -> Outcome:
        """Store lines, given in order. Those that may be stored already come with `duplicates`."""
        if duplicates:
            return self._record_past(channel, arrivals, duplicates, store)
        outcome = Outcome()
        for _, run in groupby(arrivals, lambda arrival: arrival.line.closed):
            outcome.add(self._record_live(channel, list(run)))
        return outcome

    def restore(self, channel: ChannelStore, entries: Sequence[Entry]) -> Outcome:
        """Append lines that come with their ids and tags, as in an export."""
        state = self._catch_up(channel)
        add_marks(channel, changes_in([(entry.line, entry.position) for entry in entries]))
        timeline = Timeline(channel.modes.marks())
        named = {line for e in entries if e.tag for line in (e.line.id, e.tag.parent, e.tag.thread)}
        known: dict[int | None, Entry] = {e.line.id: e for e in channel.lines.by_id(named)}
        position = after = _last_before(channel, state, entries[0].position + MICROSECOND)
        fresh, admitted = [], 0
        for entry in entries:
            line = self._admission.admitted(entry.line, live=False)
            admitted += line is not None
            if line and line.id not in known:
                position = max(position + 1, entry.position)
                tag = entry.tag if _is_rooted(entry, known) else None
                # No review may open what the export has closed.
                inferred = entry.inferred and (not line.closed or timeline.is_closed(position))
                known[line.id] = Entry(line, position, tag, entry.command, inferred)
                fresh.append(known[line.id])
        self._store(channel, state, after, fresh)
        # Their tags may be the refiner's, but their digests are live ones.
        channel.threads.mark_unrefined(by_thread(fresh))
        request_review(channel, entries[0].position, position + 1)
        self._review(channel)
        return _outcome(len(entries), admitted, fresh)

    def lose_sight(self) -> None:
        """The bot has left the channel."""
        self._live_modes.lose_sight()

    def _record_live(self, channel: ChannelStore, arrivals: Sequence[Arrival]) -> Outcome:
        """They are all open or all closed."""
        state = self._catch_up(channel)
        heard = [arrival.line for arrival in arrivals]
        after, positions = self._place_live(channel, state, heard)
        if self._live_modes.note(channel, state, list(zip(heard, positions, strict=True))):
            self._review(channel)
            state = channel.state()
        entries: list[Entry] = []
        for arrival, position in zip(arrivals, positions, strict=True):
            if line := self._admission.admitted(arrival.line, live=True):
                line = replace(line, id=state.last_id + len(entries) + 1, at=seconds_of(position))
                entries.append(Entry(line, position, None, arrival.command))
        self._store(channel, state, after, entries)
        return _outcome(len(arrivals), len(entries), entries)

    def _record_past(
        self,
        channel: ChannelStore,
        arrivals: Sequence[Arrival],
        duplicates: Duplicates,
        store: bool,
    ) -> Outcome:
        last_id = self._catch_up(channel).last_id
        judged = [(each, self._admission.admitted(each.line, live=False)) for each in arrivals]
        # A change of mode needs its place among the lines, even if it is not to be one of them.
        judged = [(each, line) for each, line in judged if line or change_in(each.line)]
        lines = [line or censored(each.line) for each, line in judged]
        if not lines:
            return Outcome(withheld=len(arrivals))
        places = duplicates.place(channel, lines, last_id)
        new: list[Entry] = []
        twins = []
        for (arrival, line), place in zip(judged, places, strict=True):
            if line and isinstance(place, int):
                line = replace(line, id=last_id + len(new) + 1, at=seconds_of(place))
                new.append(Entry(line, place, None, arrival.command, arrival.inferred))
            elif line and isinstance(place, Entry):
                twins.append((place, line))
        positions = (place if isinstance(place, int) else place.position for place in places)
        new = duplicates.modes.judge(channel, list(zip(lines, positions, strict=True)), new)
        if store:
            self._mend(channel, twins, duplicates.modes.stated)
            self._review(channel)
            state = channel.state()
            self._store(channel, state, state.last_position, new)
        return _outcome(len(arrivals), len(new) + len(twins), new)

    def _catch_up(self, channel: ChannelStore) -> State:
        state = channel.state()
        if self._consent_revision != state.revision:
            self._admission.consent.load(channel.opt_outs)
            self._consent_revision = state.revision
        return state

    def _review(self, channel: ChannelStore) -> None:
        if self.tagging:
            self.has_untagged |= review(channel, self.settings)
        else:
            put_off_review(channel)
            self.has_untagged = True

    def _mend(
        self, channel: ChannelStore, twins: Sequence[tuple[Entry, Line]], stated: bool | None
    ) -> None:
        """Take what a source knows better of stored lines: their whole text, or their closure."""
        for entry, line in twins:
            if len(entry.line.text) < len(line.text) and is_cut_from(entry.line, line):
                [entry] = channel.lines.by_id([entry.line.id])  # A review may have changed it.
                channel.lines.rewrite([entry], [replace(entry.line, text=line.text)])
                rethread(channel, self.settings, {}, threads=by_thread([entry]))
        told = [e for e, line in twins if stated is not None or (line.closed and e.inferred)]
        if told:
            channel.lines.set_known(told)
            stored = channel.lines.by_id(entry.line.id for entry in told)
            reclassify(channel, stored, stated is not False, self.settings)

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
            taken = channel.lines.positions([(min(positions), max(positions) + _JITTER)])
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
                # Only lines at the very end await refining of themselves.
                channel.refining.request(entries[0].position, entries[-1].position + 1)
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


def _is_rooted(entry: Entry, known: Mapping[int | None, Entry]) -> bool:
    """Whether its parent is there, in the same thread. Someone may have filtered the export."""
    tag = entry.tag
    if tag is None or tag.parent is None:
        return tag is not None and tag.thread == tag.line
    parent = known.get(tag.parent)
    if parent is None or parent.tag is None:
        return False
    return (parent.tag.thread, parent.line.closed) == (tag.thread, entry.line.closed)
