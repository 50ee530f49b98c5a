"""Where a channel is cut for refining. An archive and a log file are cut alike, and so agree."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbraid.model import Line
from unbraid.refining.refiner import CONTEXT, HINDSIGHT, STRETCH

_ENCODED_AT_ONCE = 16


@dataclass(frozen=True)
class Stretch:
    """Spoken lines that are decided together. Stretches and lines are both numbered from 0."""

    number: int

    @property
    def own(self) -> range:
        return range(self.number * STRETCH, (self.number + 1) * STRETCH)

    @property
    def window(self) -> range:
        """Its own lines, with their context and hindsight."""
        return range(max(0, self.own.start - CONTEXT), self.own.stop + HINDSIGHT)


def encoder_batches(lines: Sequence[Line]) -> list[Sequence[Line]]:
    """The lines in parts that are small enough to share among cores, or to pause between."""
    return [lines[n : n + _ENCODED_AT_ONCE] for n in range(0, len(lines), _ENCODED_AT_ONCE)]
