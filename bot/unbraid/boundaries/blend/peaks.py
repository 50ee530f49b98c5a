"""From each gap's probability to boundaries."""

import numpy as np
from numpy.typing import NDArray

from unbraid.boundaries.blend.evidence import LOOKAHEAD

_SMOOTHING = np.array([0.6, 0.8, 0.9, 1, 0.9, 0.8, 0.6])
_RIVALS = 2
WAIT = len(_SMOOTHING) // 2 + _RIVALS
_SHORTEST = 5


class Peaks:
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._next = 1 - LOOKAHEAD
        self._last = -_SHORTEST + 1
        self._recent = np.zeros(2 * WAIT)

    def feed(self, probabilities: NDArray[np.float64]) -> list[int]:
        recent = np.concatenate([self._recent, probabilities])
        if self._next <= 0:
            recent[: 2 * WAIT + 1 - self._next] = 0
        self._recent = recent[-2 * WAIT :].copy()
        scores = np.correlate(recent, _SMOOTHING).round(9).tolist()
        found = []
        for index in range(len(probabilities)):
            gap = self._next - WAIT + index
            score = scores[index + _RIVALS]
            if (
                score > self._threshold
                and gap - self._last >= _SHORTEST
                and score == max(scores[index : index + 2 * _RIVALS + 1])
            ):
                found.append(gap)
                self._last = gap
        self._next += len(probabilities)
        return found
