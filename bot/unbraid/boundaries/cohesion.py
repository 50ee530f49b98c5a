"""What the detectors that compare the words on either side of a gap have in common.

The paper counts its windows off from the top of a file, and a channel has no top. Here the windows
are laid out afresh around each gap between two lines, so a boundary depends only on the words near
it, and not on where a log begins or when the bot was started.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from math import inf

from msgspec import Struct

from unbraid.boundaries import BoundaryDetector
from unbraid.errors import UnbraidError
from unbraid.model import HISTORY, Tag
from unbraid.text.utterance import Utterance
from unbraid.text.weights import commonest
from unbraid.text.words import is_word

BLANK = ""
"""Stands for a line with nothing to compare, so that a delay in words is also one in lines."""


def content_words(utterance: Utterance, stop_words: int) -> list[str]:
    """The words that bear on the topic. Bots' lines are noise."""
    if utterance.from_bot:
        return []
    stop_list = commonest(stop_words)
    return [word for word in utterance.tokens if word not in stop_list and is_word(word)]


class ScoredGap(Struct, frozen=True, gc=False):
    """The place before a line."""

    line: int
    position: int
    """How many words came before it."""
    similarity: float
    strength: float
    """Above zero where it would make a boundary."""


class CohesionDetector(BoundaryDetector, ABC):
    """Scores a gap by the `reach` words on either side; the strongest within `spacing` wins."""

    def __init__(self, reach: int, spacing: int, stop_words: int) -> None:
        self.delay: int = reach + spacing
        if 2 * self.delay > HISTORY:
            raise UnbraidError(
                f"these settings make {type(self).__name__.lower()} look {self.delay} words ahead;"
                f" the most is {HISTORY // 2}"
            )
        self._reach = reach
        self._spacing = spacing
        self._stop_words = stop_words
        self._words_seen = 0
        self._unscored: deque[tuple[int, int]] = deque()
        self._undecided: deque[ScoredGap] = deque()
        self._rivals: deque[ScoredGap] = deque()

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[int]:
        starts: list[int] = []
        for utterance in utterances:
            self._undecided += self._hear(utterance)
            starts += self._decide(self._words_seen - self.delay)
        return starts

    def flush(self) -> list[int]:
        self._undecided += self._score_until(inf)
        return list(self._decide(inf))

    def curve(self, utterances: Sequence[Utterance]) -> list[ScoredGap]:
        """The scored gaps of a whole log, in place of its boundaries."""
        gaps = [gap for utterance in utterances for gap in self._hear(utterance)]
        return [*gaps, *self._score_until(inf)]

    @abstractmethod
    def _add(self, words: list[str]) -> None:
        """Take in a line. No gap is left to score that is `reach` words or more before it."""

    @abstractmethod
    def _score(self, position: int) -> tuple[float, float] | None:
        """A gap's similarity and strength, or None if it is too near either end of the log."""

    def _hear(self, utterance: Utterance) -> Iterator[ScoredGap]:
        words = content_words(utterance, self._stop_words) or [BLANK]
        self._unscored.append((utterance.line.id, self._words_seen))
        self._add(words)
        self._words_seen += len(words)
        return self._score_until(self._words_seen - self._reach)

    def _score_until(self, last: float) -> Iterator[ScoredGap]:
        while self._unscored and self._unscored[0][1] <= last:
            line, position = self._unscored.popleft()
            if score := self._score(position):
                yield ScoredGap(line, position, *score)

    def _decide(self, last: float) -> Iterator[int]:
        while self._undecided and self._undecided[0].position <= last:
            gap = self._undecided.popleft()
            if gap.strength <= 0:
                continue
            while self._rivals and gap.position - self._rivals[0].position > self._spacing:
                self._rivals.popleft()
            end = gap.position + self._spacing
            if all(gap.strength > rival.strength for rival in self._rivals) and all(
                gap.strength >= rival.strength for rival in self._undecided if rival.position <= end
            ):
                yield gap.line
            self._rivals.append(gap)
