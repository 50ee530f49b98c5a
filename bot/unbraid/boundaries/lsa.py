"""`lsa`: a topic starts where overlapping windows of words differ in a latent semantic space."""

from bisect import bisect_left, bisect_right
from functools import cache
from math import sqrt
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from unbraid import models
from unbraid.boundaries.cohesion import CohesionDetector
from unbraid.errors import UnbraidError


class Lsa(CohesionDetector):
    """Compares two windows of `window` words that lie `step` apart, with the gap in their middle.

    Each is extended to whole lines. A cosine below `threshold` is a boundary.
    """

    def __init__(
        self,
        window: Annotated[int, Meta(ge=2)] = 100,
        step: Annotated[int, Meta(ge=2)] = 100,
        threshold: Annotated[float, Meta(ge=-1, le=1)] = 0.25,
        model: str | None = None,
    ) -> None:
        if step > window:
            raise UnbraidError(f"lsa's step, {step}, is longer than its window, {window}")
        # The paper's windows count every word; the space itself leaves out the stop list.
        super().__init__((window + step) // 2, step, stop_words=0)
        self._window = window
        self._threshold = threshold
        self._rows, self._vectors = _space(model)
        # At each recent gap, the sum of all the vectors before it: whole numbers, so it is exact.
        self._positions = [0]
        self._totals = [np.zeros(self._vectors.shape[1], np.int64)]

    def _add(self, words: list[str]) -> None:
        spent = max(0, bisect_right(self._positions, self._words_seen - 2 * self._reach) - 1)
        del self._positions[:spent], self._totals[:spent]
        rows = [self._rows[word] for word in words if word in self._rows]
        self._positions.append(self._words_seen + len(words))
        self._totals.append(self._totals[-1] + self._vectors[rows].sum(0, dtype=np.int64))

    def _score(self, position: int) -> tuple[float, float] | None:
        start, end = position - self._reach, position + self._reach
        if start < 0 or end > self._words_seen:
            return None
        earlier = self._vector(start, start + self._window)
        later = self._vector(end - self._window, end)
        lengths = sqrt(int(earlier @ earlier) * int(later @ later))
        # With no known word on one side, nothing says that the topic has changed.
        similarity = int(earlier @ later) / lengths if lengths else 1.0
        return similarity, self._threshold - similarity

    def _vector(self, start: int, end: int) -> NDArray[np.int64]:
        first = bisect_right(self._positions, start) - 1
        return self._totals[bisect_left(self._positions, end)] - self._totals[first]


@cache
def _space(model: str | None) -> tuple[dict[str, int], NDArray[np.int8]]:
    arrays = models.load("lsa", model)
    if arrays.keys() != {"words", "vectors"}:
        raise UnbraidError(f"{model} is not an lsa model")
    return {word: row for row, word in enumerate(arrays["words"].tolist())}, arrays["vectors"]
