"""What `blend` learns from: logs with labelled topics, and channels made out of real talk.

Only meetings have labelled topics. The made channels have no chair and no agenda, and their topics
are known by the way that they are made.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import Line
from unbraid.text.listener import Listener
from unbraid.text.marks import NICK
from unbraid.text.utterance import Utterance

Talk = list[Utterance]

_SHORTEST_TOPIC = 6
_TALK_LINES = range(12, 30)
_FORMALITIES = 4
"""Lines at either end of a meeting's topic that may be the chair's business, not discussion."""
_TALKS_IN_A_CHANNEL = 4
_CAST = ("speaker1", "speaker2", "speaker3", "speaker4")


class TopicExample(Struct, frozen=True):
    """A log's spoken lines, and where its topics start."""

    utterances: list[Utterance]
    starts: NDArray[np.bool_]
    """Whether each line starts a topic."""


def labelled(log: LabelledLog) -> TopicExample:
    utterances = Listener().hear(log.lines)
    starts = np.zeros(len(utterances) + 1, bool)
    # A label on a join, say, passes to the next spoken line.
    starts[np.searchsorted([u.line.id for u in utterances], log.topics or [])] = True
    return TopicExample(utterances, starts[:-1])


def made_channels(
    logs: Sequence[LabelledLog], meetings: Sequence[TopicExample], random: Random
) -> Iterator[TopicExample]:
    """Support channels from logs with links, and small groups that go from subject to subject."""
    talks = [talk for meeting in meetings for talk in _discussions(meeting, random)]
    for log in logs:
        threads = _threads(log)
        talks += [thread[: _TALK_LINES.stop] for thread in threads if len(thread) >= _TALK_LINES[0]]
        # Leaving conversations out makes a quieter channel.
        share = random.choice((0.15, 0.3, 1))
        if kept := [thread for thread in threads if random.random() < share]:
            yield _interleaved(kept)
    random.shuffle(talks)
    for first in range(0, len(talks), _TALKS_IN_A_CHANNEL):
        yield _in_turn(talks[first : first + _TALKS_IN_A_CHANNEL], random)


def _threads(log: LabelledLog) -> list[Talk]:
    thread_of = log.threads()
    threads: dict[int, Talk] = defaultdict(list)
    for utterance in Listener().hear(log.lines if thread_of else []):
        if utterance.line.id in thread_of:
            threads[thread_of[utterance.line.id]].append(utterance)
    return list(threads.values())


def _discussions(meeting: TopicExample, random: Random) -> Iterator[Talk]:
    """A stretch from the middle of each long topic, unless it is a round of reports."""
    for start, end in pairwise([0, *np.flatnonzero(meeting.starts), len(meeting.starts)]):
        size = random.choice(_TALK_LINES)
        if firsts := range(start + _FORMALITIES, end - _FORMALITIES - size):
            first = random.choice(firsts)
            talk = meeting.utterances[first : first + size]
            if 2 * sum(a.speaker != b.speaker for a, b in pairwise(talk)) >= size:
                yield talk


def _interleaved(threads: Sequence[Talk]) -> TopicExample:
    """A topic starts where no conversation is going on, and one of some length begins."""
    utterances = sorted((u for thread in threads for u in thread), key=lambda u: u.line.id)
    position = {utterance.line.id: index for index, utterance in enumerate(utterances)}
    crossed = np.zeros(len(utterances), bool)
    for thread in threads:
        crossed[position[thread[0].line.id] + 1 : position[thread[-1].line.id] + 1] = True
    starts = np.zeros(len(utterances), bool)
    for start, end in pairwise([*np.flatnonzero(~crossed), len(utterances)]):
        starts[start] = end - start >= _SHORTEST_TOPIC
    return TopicExample(utterances, starts)


def _in_turn(talks: Sequence[Talk], random: Random) -> TopicExample:
    """The same few people hold each talk in turn, and no pause gives the change away."""
    cast = _CAST[: random.randint(2, len(_CAST))]
    usual_pause, evenness = random.uniform(10, 90), random.choice((1, 3, 30))
    use_nicks = random.random() < 0.3
    at = 0.0
    lines: list[Line] = []
    for talk in talks:
        parts = random.sample(cast, len(cast))
        people = dict.fromkeys(name for u in talk for name in (u.speaker, *u.addressees))
        part_of = {name: parts[index % len(parts)] for index, name in enumerate(people)}
        for utterance in talk:
            text = utterance.text
            if utterance.addressees and utterance.words[:1] == (NICK,):
                call = f"{part_of[utterance.addressees[0]]}: " if use_nicks else ""
                text = call + text.partition(" ")[2]
            at += random.gammavariate(evenness, usual_pause / evenness)
            lines.append(Line(len(lines) + 1, at, part_of[utterance.speaker], text))
    starts = np.array([index == 0 for talk in talks for index in range(len(talk))])
    return TopicExample(Listener().hear(lines), starts)
