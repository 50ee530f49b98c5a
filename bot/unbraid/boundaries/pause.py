"""`pause`: a topic starts after a silence."""

from collections.abc import Sequence
from math import inf
from typing import Annotated

from msgspec import Meta

from unbraid.boundaries import BoundaryDetector
from unbraid.model import Tag
from unbraid.text.utterance import Utterance


class Pause(BoundaryDetector):
    delay = 0

    def __init__(self, seconds: Annotated[float, Meta(gt=0)] = 60) -> None:
        self._seconds = seconds
        self._last_spoken = inf

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[int]:
        starts = []
        for utterance in utterances:
            if utterance.line.at - self._last_spoken > self._seconds:
                starts.append(utterance.line.id)
            self._last_spoken = utterance.line.at
        return starts

    def flush(self) -> list[int]:
        return []
