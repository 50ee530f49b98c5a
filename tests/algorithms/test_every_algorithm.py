"""One set of checks over every installed tagger and detector, through the production pipeline."""

import gc
import sys
from functools import cache
from itertools import pairwise
from types import FunctionType, ModuleType

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct, structs

from tests.algorithms.chat import chatter
from unbraid import registry
from unbraid.config import Algorithms
from unbraid.model import HISTORY, SPOKEN, Line
from unbraid.pipeline import Pipeline

TAGGERS = sorted(registry.installed("tagger").names)
DETECTORS = sorted(registry.installed("detector").names)
ONLINE_DETECTORS = [n for n in DETECTORS if registry.create("detector", n, {}).delay is not None]
ONLINE = [*TAGGERS, *ONLINE_DETECTORS]
EVERY = [*TAGGERS, *DETECTORS]
SHORT = chatter(450)
LONG = chatter(1900, seed=1)


class Record:
    """A pipeline, and all that it has said, kept as the archive would keep it."""

    def __init__(self, name):
        self.algorithms = (
            Algorithms(tagger=name, detector="pause")
            if name in TAGGERS
            else Algorithms(tagger="sp_nn", detector=name)
        )
        self.pipeline = Pipeline(self.algorithms, past=self)
        self.lines, self.tags, self.digests, self.topics = [], {}, {}, {}

    def tag_of(self, msgid):
        return None

    def thread_lines(self, thread):
        lines = [x for x in self.lines if x.id in self.tags and self.tags[x.id].thread == thread]
        return lines, [self.tags[line.id] for line in lines]

    def feed(self, lines):
        update = self.pipeline.feed(lines)
        self.lines += lines
        self.tags |= {tag.line: tag for tag in update.tags}
        self.digests |= {digest.thread: digest for digest in update.digests}
        self.topics |= {topic.first_line: topic for topic in update.topics}
        return self

    def flush(self):
        self.topics |= {topic.first_line: topic for topic in self.pipeline.flush()}
        return self

    def restart(self):
        spoken = [index for index, line in enumerate(self.lines) if line.kind in SPOKEN]
        recent = self.lines[spoken[-HISTORY] if len(spoken) > HISTORY else 0 :]
        self.pipeline = Pipeline(self.algorithms, past=self)
        self.pipeline.restore(
            recent,
            [self.tags[line.id] for line in recent if line.kind in SPOKEN],
            {line.id for line in recent} & self.topics.keys(),
        )

    def links(self):
        return [(tag.line, tag.parent, tag.thread) for tag in self.tags.values()]


@cache
def in_one_batch(name, long=False):
    return Record(name).feed(LONG if long else SHORT).flush()


def assert_same(found, expected):
    assert found.links() == expected.links()
    confidences = [[tag.confidence for tag in each.tags.values()] for each in (found, expected)]
    assert confidences[0] == pytest.approx(confidences[1], abs=1e-3)
    assert found.digests == expected.digests
    assert found.topics == expected.topics


def assert_well_formed(record):
    spoken = [line.id for line in record.lines if line.kind in SPOKEN]
    assert list(record.tags) == spoken
    threads = {}
    for tag in record.tags.values():
        assert tag.thread == (tag.line if tag.parent is None else threads[tag.parent])
        assert 0 <= tag.confidence <= 1
        threads[tag.line] = tag.thread
    assert record.digests.keys() == set(threads.values())
    assert sum(digest.size for digest in record.digests.values()) == len(spoken)
    assert record.topics.keys() <= {line.id for line in record.lines}


@pytest.mark.parametrize("name", EVERY)
def test_it_finds_threads_and_topics(name):
    record = in_one_batch(name)
    assert_well_formed(record)
    assert 1 < len(record.digests) < 0.8 * len(record.tags)
    assert 1 < len(record.topics) < 0.2 * len(record.tags)


@pytest.mark.parametrize("name", EVERY)
@settings(max_examples=4)
@given(cuts=st.lists(st.integers(0, len(SHORT)), min_size=1, max_size=30))
def test_batching_changes_nothing(name, cuts):
    record = Record(name)
    for start, end in pairwise([0, *sorted(cuts), len(SHORT)]):
        record.feed(SHORT[start:end])
    assert_same(record.flush(), in_one_batch(name))


@pytest.mark.parametrize("name", ONLINE)
def test_it_decides_within_its_delay(name):
    """Fed line by line, it cannot see later ones, and must still say what it says in one batch."""
    record, whole = Record(name), in_one_batch(name)
    delay = registry.create("detector", record.algorithms.detector, {}).delay
    for line in SHORT:
        record.feed([line])
        if len(record.tags) > delay:
            due = list(record.tags)[-1 - delay]
            assert (due in record.topics) == (due in whole.topics)
    assert_same(record.flush(), whole)


@pytest.mark.parametrize("name", ONLINE)
def test_restarts_change_nothing(name):
    record = Record(name)
    for start, end in pairwise([0, 30, 1450, 1613, len(LONG)]):
        record.restart()
        record.feed(LONG[start:end])
    assert_same(record.flush(), in_one_batch(name, long=True))


@pytest.mark.parametrize("name", ONLINE)
def test_memory_is_bounded(name):
    lines = chatter(7000, seed=2)
    record = Record(name)
    sizes = []
    for start in range(0, len(lines), 500):
        record.feed(lines[start : start + 500])
        if start >= 2 * HISTORY:
            sizes.append(size_of(record.pipeline))
    # Keeping even a number for each line would add some 100 kB.
    assert min(sizes[-3:]) < max(sizes[:3]) + 40_000


def size_of(root):
    sizes, waiting = {}, [root]
    while waiting:
        thing = waiting.pop()
        if id(thing) in sizes or isinstance(thing, type | ModuleType | FunctionType | Record):
            continue
        sizes[id(thing)] = sys.getsizeof(thing)
        # The collector does not see into structs, nor to the keys of a dictionary of strings.
        waiting += structs.astuple(thing) if isinstance(thing, Struct) else gc.get_referents(thing)
        waiting += thing if isinstance(thing, dict) else ()
    return sum(sizes.values())


ODD_TEXTS = {
    "empty": ["", " ", "\x03\x02", "?", "\x00"],
    "huge": ["a" * 300_000, "disk " * 60_000, "!" * 5000, " ".join(f"w{n}" for n in range(5000))],
    "non-Latin": [
        "打印机坏了，怎么办？",
        "Как настроить принтер?",
        "مرحبا؟",
        "नमस्ते",
        "🙂",
        "\udcff",
    ],
    "the same": ["is it down?"],
}


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("kind", ODD_TEXTS)
def test_odd_lines(name, kind):
    texts = ODD_TEXTS[kind] * (10 if kind == "huge" else 40)
    lines = [Line(n, 1e9 + n, f"person{n % 3}", text) for n, text in enumerate(texts, 1)]
    assert_well_formed(Record(name).feed(lines).flush())


@pytest.mark.parametrize("name", EVERY)
def test_no_lines(name):
    record = Record(name).feed([]).flush()
    assert (record.tags, record.digests, record.topics) == ({}, {}, {})
