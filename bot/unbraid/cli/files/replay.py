"""A log file as the bot would hear it, and its topics gathered whole."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from unbraid.config import Algorithms, ChannelDefaults
from unbraid.ingest.admission import Admission
from unbraid.ingest.imports.log_filter import LogFilter
from unbraid.model import HISTORY, Line, Tag, Topic
from unbraid.pipeline import Pipeline
from unbraid.whole_log import replay


@dataclass(slots=True)
class WholeTopic:
    """A topic, with the totals of all its lines."""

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
    """The lines that the bot would store, however old they are."""
    admission = Admission(replace(settings, retention_days=None))
    heard = LogFilter(settings).heard(lines)
    return (kept for line in heard if (kept := admission.admitted(line, live=False)))


def whole_topics(lines: Iterable[Line], algorithms: Algorithms) -> Iterator[WholeTopic]:
    """The log's topics in order. With online detectors, each comes once nothing can change it."""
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

    for batch, update in replay(lines, pipeline):
        unsettled += batch
        newest_first = newest_first or (len(batch) > 1 and batch[0][0].id > batch[1][0].id)
        for topic in update.topics:
            new = WholeTopic(topic, topic.first_line, topic.at)
            topics.setdefault(topic.first_line, new).topic = topic
        if pipeline.online:
            yield from settle(all_but=HISTORY)
    yield from settle(all_but=0)
    yield from (topics[start] for start in sorted(topics, reverse=newest_first))
