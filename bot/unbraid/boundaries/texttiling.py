"""`texttiling`: a topic starts in a deep valley of the similarity between blocks of words."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from math import sqrt
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from unbraid.boundaries.cohesion import BLANK, CohesionDetector
from unbraid.text.weights import STOP_LIST_SIZE

_RUNS_BETWEEN_BOUNDARIES = 3


class TextTiling(CohesionDetector):
    """Compares blocks of `k` runs of `w` words. A valley deeper than `depth` is a boundary."""

    def __init__(
        self,
        w: Annotated[int, Meta(ge=1)] = 10,
        k: Annotated[int, Meta(ge=1)] = 3,
        depth: Annotated[float, Meta(ge=0, le=2)] = 0,
        stop_words: Annotated[int, Meta(ge=0)] = STOP_LIST_SIZE,
    ) -> None:
        # A peak is sought up to k runs away; smoothing it takes k more, and their blocks k more.
        super().__init__(3 * k * w, _RUNS_BETWEEN_BOUNDARIES * w, stop_words)
        self._w = w
        self._k = k
        self._depth = depth
        self._blocks = _Blocks(k * w)
        self._similarities: list[float] = []
        self._first_position = k * w

    def _add(self, words: list[str]) -> None:
        spent = max(0, len(self._similarities) - 2 * self._reach)
        del self._similarities[:spent]
        self._first_position += spent
        for word in words:
            if (similarity := self._blocks.slide(word)) is not None:
                self._similarities.append(similarity)

    def _score(self, position: int) -> tuple[float, float] | None:
        index = position - self._first_position
        if not 0 <= index < len(self._similarities):
            return None
        w, k = self._w, self._k
        middle = min(2 * k, index // w)
        curve = smooth(self._similarities[index - middle * w : index + 2 * k * w + 1 : w], k)
        return curve[middle], depth_score(curve, middle, k) - self._depth


def smooth(curve: Sequence[float], k: int) -> list[float]:
    """A triangle k points wide on either side, and then the median of three."""
    # Rounding keeps a level stretch level, so that its last bits make no valleys.
    means = (_convolve(curve, k) / _weight_totals(len(curve), k)).round(9).tolist()
    padded = [means[0], *means, means[-1]]
    return [sorted(three)[1] for three in zip(padded, means, padded[2:], strict=False)]


def _convolve(curve: Sequence[float], k: int) -> NDArray[np.float64]:
    return np.convolve(curve, _triangle(k))[k - 1 : k - 1 + len(curve)]


@cache
def _triangle(k: int) -> NDArray[np.float64]:
    return np.array([k - abs(offset) for offset in range(1 - k, k)], np.float64)


@cache
def _weight_totals(length: int, k: int) -> NDArray[np.float64]:
    """k squared, but less near the ends, where part of the triangle hangs over."""
    return _convolve([1] * length, k)


def depth_score(curve: Sequence[float], index: int, within: int) -> float:
    """A valley's rise to the nearest peak on either side, summed. Zero if it is no valley."""
    left = _rise(reversed(curve[max(0, index - within) : index + 1]))
    right = _rise(curve[index : index + within + 1])
    return left + right if left and right else 0


def _rise(slope: Iterable[float]) -> float:
    rise = 0.0
    for here, onward in pairwise(slope):
        if onward < here:
            break
        rise += onward - here
    return rise


class _Blocks:
    """Two adjacent blocks that slide along the words. Whole counts keep the cosine exact."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._words: tuple[deque[str], deque[str]] = deque(), deque()
        self._counts: tuple[dict[str, int], dict[str, int]] = {}, {}
        self._squares = [0, 0]
        self._product = 0

    def slide(self, word: str) -> float | None:
        """Take in a word, and give the blocks' cosine if both are full."""
        left, right = self._words
        right.append(word)
        self._count(1, word, +1)
        if len(right) > self._size:
            left.append(right.popleft())
            self._count(1, left[-1], -1)
            self._count(0, left[-1], +1)
        if len(left) > self._size:
            self._count(0, left.popleft(), -1)
        if len(left) < self._size:
            return None
        return self._product / sqrt(self._squares[0] * self._squares[1] or 1)

    def _count(self, side: int, word: str, change: int) -> None:
        if word != BLANK:
            counts = self._counts[side]
            before = counts.pop(word, 0)
            if before + change:
                counts[word] = before + change
            self._squares[side] += 2 * before * change + 1
            self._product += change * self._counts[1 - side].get(word, 0)
