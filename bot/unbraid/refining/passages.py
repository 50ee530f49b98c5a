"""Passages: weighted sums of lines, one for each line of a window. `xp` is NumPy or JAX."""

from typing import Any, NamedTuple

import numpy as np

Array = Any

_ROWS_A_BLOCK = 50


class Passages:
    """`weights` is by [passage, line]. Most are zero, as a passage keeps near its own line."""

    def __init__(self, xp: Any, weights: Array) -> None:
        self._xp, self._weights = xp, weights
        # JAX compiles for any weights, so it cannot skip the zeros.
        self._blocks = _blocks(weights) if xp is np else [(weights, slice(None))]

    def sums(self, table: Array) -> Array:
        """For each passage, the weighted sum of its lines' rows."""
        return self._xp.vstack([weights @ table[lines] for weights, lines in self._blocks])

    def likeness(self, of_lines: Array) -> tuple[Array, Array]:
        """How like each passage is each line, and the passages' lengths."""
        products = self.sums(of_lines)
        return products, self._xp.sqrt(self._xp.vecdot(products, self._weights).clip(0.01))


class Comparison(NamedTuple):
    """Each is by [line, candidate]."""

    after_with_candidate: Array
    line_with_before: Array
    after_with_before: Array


def compare(after: Passages, before: Passages, likeness: Array, candidates: Array) -> Comparison:
    """The passage that follows each line, and those that lead up to its candidates."""
    following, following_length = after.likeness(likeness)
    leading, leading_length = before.likeness(likeness)
    rows = np.arange(len(candidates))[:, None]
    ours, theirs = following_length[rows], leading_length[candidates]
    return Comparison(
        following[rows, candidates] / ours,
        leading[candidates, rows] / theirs,
        before.sums(following.T)[candidates, rows] / ours / theirs,
    )


def _blocks(weights: Array) -> list[tuple[Array, slice]]:
    """Runs of passages, each with the span of lines that have any weight in them."""
    found = []
    for start in range(0, len(weights), _ROWS_A_BLOCK):
        block = weights[start : start + _ROWS_A_BLOCK]
        used = block.any(0)
        lines = slice(used.argmax(), len(used) - used[::-1].argmax())
        found.append((block[:, lines], lines))
    return found
