"""`blend`: a learned mix of cue phrases, pauses, words, speakers and the tagger's threads."""

from collections.abc import Collection, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from unbraid.boundaries.blend import network
from unbraid.boundaries.blend.evidence import GapEvidence
from unbraid.boundaries.blend.pace import PauseMeter
from unbraid.boundaries.blend.peaks import WAIT, Peaks
from unbraid.boundaries.blend.ties import LOOKAHEAD
from unbraid.model import Tag
from unbraid.text.utterance import Utterance

# A long silence lasts at least so many seconds, and so many of the channel's usual pauses.
_SILENT_SECONDS = 20 * 60
_SILENT_PAUSES = 8
_SHORTEST_SITTING = 3
_CHUNK = 1000
"""Lines weighed at a time, which bounds the room that their features take."""


class Blend:
    """A long silence ends a sitting, and its topic, at once. Within one the network decides."""

    delay = LOOKAHEAD - 1 + WAIT

    def __init__(
        self,
        threshold: Annotated[float, Meta(gt=0, le=1)] = 0.25,
        long_topic: Annotated[int, Meta(ge=10, le=500)] = 100,
        model: str | None = None,
    ) -> None:
        """Past `long_topic` lines the threshold falls, so that endless talk is divided too."""
        self._threshold = threshold
        self._long_topic = long_topic
        self._network = network.load(model)
        self._pace = PauseMeter()
        self._begin_sitting()

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[int]:
        seconds, pauses = self._pace.measure(utterances)
        found = []
        done = 0
        for index, pause in enumerate(pauses):
            if (
                pause >= _SILENT_PAUSES
                and seconds[index] >= _SILENT_SECONDS
                and self._heard + index - done >= _SHORTEST_SITTING
                and not _is_late_answer(utterances[index], tags[index])
            ):
                self._hear(utterances[done:index], tags[done:index], pauses[done:index])
                found += [*self.flush(), tags[index].line]
                done = index
        self._hear(utterances[done:], tags[done:], pauses[done:])
        # Weighing three lines costs little more than weighing one, so it waits while it can.
        if len(self._tags) > self._peaks.lull:
            found += self._weigh()
        return found

    def flush(self) -> list[int]:
        found = self._weigh()
        probabilities = self._network.probabilities(self._evidence.flush())
        found += self._choose(np.concatenate([probabilities, np.zeros(WAIT)]))
        self._begin_sitting()
        return found

    def restore(
        self, utterances: Sequence[Utterance], tags: Sequence[Tag], starts: Collection[int]
    ) -> None:
        # The threshold depends on the topic's length, which a replay alone could get wrong.
        start = max((index for index, tag in enumerate(tags) if tag.line in starts), default=0)
        decided = min(start + self.delay + 1, len(tags))
        self.feed(utterances[:decided], tags[:decided])
        self._weigh()
        self._peaks.move_start(max(0, self._heard - (decided - start)))
        self.feed(utterances[decided:], tags[decided:])

    def _begin_sitting(self) -> None:
        self._evidence = GapEvidence()
        self._peaks = Peaks(self._threshold, self._long_topic, first_gap=1 - LOOKAHEAD)
        self._heard = 0
        self._recent_lines: list[int] = []
        # The lines that have yet to be weighed.
        self._utterances: list[Utterance] = []
        self._tags: list[Tag] = []
        self._pauses: list[float] = []

    def _hear(
        self, utterances: Sequence[Utterance], tags: Sequence[Tag], pauses: Sequence[float]
    ) -> None:
        self._heard += len(tags)
        self._utterances += utterances
        self._tags += tags
        self._pauses += pauses

    def _weigh(self) -> list[int]:
        utterances, tags, pauses = self._utterances, self._tags, self._pauses
        self._utterances, self._tags, self._pauses = [], [], []
        found = []
        self._recent_lines += [tag.line for tag in tags]
        for first in range(0, len(tags), _CHUNK):
            chunk = slice(first, first + _CHUNK)
            cues = self._network.cues(utterances[chunk])
            features = self._evidence.feed(utterances[chunk], tags[chunk], pauses[chunk], cues)
            found += self._choose(self._network.probabilities(features))
        del self._recent_lines[: -self.delay]
        return found

    def _choose(self, probabilities: NDArray[np.float64]) -> list[int]:
        return [self._recent_lines[gap - self._heard] for gap in self._peaks.feed(probabilities)]


def _is_late_answer(utterance: Utterance, tag: Tag) -> bool:
    """Whether the line is plainly a reply to one from before the silence."""
    return tag.parent is not None and bool(utterance.addressees or utterance.line.reply_to)
