"""`blend`: a learned mix of cue phrases, pauses, words, speakers and the tagger's threads."""

from collections.abc import Collection, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from unbraid.boundaries.blend import network
from unbraid.boundaries.blend.evidence import LOOKAHEAD, Evidence
from unbraid.boundaries.blend.pace import Pace
from unbraid.boundaries.blend.peaks import WAIT, Peaks
from unbraid.model import Tag
from unbraid.text.utterance import Utterance

_LONG_SILENCE = 20 * 60
_LONG_FOR_THE_CHANNEL = 8
_SHORTEST_SITTING = 3


class Blend:
    delay = LOOKAHEAD - 1 + WAIT

    def __init__(
        self, threshold: Annotated[float, Meta(gt=0)] = 0.25, model: str | None = None
    ) -> None:
        self._threshold = threshold
        self._network = network.load(model)
        self._pace = Pace()
        self._begin_sitting()

    def _begin_sitting(self) -> None:
        self._evidence = Evidence()
        self._peaks = Peaks(self._threshold)
        self._lines = 0
        self._undecided: list[int] = []

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[int]:
        found = []
        first = 0
        pauses: list[float] = []
        for index, utterance in enumerate(utterances):
            seconds, pause = self._pace.measure(utterance.line.at)
            if (
                seconds >= _LONG_SILENCE
                and pause >= _LONG_FOR_THE_CHANNEL
                and self._lines + index - first >= _SHORTEST_SITTING
                and not (tags[index].parent and utterance.addressees)
            ):
                found += self._weigh(utterances[first:index], tags[first:index], pauses)
                found += [*self.flush(), utterance.line.id]
                first, pauses, pause = index, [], 0
            pauses.append(pause)
        return found + self._weigh(utterances[first:], tags[first:], pauses)

    def flush(self) -> list[int]:
        found = self._decide(self._network.probabilities(self._evidence.flush()))
        found += self._decide(np.zeros(WAIT))
        self._begin_sitting()
        return found

    def restore(
        self, utterances: Sequence[Utterance], tags: Sequence[Tag], starts: Collection[int]
    ) -> None:
        self.feed(utterances, tags)

    def _weigh(
        self, utterances: Sequence[Utterance], tags: Sequence[Tag], pauses: Sequence[float]
    ) -> list[int]:
        if not utterances:
            return []
        self._lines += len(tags)
        self._undecided += [tag.line for tag in tags]
        features = self._evidence.feed(utterances, tags, pauses, self._network.cues(utterances))
        found = self._decide(self._network.probabilities(features))
        del self._undecided[: -self.delay]
        return found

    def _decide(self, probabilities: NDArray[np.float64]) -> list[int]:
        return [self._undecided[gap - self._lines] for gap in self._peaks.feed(probabilities)]
