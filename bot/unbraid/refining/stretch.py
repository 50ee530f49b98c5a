"""Where a channel is cut for refining. An archive and a log file are cut alike, and so agree."""

from dataclasses import dataclass

from unbraid.refining.refiner import CONTEXT, HINDSIGHT, STRETCH


@dataclass(frozen=True)
class NumberedStretch:
    """Spoken lines that are decided together. Stretches and lines are both numbered from 0."""

    number: int

    @property
    def own(self) -> range:
        return range(self.number * STRETCH, (self.number + 1) * STRETCH)

    @property
    def window(self) -> range:
        """Its own lines, with their context and hindsight."""
        return range(max(0, self.own.start - CONTEXT), self.own.stop + HINDSIGHT)
