"""A pipeline that picks up a channel at any point of its archive."""

from collections.abc import Sequence

from msgspec.structs import replace

from unbraid.archive import Entry
from unbraid.archive.store.lines import ChannelRecord
from unbraid.config import Algorithms
from unbraid.errors import UnbraidError
from unbraid.model import HISTORY, SPOKEN, Line, Tag
from unbraid.pipeline import Pipeline, Update

_MOST_EVENTS = 10 * HISTORY


def require_online(algorithms: Algorithms) -> None:
    if not Pipeline(algorithms).online:
        names = ", ".join(algorithms.detectors)
        raise UnbraidError(f"detector: {names} needs the whole log, so it works on files only")


class ChannelPipeline:
    """Starts afresh wherever the channel closes or opens, so no thread or topic spans the two."""

    def __init__(self, algorithms: Algorithms) -> None:
        self._algorithms = algorithms
        self._pipeline: Pipeline | None = None
        self._closed = False
        self._record: ChannelRecord
        self._position = 0

    def forget(self) -> None:
        """The archive has changed under it: read the past again when next needed."""
        self._pipeline = None

    def feed(self, record: ChannelRecord, entries: Sequence[Entry]) -> tuple[list[Entry], Update]:
        """Tag the channel's next lines, all open or all closed. One that has a tag keeps it."""
        self._record, self._position = record, entries[0].position
        pipeline, self._pipeline = self._pipeline, None  # an exception leaves it half fed
        if pipeline is None or entries[0].line.closed != self._closed:
            self._closed = entries[0].line.closed
            pipeline = self._restored()
        settled = {entry.line.id: entry.tag for entry in entries if entry.tag}
        update = pipeline.feed([entry.line for entry in entries if not entry.command], settled)
        tags = {tag.line: tag for tag in update.tags}
        tagged = [replace(entry, tag=tags.get(entry.line.id)) for entry in entries]
        self._pipeline = pipeline
        return tagged, update

    def tag_of(self, msgid: str) -> Tag | None:
        for entry in self._record.by_msgid([msgid]):
            if entry.position < self._position and self._has_same_audience(entry):
                return entry.tag
        return None

    def _has_same_audience(self, entry: Entry) -> bool:
        """Two closed periods are two audiences, and both differ from the open channel's."""
        if entry.line.closed and self._closed:
            return not self._record.has_open_line(entry.position, self._position)
        return entry.line.closed == self._closed

    def thread_lines(self, thread: int) -> tuple[list[Line], list[Tag]]:
        return split(self._record.in_threads([thread], self._position))

    def _restored(self) -> Pipeline:
        pipeline = Pipeline(self._algorithms, past=self)
        if history := self._history():
            starts = self._record.topic_starts(history[0].position, history[-1].position)
            ids = {entry.line.id for entry in history}
            pipeline.restore(*split(history), ids.intersection(starts))
        return pipeline

    def _history(self) -> list[Entry]:
        history: list[Entry] = []
        position, spoken = self._position, 0
        while len(history) < _MOST_EVENTS and (page := self._record.before(position, HISTORY)):
            for entry in page:
                if entry.line.closed != self._closed or spoken == HISTORY:
                    return history[::-1]
                if entry.tag or entry.line.kind not in SPOKEN:
                    history.append(entry)
                    spoken += entry.tag is not None
            position = page[-1].position
        return history[::-1]


def split(entries: Sequence[Entry]) -> tuple[list[Line], list[Tag]]:
    return [entry.line for entry in entries], [entry.tag for entry in entries if entry.tag]
