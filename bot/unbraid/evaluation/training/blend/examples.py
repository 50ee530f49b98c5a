"""What `blend` learns from: logs with labelled topics, and channels made from labelled threads.

Only meetings have labelled topics, and they have a chair and an agenda. For channels with neither,
a topic is taken to start where no conversation is going on, and a new one begins.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from unbraid.evaluation.corpus import LabelledLog
from unbraid.text.listener import Listener
from unbraid.text.utterance import Utterance

Thread = list[Utterance]

_SHORTEST_TOPIC = 6


class Example(Struct, frozen=True):
    utterances: list[Utterance]
    starts: NDArray[np.bool_]
    """Whether each line starts a topic."""


def labelled(log: LabelledLog) -> Example:
    utterances = Listener().hear(log.lines)
    starts = np.zeros(len(utterances) + 1, bool)
    # A label on a join, say, passes to the next spoken line.
    starts[np.searchsorted([u.line.id for u in utterances], log.topics or [])] = True
    return Example(utterances, starts[:-1])


def made_from_threads(log: LabelledLog, random: Random) -> Iterator[Example]:
    """The channel as it was or a quieter one, and a few people who go from subject to subject."""
    thread_of = log.threads()
    by_thread: dict[int, Thread] = defaultdict(list)
    for utterance in Listener().hear(log.lines):
        if utterance.line.id in thread_of:
            by_thread[thread_of[utterance.line.id]].append(utterance)
    threads = list(by_thread.values())
    share = random.choice((0.15, 0.3, 1))
    if kept := [thread for thread in threads if random.random() < share]:
        yield _interleaved(kept)
    conversations = [thread for thread in threads if len(thread) >= 2 * _SHORTEST_TOPIC]
    if len(conversations) > 1:
        random.shuffle(conversations)
        yield _in_turn([_recast(thread, random) for thread in conversations], random)


def _interleaved(threads: Sequence[Thread]) -> Example:
    utterances = sorted((u for thread in threads for u in thread), key=lambda u: u.line.id)
    position = {utterance.line.id: index for index, utterance in enumerate(utterances)}
    crossed = np.zeros(len(utterances), bool)
    for thread in threads:
        crossed[position[thread[0].line.id] + 1 : position[thread[-1].line.id] + 1] = True
    starts = np.zeros(len(utterances), bool)
    for start, end in pairwise([*np.flatnonzero(~crossed), len(utterances)]):
        starts[start] = end - start >= _SHORTEST_TOPIC
    return Example(utterances, starts)


def _recast(thread: Thread, random: Random) -> Thread:
    """The conversation as held by the same three people who hold all the others."""
    cast = random.sample(("ana", "ben", "cyd"), 3)
    speakers = dict.fromkeys(utterance.speaker for utterance in thread)
    role = {speaker: cast[index % len(cast)] for index, speaker in enumerate(speakers)}
    return [
        replace(
            utterance,
            speaker=role[utterance.speaker],
            addressees=tuple(role[name] for name in utterance.addressees if name in role),
        )
        for utterance in thread
    ]


def _in_turn(threads: Sequence[Thread], random: Random) -> Example:
    """One conversation after another, with no more of a pause between them than within them."""
    utterances = [utterance for thread in threads for utterance in thread]
    starts = np.array([index == 0 for thread in threads for index in range(len(thread))])
    usual = random.uniform(10, 90)
    times = accumulate(random.expovariate(1 / usual) for _ in utterances)
    retimed = [
        replace(utterance, line=replace(utterance.line, at=at))
        for utterance, at in zip(utterances, times, strict=True)
    ]
    return Example(retimed, starts)
