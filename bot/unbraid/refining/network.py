"""The refiner's network, written once for NumPy and for JAX: `xp` is either.

It gives each line's chances twice. The first round knows the lines around it. The second also
knows the threads that the first round's chances would make.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from unbraid.refining.chances import LikelyThreads
from unbraid.refining.features import FIRST_WORDS, PADDING
from unbraid.refining.passages import Array

Arrays = Mapping[str, Array]

IMPOSSIBLE = -1e4
_LINE, _BRIEF, _PAIR, _COMPARED = 96, 32, 48, 32
"""The widths of a line, of what it tells other lines, and of a pair before and after comparing."""
_MEANING, _REVISION, _START = 48, 128, 64
_WORDS_IN_PLACE = 3


class Round(NamedTuple):
    """What a network makes of each line, and of each [line, candidate]."""

    lines: Array
    pairs: Array
    chances: Array
    """Logs, by [line, choice]: a new thread, and then each candidate."""


class RefiningNetwork:
    """Layers are known by name. Training overrides `layer` and `drop`."""

    def __init__(self, xp: Any, weights: Arrays) -> None:
        self.xp, self.weights = xp, weights

    def first_round(self, window: Arrays) -> Round:
        lines = self._with_neighbours(window, self._lines(window))
        return self._choose("first", window, lines, window["pairs"])

    def second_round(self, window: Arrays, first: Round, threads: LikelyThreads) -> Round:
        brief = self.layer("relative", _BRIEF, first.lines)
        relatives = [_mean(table, brief) for table in threads.relatives]
        lines = self._revise("relatives", first.lines, *relatives, threads.of_lines)
        return self._choose("second", window, lines, self._join(first.pairs, threads.of_pairs))

    def layer(self, name: str, width: int, inputs: Array) -> Array:
        flat = inputs.reshape(-1, inputs.shape[-1]) @ self.weights[name]
        flat += self.weights[f"{name} bias"]
        return flat.reshape(*inputs.shape[:-1], width)

    def drop(self, values: Array) -> Array:
        """Where training drops some of the values."""
        return values

    def _lines(self, window: Arrays) -> Array:
        numbers = window["words"]
        words = self.weights["words"][numbers] * (numbers != PADDING)[..., None]
        opening = words[:, :_WORDS_IN_PLACE].reshape(len(words), -1)
        closing = words[:, FIRST_WORDS:].reshape(len(words), -1)
        meaning = self.layer("meaning", _MEANING, self.drop(window["vectors"] * 10))
        read = self.drop(self._join(opening, closing, words.sum(1) / 3, words.max(1), meaning))
        return self._relu("line", _LINE, self._join(read, window["lines"]))

    def _with_neighbours(self, window: Arrays, lines: Array) -> Array:
        brief, near = self.layer("neighbour", _BRIEF, lines), window["nearness"]
        landmarks = brief[window["landmarks"]].reshape(len(lines), -1)
        before, after = _mean(self.xp.tril(near, -1), brief), _mean(self.xp.triu(near, 1), brief)
        return self._revise("neighbours", lines, landmarks, before, after)

    def _choose(self, name: str, window: Arrays, whole: Array, pairs: Array) -> Round:
        xp, lines = self.xp, self.drop(whole)
        reply, factor = xp.split(self.layer(f"{name} reply", 2 * _PAIR, lines)[:, None], 2, -1)
        # In place, as these tables are the peak of the bot's memory.
        parents = self.layer(f"{name} parent", _PAIR, lines)[window["candidates"]]
        parents *= 1 + factor / 2
        pairs = self.layer(f"{name} pair", _PAIR, pairs)
        pairs += reply
        pairs += parents
        del parents
        pairs = xp.maximum(pairs, 0)
        pairs = self._relu(f"{name} compare", _COMPARED, pairs)
        scores = self.layer(f"{name} score", 1, pairs)[..., 0]
        scores = xp.where(window["exists"], scores, IMPOSSIBLE)
        # Whether a line starts a thread depends on how well it would fit where it fits best.
        best = (xp.exp(self._log_softmax(scores))[..., None] * pairs).sum(1)
        start = self._relu(f"{name} start", _START, self._join(lines, best))
        start = self.layer(f"{name} start score", 1, start)
        return Round(whole, pairs, self._log_softmax(self._join(start, scores)))

    def _revise(self, name: str, lines: Array, *evidence: Array) -> Array:
        hidden = self._relu(name, _REVISION, self.drop(self._join(lines, *evidence)))
        return lines + self.layer(f"{name} out", _LINE, hidden) / 2

    def _relu(self, name: str, width: int, inputs: Array) -> Array:
        return self.xp.maximum(self.layer(name, width, inputs), 0)

    def _join(self, *parts: Array) -> Array:
        return self.xp.concatenate(parts, -1)

    def _log_softmax(self, scores: Array) -> Array:
        scores = scores - scores.max(-1, keepdims=True)
        return scores - self.xp.log(self.xp.exp(scores).sum(-1, keepdims=True))


def _mean(weights: Array, values: Array) -> Array:
    return weights @ values / weights.sum(1, keepdims=True).clip(1)
