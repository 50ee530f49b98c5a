"""Boundary detectors: each says where the channel's topic changes."""

from collections.abc import Collection, Sequence
from typing import Protocol

from unbraid.model import Tag
from unbraid.text.utterance import Utterance


class BoundaryDetector(Protocol):
    """Follows one channel in bounded memory."""

    delay: int | None
    """The most spoken lines by which a boundary is late; None if it needs the whole log."""

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[int]:
        """The ids of lines newly found to start a topic, the same however input is batched."""

    def flush(self) -> list[int]:
        """Decide what is still undecided, at the end of a log."""

    def restore(
        self, utterances: Sequence[Utterance], tags: Sequence[Tag], starts: Collection[int]
    ) -> None:
        """Take in the recent past after a restart. `starts` are the ids that began topics."""
        self.feed(utterances, tags)
