"""A pipeline that picks up a channel at any point of its archive."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from unbraid.archive import ChannelStore, Entry
from unbraid.archive.values import State
from unbraid.config import Algorithms
from unbraid.errors import UnbraidError
from unbraid.model import HISTORY, SPOKEN, Line, Tag
from unbraid.pipeline import NewTagger, Pipeline, Update

_MOST_EVENTS = 10 * HISTORY


def require_online(algorithms: Algorithms) -> None:
    if not Pipeline(algorithms).online:
        names = ", ".join(algorithms.detectors)
        raise UnbraidError(f"detector: {names} needs the whole log, so it works on files only")


class ChannelPipeline:
    """Tags a channel's lines, and reads its history again whenever the archive has moved on.

    It starts afresh wherever the channel closes or opens, so no thread or topic spans the two.
    """

    def __init__(
        self, algorithms: Algorithms, *, digests: bool = True, new_tagger: NewTagger | None = None
    ) -> None:
        self._past = _StoredPast()
        self._new_pipeline = partial(
            Pipeline, algorithms, self._past, digests=digests, new_tagger=new_tagger
        )
        self._pipeline: Pipeline | None = None
        self._last_fed: Entry | None = None
        self.seen: State | None = None
        """The state of the channel that it reflects. Set it after storing its own tags."""

    def feed(
        self, channel: ChannelStore, state: State, after: int, entries: Sequence[Entry]
    ) -> tuple[list[Entry], Update]:
        """Tag the lines that follow the position `after`. One that has a tag keeps its parent.

        They are all open or all closed.
        """
        self._past.channel, self._past.next_entry = channel, entries[0]
        pipeline, self._pipeline = self._pipeline, None  # an exception leaves it half fed
        if pipeline is None or not self._continues(channel, state, after, entries[0]):
            pipeline = self._restored(channel)
        elif self.seen and self.seen.revision != state.revision:
            pipeline.follow(channel.lines.threads_before(entries[0].position, HISTORY))
        settled = {entry.line.id: entry.tag for entry in entries if entry.tag}
        update = pipeline.feed([entry.line for entry in entries if not entry.command], settled)
        tags = {tag.line: tag for tag in update.tags}
        self._pipeline, self._last_fed, self.seen = pipeline, entries[-1], state
        return [replace(entry, tag=tags.get(entry.line.id)) for entry in entries], update

    def _continues(self, channel: ChannelStore, state: State, after: int, entry: Entry) -> bool:
        last = self._last_fed
        is_next = last and last.position == after and have_same_audience(channel, last, entry)
        return bool(is_next and self.seen and self.seen.rewrites == state.rewrites)

    def _restored(self, channel: ChannelStore) -> Pipeline:
        pipeline = self._new_pipeline()
        if history := self._past.history():
            starts = channel.topics.starts(history[0].position, history[-1].position)
            ids = {entry.line.id for entry in history}
            pipeline.restore(*lines_and_tags(history), ids.intersection(starts))
        return pipeline


class _StoredPast:
    """What the archive holds from before the line that a pipeline is about to take."""

    channel: ChannelStore
    next_entry: Entry

    def tag_of(self, msgid: str) -> Tag | None:
        for entry in self.channel.lines.by_msgid([msgid]):
            is_earlier = entry.position < self.next_entry.position
            if is_earlier and have_same_audience(self.channel, entry, self.next_entry):
                return entry.tag
        return None

    def thread_lines(self, thread: int) -> tuple[list[Line], list[Tag]]:
        return lines_and_tags(self.channel.lines.in_threads([thread], self.next_entry.position))

    def history(self) -> list[Entry]:
        """The last `HISTORY` tagged lines and the events among them, since it closed or opened."""
        history: list[Entry] = []
        position, spoken = self.next_entry.position, 0
        audience = self.channel.modes.period().audience
        while len(history) < _MOST_EVENTS and (
            page := self.channel.lines.before(position, HISTORY)
        ):
            for entry in page:
                if audience(entry) != audience(self.next_entry) or spoken == HISTORY:
                    return history[::-1]
                if entry.tag or entry.line.kind not in SPOKEN:
                    history.append(entry)
                    spoken += entry.tag is not None
            position = page[-1].position
        return history[::-1]


def have_same_audience(channel: ChannelStore, earlier: Entry, later: Entry) -> bool:
    """Two closed periods are two audiences, and both differ from the open channel's."""
    if earlier.line.closed and later.line.closed:
        is_current = channel.modes.period().holds
        if is_current(earlier) != is_current(later):
            return False
        return not channel.lines.any_open(earlier.position, later.position)
    return earlier.line.closed == later.line.closed


def lines_and_tags(entries: Sequence[Entry]) -> tuple[list[Line], list[Tag]]:
    return [entry.line for entry in entries], [entry.tag for entry in entries if entry.tag]
