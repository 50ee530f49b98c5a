"""A log file run through the pipeline, and gathered into whole threads and topics."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile

from unbraid.config import Algorithms, ChannelDefaults
from unbraid.ingest.filters import censored, off_the_record
from unbraid.ingest.imports.log_filter import LogFilter
from unbraid.model import HISTORY, SPOKEN, Digest, Line, Tag, Topic
from unbraid.pipeline import Pipeline, Update

_BATCH = 1000

Tagged = list[tuple[Line, Tag]]


@dataclass(slots=True)
class WholeThread:
    digest: Digest
    lines: list[Line] = field(default_factory=list)


@dataclass(slots=True)
class WholeTopic:
    topic: Topic
    last_line: int
    last_at: float
    people: Counter[str] = field(default_factory=Counter)
    threads: Counter[int] = field(default_factory=Counter)
    """How many of each thread's lines fall in the topic."""

    def add(self, line: Line, tag: Tag) -> None:
        self.last_line, self.last_at = line.id, line.at
        self.people[line.nick] += 1
        self.threads[tag.thread] += 1


def as_the_bot_hears(lines: Iterable[Line], settings: ChannelDefaults) -> Iterator[Line]:
    heard = LogFilter(settings).heard(lines)
    return (censored(line) for line in heard if not off_the_record(line.text))


def tagged(lines: Iterable[Line], algorithms: Algorithms) -> Iterator[Tagged]:
    """The spoken lines with their tags, in batches."""
    for batch, _ in _replay(lines, Pipeline(algorithms, topics=False, digests=False)):
        yield batch


def whole_threads(lines: Iterable[Line], algorithms: Algorithms) -> Iterator[WholeThread]:
    """In the order in which they began, each as soon as no later line can join it."""
    threads: dict[int, WholeThread] = {}
    recent: deque[int] = deque(maxlen=HISTORY)
    for batch, update in _replay(lines, Pipeline(algorithms, topics=False)):
        digests = {digest.thread: digest for digest in update.digests}
        for line, tag in batch:
            digest = digests[tag.thread]
            thread = threads.setdefault(tag.thread, WholeThread(digest))
            thread.digest = digest
            thread.lines.append(line)
            recent.append(tag.thread)
        quiet = threads.keys() - recent
        for ended in list(takewhile(quiet.__contains__, threads)):
            yield threads.pop(ended)
    yield from threads.values()


def whole_topics(lines: Iterable[Line], algorithms: Algorithms) -> Iterator[WholeTopic]:
    """In order. With online detectors, each comes as soon as nothing can change it."""
    pipeline = Pipeline(algorithms, digests=False)
    topics: dict[int, WholeTopic] = {}
    unsettled: deque[tuple[Line, Tag]] = deque()

    newest_first = False  # Then the lines' numbers fall.

    def settle(all_but: int) -> Iterator[WholeTopic]:
        starts = deque(sorted(topics, reverse=newest_first))
        while len(unsettled) > all_but:
            line, tag = unsettled.popleft()
            while len(starts) > 1 and (
                starts[1] >= line.id if newest_first else starts[1] <= line.id
            ):
                yield topics.pop(starts.popleft())
            topics[starts[0]].add(line, tag)

    for batch, update in _replay(lines, pipeline):
        unsettled += batch
        newest_first = newest_first or (len(batch) > 1 and batch[0][0].id > batch[1][0].id)
        for topic in update.topics:
            new = WholeTopic(topic, topic.first_line, topic.at)
            topics.setdefault(topic.first_line, new).topic = topic
        if pipeline.online:
            yield from settle(all_but=HISTORY)
    yield from settle(all_but=0)
    yield from (topics[start] for start in sorted(topics, reverse=newest_first))


def _replay(lines: Iterable[Line], pipeline: Pipeline) -> Iterator[tuple[Tagged, Update]]:
    lines = iter(lines)
    while batch := list(islice(lines, _BATCH)):
        update = pipeline.feed(batch)
        spoken = (line for line in batch if line.kind in SPOKEN)
        yield list(zip(spoken, update.tags, strict=True)), update
    yield [], Update([], [], pipeline.flush())
