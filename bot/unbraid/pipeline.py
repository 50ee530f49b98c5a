"""Threads, topics and digests for one channel: the one path for live lines, files and tests."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import Protocol, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from unbraid import registry
from unbraid.boundaries.topics import TopicTracker
from unbraid.config import Algorithms
from unbraid.digest.digester import Digester
from unbraid.model import HISTORY, Digest, Line, Source, Tag, Topic
from unbraid.tagging import Tagger
from unbraid.tagging.process import RemoteTagger
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance

NewTagger = Callable[[str, Mapping[str, object]], Tagger]
"""Makes a tagger, given its name and options."""

_Item = TypeVar("_Item")
_MSGIDS_AT_HAND = 30
_PART = 128
"""How many lines a tagger in another process works on, while the next are being heard."""


class Update(Struct, frozen=True):
    """What a batch changed. A digest or topic replaces any earlier one with the same id."""

    tags: list[Tag]
    digests: list[Digest]
    topics: list[Topic]


class Past(Protocol):
    """The lines that the pipeline has let go of."""

    def tag_of(self, msgid: str) -> Tag | None: ...

    def thread_lines(self, thread: int) -> tuple[Sequence[Line], Sequence[Tag]]:
        """The thread's lines from before the current batch, and their tags."""


class Pipeline:
    """Gives the same result however the lines are cut into batches.

    Without `topics` or `digests`, that part is not worked out, and its list is empty.
    """

    def __init__(
        self,
        algorithms: Algorithms | None = None,
        past: Past | None = None,
        *,
        topics: bool = True,
        digests: bool = True,
        new_tagger: NewTagger | None = None,
    ) -> None:
        algorithms = algorithms or Algorithms()
        options = algorithms.options
        self._past = past
        self._listener = Listener()
        new_tagger = new_tagger or partial(registry.create, "tagger")
        self._tagger = new_tagger(algorithms.tagger, options.get(algorithms.tagger, {}))
        names = algorithms.detectors if topics else ()
        detectors = [registry.create("detector", name, options.get(name, {})) for name in names]
        self._topics = TopicTracker(detectors) if topics else None
        recall = past.thread_lines if past else None
        self._new_digester = partial(Digester, recall, **options.get("digest", {}))
        self._digester = self._new_digester() if digests else None
        self._thread_of: dict[int | None, int] = {}
        """The recent lines' threads, kept once they may differ from what the tagger believes."""
        self._by_msgid: OrderedDict[str, Tag] = OrderedDict()

    @property
    def online(self) -> bool:
        """False if a detector needs the whole log before it decides."""
        return self._topics is None or self._topics.delay is not None

    def feed(self, lines: Sequence[Line], settled: Mapping[int, Tag] | None = None) -> Update:
        """Take the channel's next lines. `settled` holds, by line id, tags that people decided."""
        tags: list[Tag] = []
        topics: list[Topic] = []
        for part, utterances in self._hear(lines, settled or {}):
            tags += (found := self._tag(utterances, settled or {}))
            if self._digester:
                self._digester.add(utterances, found)
            if self._topics:
                topics += self._topics.feed(part, utterances, found)
        self._leave_to_past()
        return Update(tags, self._digester.end_batch() if self._digester else [], topics)

    def flush(self) -> list[Topic]:
        """Decide the last boundaries, at the end of a log."""
        return self._topics.flush() if self._topics else []

    def restore(self, lines: Sequence[Line], tags: Sequence[Tag], starts: Collection[int]) -> None:
        """Go on after a restart, given the last `HISTORY` spoken lines and the events among them.

        `tags` has one tag for each spoken line, and `starts` the ids of lines that began topics.
        """
        utterances = self._listener.hear(lines)
        self._tagger.restore(utterances, tags)
        if self._topics:
            self._topics.restore(lines, utterances, tags, starts)
        if self._digester:
            self._digester.restore(utterances, tags)
        self._remember(utterances, tags)
        self._leave_to_past()

    def follow(self, threads: Mapping[int, int]) -> None:
        """Go on from other threads than the tagger gave: by id, the last `HISTORY` lines' own.

        The tagger still chooses each parent as before, and the line joins that parent's thread.
        """
        self._thread_of = dict(threads.items())
        self._by_msgid.clear()
        self._digester = self._digester and self._new_digester()

    def _hear(
        self, lines: Sequence[Line], settled: Mapping[int, Tag]
    ) -> Iterable[tuple[Sequence[Line], list[Utterance]]]:
        """The lines with their utterances: all at once, unless the tagger can work ahead."""
        tagger = self._tagger
        if not isinstance(tagger, RemoteTagger) or settled or any(x.reply_to for x in lines):
            return [(lines, self._listener.hear(lines))]

        def begun(part: Sequence[Line]) -> tuple[Sequence[Line], list[Utterance]]:
            if utterances := self._listener.hear(part):
                tagger.begin(utterances)
            return part, utterances

        return _one_ahead(begun(lines[n : n + _PART]) for n in range(0, len(lines), _PART))

    def _tag(self, utterances: Sequence[Utterance], settled: Mapping[int, Tag]) -> list[Tag]:
        tags: list[Tag] = []
        thread_of = self._thread_of

        def take(run: Sequence[Utterance], found: Sequence[Tag]) -> None:
            if settled or thread_of:
                found = [self._in_parents_thread(tag) for tag in found]
            self._remember(run, found)
            tags.extend(found)

        def guess_until(end: int) -> None:
            if run := utterances[len(tags) : end]:
                take(run, self._tagger.feed(run))

        for index, utterance in enumerate(utterances):
            line = utterance.line
            if line.reply_to or line.id in settled:
                guess_until(index)
                if given := [*filter(None, (settled.get(line.id), self._as_reply(line)))]:
                    tag = max(given, key=lambda tag: tag.source)
                    take([utterance], [tag])
                    self._tagger.restore([utterance], tags[-1:])
        guess_until(len(utterances))
        for old in list(islice(thread_of, max(0, len(thread_of) - HISTORY))):
            del thread_of[old]
        return tags

    def _in_parents_thread(self, tag: Tag) -> Tag:
        thread = self._thread_of[tag.line] = self._thread_of.get(tag.parent, tag.thread)
        return replace(tag, thread=thread)

    def _as_reply(self, line: Line) -> Tag | None:
        if not (msgid := line.reply_to):
            return None
        parent = self._by_msgid.get(msgid) or (self._past and self._past.tag_of(msgid))
        return Tag(line.id, parent.line, parent.thread, source=Source.REPLY_TAG) if parent else None

    def _remember(self, utterances: Iterable[Utterance], tags: Iterable[Tag]) -> None:
        for utterance, tag in zip(utterances, tags, strict=True):
            if msgid := utterance.line.msgid:
                self._by_msgid[msgid] = tag
                if not self._past and len(self._by_msgid) > HISTORY:
                    self._by_msgid.popitem(last=False)

    def _leave_to_past(self) -> None:
        """Not before a batch is done, as `past` does not know its lines."""
        if self._past and len(self._by_msgid) > 2 * _MSGIDS_AT_HAND:
            # A new one, as a dictionary does not give back the room that a large batch took.
            self._by_msgid = OrderedDict(list(self._by_msgid.items())[-_MSGIDS_AT_HAND:])


def _one_ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """The items, each given only once the next has been made."""
    return (item for item, _ in pairwise(chain(items, [None])) if item is not None)
