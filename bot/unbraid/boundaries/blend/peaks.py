"""From the probability of each gap to the choice of boundaries."""

import math

import numpy as np
from numpy.typing import NDArray

# Neighbouring gaps share the probability of one change, so a gap's score adds theirs to its own.
_NEIGHBOURS = np.array([0.6, 0.8, 0.9, 1, 0.9, 0.8, 0.6])
_RIVALS = 2
"""A boundary outscores this many gaps on either side."""
WAIT = len(_NEIGHBOURS) // 2 + _RIVALS
"""How many later gaps a decision needs."""

_SHORTEST_TOPIC = 5
_SHORTEST_OPENING = 2
"""A sitting may open with a greeting or two, which are cut off on stronger evidence only."""
_OPENING_CAUTION = 1.3
_HALVING = 10
"""Once a topic is long, the threshold halves every so many lines."""


class Peaks:
    """Follows one sitting, whose lines and gaps are counted from 0."""

    def __init__(self, threshold: float, long_topic: int, first_gap: int) -> None:
        """The first probability given will be that of `first_gap`. Those before 1 are ignored."""
        self._threshold = threshold
        self._long_topic = long_topic
        self._next_gap = first_gap
        self._recent = np.zeros(2 * WAIT)
        self._topic_start = 0
        self.lull = 0
        """For how many more gaps no boundary can be chosen, whatever their probabilities."""

    def feed(self, probabilities: NDArray[np.float64]) -> list[int]:
        """The gaps chosen, now that the next ones have these probabilities."""
        recent = np.concatenate([self._recent, probabilities])
        if self._next_gap < 1:
            recent[: 2 * WAIT + 1 - self._next_gap] = 0
        self._recent = recent[-2 * WAIT :].copy()
        # Rounding hides the last bits, which vary with the size of a batch.
        scores = np.correlate(recent, _NEIGHBOURS).round(10).tolist()
        chosen = []
        for index, score in enumerate(scores[_RIVALS:-_RIVALS]):
            gap = self._next_gap - WAIT + index
            rivals = scores[index : index + 2 * _RIVALS + 1]
            if score == max(rivals) and score >= self._threshold_at(gap):
                chosen.append(gap)
                self._topic_start = gap
        self._next_gap += len(probabilities)
        # The last rivals have their scores already, and are the next to be decided.
        waiting = enumerate(scores[-_RIVALS:], self._next_gap - WAIT)
        hopeful = [score >= self._threshold_at(gap) for gap, score in waiting]
        self.lull = [*hopeful, True].index(True)
        return chosen

    def move_start(self, gap: int) -> None:
        """Take the current topic to have begun at this gap."""
        self._topic_start, self.lull = gap, 0

    def _threshold_at(self, gap: int) -> float:
        length = gap - self._topic_start
        if length >= _SHORTEST_TOPIC:
            return self._threshold * math.pow(0.5, max(0, length - self._long_topic) / _HALVING)
        is_opening = self._topic_start == 0 and length >= _SHORTEST_OPENING
        return self._threshold * _OPENING_CAUTION if is_opening else math.inf
