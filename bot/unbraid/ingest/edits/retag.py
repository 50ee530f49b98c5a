"""Running the live tagger over stored lines: for a new model, or around lines filled in late."""

import logging
import time
from collections.abc import Callable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from unbraid.archive import Archive, ChannelName, ChannelStore, Entry
from unbraid.archive.connections import DatabaseFailure
from unbraid.archive.encoding import LATEST
from unbraid.config import Algorithms, Settings
from unbraid.ingest.channel_pipeline import ChannelPipeline, require_online
from unbraid.ingest.closed_periods.review import review
from unbraid.ingest.edits.erase import remove
from unbraid.ingest.edits.rethread import Link, rethread
from unbraid.model import HISTORY, Source

log = logging.getLogger(__name__)

_TURN = 0.006  # long enough for a waiting bot to take the lock


class Retagger:
    """Walks a channel one short transaction at a time, so it can run beside the bot.

    It covers every line if `everything`. Otherwise it starts at each untagged line, and goes on
    until the new tags agree with the old. After a failed transaction, make a new one.
    It first finishes any review of which lines are closed, and removes any blanked lines.
    """

    def __init__(self, algorithms: Algorithms, everything: bool = False) -> None:
        self.lines_done = 0
        self.lines_failed = 0
        self._algorithms = algorithms
        self._everything = everything
        self._pipeline = ChannelPipeline(algorithms, digests=False)
        self._position = -LATEST
        self._walking = everything
        self._stride = HISTORY

    def step(self, channel: ChannelStore) -> bool:
        """Do a little. False once there is no more to do."""
        if review(channel, self._algorithms):
            return True
        if blanked := channel.lines.blanked(HISTORY):
            remove(channel, blanked, self._algorithms)
            return True
        if not self._walking:
            untagged = channel.lines.first_untagged(self._position)
            if untagged is None:
                return False
            # Events have no tag to lack, and those just before may be new as well.
            earlier = channel.lines.before(untagged.position, HISTORY)
            *_, start = untagged, *takewhile(lambda entry: not entry.threadable, earlier)
            self._position = max(self._position, start.position - 1)
        page = channel.lines.after(self._position, self._stride)
        audience = channel.modes.period().audience
        entries = list(takewhile(lambda entry: audience(entry) == audience(page[0]), page))
        self._walking = bool(entries) and self._retag(channel, entries)
        return True

    def _retag(self, channel: ChannelStore, old: list[Entry]) -> bool:
        """Tag these lines again. Returns whether the walk must go on."""
        try:
            cleared = [
                e if e.tag and e.tag.source > Source.LIVE else replace(e, tag=None) for e in old
            ]
            _, update = self._pipeline.feed(channel, channel.state(), self._position, cleared)
        except DatabaseFailure:
            raise
        except Exception:
            self._skip_towards_fault(old)
            return True
        start, self._position = self._position + 1, old[-1].position
        self._stride = min(HISTORY, 2 * self._stride)
        self.lines_done += len(old)
        stored = {entry.line.id: Link.of(entry.tag) for entry in old if entry.tag}
        links = {t.line: Link.of(t) for t in update.tags if stored.get(t.line) != Link.of(t)}
        moved = any(n not in stored or stored[n].parent != link.parent for n, link in links.items())
        if not moved and len(old) == HISTORY and not self._everything:
            channel.topics.save(topic for topic in update.topics if topic.at < old[0].line.at)
            return False
        started = [tag.line for tag in update.tags if tag.parent is None and self._everything]
        rethread(channel, self._algorithms, links, threads=set(started))
        channel.topics.drop(old[0].position, old[-1].position)
        channel.topics.save(update.topics)
        channel.refining.request(start, self._position + 1)
        self._pipeline.seen = channel.state()
        return True

    def _skip_towards_fault(self, entries: Sequence[Entry]) -> None:
        """Halve the stride until one line is to blame, and leave that line as it is."""
        self._stride = max(1, len(entries) // 2)
        if len(entries) == 1:
            if not self.lines_failed:
                log.exception("line %d cannot be tagged", entries[0].line.id)
            self.lines_failed += 1
            self._position = entries[0].position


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
    retagger = Retagger(algorithms, everything)
    if everything and not algorithms.refines:
        with archive.writing() as store:
            store.channel(name).lines.release_refined()
    while True:
        with archive.writing() as store:
            if not retagger.step(store.channel(name, create=True)):
                return retagger
        progress(retagger.lines_done)
        time.sleep(_TURN)
