"""Deriving threads, topics and digests again: for a new model, or around lines filled in late."""

import logging
from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from unbraid.archive import Entry
from unbraid.archive.encoding import LATEST
from unbraid.archive.store.channel import ChannelWriter
from unbraid.archive.store.lines import ChannelRecord
from unbraid.config import Algorithms
from unbraid.ingest.channel_pipeline import ChannelPipeline
from unbraid.ingest.edits.rethread import redigest
from unbraid.model import HISTORY, Tag
from unbraid.pipeline import Update

log = logging.getLogger(__name__)


class Retagger:
    """Walks a channel one short transaction at a time, so it can run beside the bot.

    It covers every line if `everything`. Otherwise it starts at each untagged line, and goes on
    until the new tags agree with the old. After a failed transaction, make a new one.
    """

    def __init__(self, channel: int, algorithms: Algorithms, everything: bool = False) -> None:
        self.lines_done = 0
        self.lines_failed = 0
        self._channel = channel
        self._algorithms = algorithms
        self._everything = everything
        self._pipeline = ChannelPipeline(algorithms)
        self._position = -LATEST
        self._walking = everything
        self._stride = HISTORY
        self._revision: int | None = None
        self._outdated: set[int] = set()

    def step(self, connection: Connection) -> bool:
        """Do a little. False once there is no more to do."""
        writer = ChannelWriter(connection, self._channel)
        record = ChannelRecord(connection, self._channel)
        if not self._walking:
            untagged = record.first_untagged(self._position)
            if untagged is None:
                return False
            # Events have no tag to lack, and those just before may be new as well.
            leading = list(takewhile(lambda e: not e.threadable, record.before(untagged, HISTORY)))
            start = leading[-1].position if leading else untagged
            self._position, self._walking = max(self._position, start - 1), True
            self._pipeline.forget()
        if writer.state()[0] != self._revision:
            self._pipeline.forget()
        page = record.after(self._position, self._stride)
        entries = list(takewhile(lambda entry: entry.line.closed == page[0].line.closed, page))
        if not entries or not self._retag(writer, record, entries):
            redigest(connection, self._channel, self._outdated, self._algorithms)
            self._outdated.clear()
            self._walking = False
        writer.revise()
        self._revision = writer.state()[0]
        return True

    def _retag(self, writer: ChannelWriter, record: ChannelRecord, old: list[Entry]) -> bool:
        """Returns whether the walk must go on."""
        try:
            cleared = [entry if entry.pinned else replace(entry, tag=None) for entry in old]
            new, update = self._pipeline.feed(record, cleared)
        except DBAPIError:
            raise
        except Exception:
            self._skip_towards_fault(old)
            return True
        self._position = old[-1].position
        self._stride = min(HISTORY, 2 * self._stride)
        self.lines_done += len(old)
        moved = [(was.tag, now.tag) for was, now in zip(old, new, strict=True) if _moved(was, now)]
        if not moved and len(old) == HISTORY and not self._everything:
            writer.save_topics(topic for topic in update.topics if topic.at < old[0].line.at)
            return False
        writer.set_tags(now for was, now in zip(old, new, strict=True) if was.tag != now.tag)
        self._save(writer, record, new, update, moved)
        return True

    def _save(
        self,
        writer: ChannelWriter,
        record: ChannelRecord,
        entries: Sequence[Entry],
        update: Update,
        moved: Sequence[tuple[Tag | None, Tag | None]],
    ) -> None:
        touched = {digest.thread for digest in update.digests}
        beheaded = []
        for was, now in moved:
            if was and now and was.thread == was.line != now.thread:
                writer.rehome(was.thread, now.thread)
                beheaded.append(was.thread)
            elif was:
                touched.add(was.thread)
        writer.drop_threads(beheaded)
        writer.save_digests(update.digests, entries)
        # A thread that goes on past these lines is mended when the walk gets there, or ends.
        self._outdated = record.outdated_threads(self._outdated | touched)
        writer.drop_topics(entries[0].position, entries[-1].position)
        writer.save_topics(update.topics)

    def _skip_towards_fault(self, entries: Sequence[Entry]) -> None:
        """Halve the stride until one line is to blame, and leave that line as it is."""
        self._stride = max(1, len(entries) // 2)
        if len(entries) == 1:
            if not self.lines_failed:
                log.exception("line %d cannot be tagged", entries[0].line.id)
            self.lines_failed += 1
            self._position = entries[0].position


def _moved(was: Entry, now: Entry) -> bool:
    if was.tag is None or now.tag is None:
        return was.tag is not now.tag
    return (was.tag.parent, was.tag.thread) != (now.tag.parent, now.tag.thread)
