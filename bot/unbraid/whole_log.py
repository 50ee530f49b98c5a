"""The threads of a whole log, with no archive: refined if there is an encoder, else as if live."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, takewhile
from typing import Any

import numpy as np
from msgspec.structs import replace

from unbraid.config import Algorithms
from unbraid.digest import highlights
from unbraid.digest.digester import digest_of
from unbraid.digest.whole import digests_whole
from unbraid.encoder import Encoder, Vectors
from unbraid.model import HISTORY, SPOKEN, Digest, Line, Source, Tag
from unbraid.pipeline import Pipeline, Update
from unbraid.refining import Refiner
from unbraid.refining.stretch import NumberedStretch

_BATCH = 1000
_HIGHLIGHTS = 3

Tagged = list[tuple[Line, Tag]]
"""Spoken lines with their tags."""
Digestible = tuple[Sequence[Line], Sequence[Tag], Vectors | None]
"""A thread's lines, their tags, and their vectors if it is refined."""


@dataclass(frozen=True, slots=True)
class WholeThread:
    """A thread that no later line will join."""

    digest: Digest
    lines: Sequence[Line]
    tags: Sequence[Tag]

    @property
    def highlights(self) -> list[Line]:
        """Its few key lines, in order."""
        key = self.digest.key[:_HIGHLIGHTS]
        return [line for line in self.lines if line.id in key] or highlights(self.lines)


def tagged_lines(
    lines: Iterable[Line], algorithms: Algorithms | None = None, encoder: Encoder | None = None
) -> Iterator[Tagged]:
    """The spoken lines with their tags, in batches."""
    return (batch for batch, _ in _batches(lines, algorithms or Algorithms(), encoder))


def whole_threads(
    lines: Iterable[Line], algorithms: Algorithms | None = None, encoder: Encoder | None = None
) -> Iterator[WholeThread]:
    """In the order in which they began, each as soon as no later line can join it."""
    algorithms = algorithms or Algorithms()
    threads: dict[int, list[tuple[Line, Tag, Any]]] = {}
    recent: deque[int] = deque(maxlen=HISTORY)

    def taken(thread: int) -> Digestible:
        said, tags, rows = zip(*threads.pop(thread), strict=True)
        return said, tags, None if rows[0] is None else np.array(rows)

    def finished(ids: list[int]) -> Iterator[WholeThread]:
        done = list(map(taken, ids))
        for (said, tags, _), digest in zip(done, digest_threads(done, algorithms), strict=True):
            yield WholeThread(digest, said, tags)

    for batch, vectors in _batches(lines, algorithms, encoder):
        for row, (line, tag) in enumerate(batch):
            vector = None if vectors is None else vectors[row]
            threads.setdefault(tag.thread, []).append((line, tag, vector))
            recent.append(tag.thread)
        quiet = threads.keys() - recent
        yield from finished(list(takewhile(quiet.__contains__, threads)))
    yield from finished(list(threads))


def digest_threads(threads: Sequence[Digestible], algorithms: Algorithms) -> Iterator[Digest]:
    """For each, the digest of a refined thread if its lines have vectors, and else the live one."""
    refined = ((lines, tags, vectors) for lines, tags, vectors in threads if vectors is not None)
    whole = digests_whole(refined, **algorithms.options.get("whole_digest", {}))
    live = algorithms.options.get("digest", {})
    for lines, tags, vectors in threads:
        yield digest_of(lines, tags, **live) if vectors is None else next(whole)


def replay(lines: Iterable[Line], pipeline: Pipeline) -> Iterator[tuple[Tagged, Update]]:
    """Feed the pipeline a log in batches, and flush it at the end."""
    lines = iter(lines)
    while batch := list(islice(lines, _BATCH)):
        update = pipeline.feed(batch)
        spoken = (line for line in batch if line.kind in SPOKEN)
        yield list(zip(spoken, update.tags, strict=True)), update
    yield [], Update([], [], pipeline.flush())


def _batches(
    lines: Iterable[Line], algorithms: Algorithms, encoder: Encoder | None
) -> Iterator[tuple[Tagged, Vectors | None]]:
    if encoder and algorithms.refines:
        return _refined(lines, Refiner(**algorithms.options.get("refiner", {})), encoder)
    pipeline = Pipeline(algorithms, topics=False, digests=False)
    return ((batch, None) for batch, _ in replay(lines, pipeline))


def _refined(
    lines: Iterable[Line], refiner: Refiner, encoder: Encoder
) -> Iterator[tuple[Tagged, Vectors]]:
    """A stretch at a time, keeping only its window."""
    coming = _turns(lines)
    window: list[_SpokenLine] = []
    vectors: Vectors = encoder.encode_lines([])
    thread_of: OrderedDict[int | None, int] = OrderedDict()
    first = 0
    for stretch in map(NumberedStretch, count()):
        passed, first = stretch.window.start - first, stretch.window.start
        window, vectors = window[passed:], vectors[passed:]
        new = list(islice(coming, len(stretch.window) - len(window)))
        window += new
        own = slice(stretch.own.start - first, stretch.own.stop - first)
        if not window[own]:
            return
        vectors = np.concatenate([vectors, encoder.encode_lines([turn.line for turn in new])])
        heard = [window[0].line, *chain(*((*turn.events, turn.line) for turn in window[1:]))]
        settled = {turn.line.id: turn.reply for turn in window if turn.reply}
        batch = []
        found = refiner.links(heard, vectors, settled)[own]
        for turn, tag in zip(window[own], found, strict=True):
            thread_of[tag.line] = thread_of.get(tag.parent, tag.line)
            batch.append((turn.line, replace(tag, thread=thread_of[tag.line])))
            if len(thread_of) > HISTORY:
                thread_of.popitem(last=False)
        yield batch, vectors[own]


@dataclass(frozen=True, slots=True)
class _SpokenLine:
    """A spoken line, the events just before it, and its tag if it is marked as a reply."""

    events: list[Line]
    line: Line
    reply: Tag | None


def _turns(lines: Iterable[Line]) -> Iterator[_SpokenLine]:
    events: list[Line] = []
    recent: deque[Line] = deque(maxlen=HISTORY)
    for line in lines:
        if line.kind not in SPOKEN:
            events.append(line)
            continue
        replied = (x.id for x in reversed(recent) if x.msgid == line.reply_to)
        parent = next(replied, None) if line.reply_to else None
        reply = None if parent is None else Tag(line.id, parent, parent, source=Source.REPLY_TAG)
        yield _SpokenLine(events, line, reply)
        events = []
        recent.append(line)
