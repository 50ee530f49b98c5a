"""Cue phrases: how much a line sounds like the end of one topic or the start of the next."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.text.utterance import Utterance


class Cue(NamedTuple):
    """The log-odds, from a line's words alone, that a topic starts near it."""

    ahead: Sequence[int]
    """How many lines later the topic starts."""
    lines: Sequence[int]
    """Where the network reads it: -1 is the line before the gap, and 0 the line after."""


CUES = {
    "winds down": Cue((2, 3), range(-4, 1)),
    "closes": Cue((1,), range(-4, 4)),
    "opens": Cue((0,), range(-3, 5)),
    "follows": Cue((-1, -2), range(-1, 4)),
}

_LINE_BREAK = "\n"


class Phrases:
    """Numbers the words of a vocabulary, and some of their pairs. 0 stands for any other."""

    def __init__(self, words: Sequence[str], pairs: NDArray[np.intp]) -> None:
        """`pairs` has two word numbers in each row."""
        self._numbers = {word: number for number, word in enumerate([_LINE_BREAK, *words], 1)}
        size = len(self._numbers) + 1
        self.count = size + len(pairs)
        self._pair_numbers = np.zeros((size, size), np.min_scalar_type(self.count))
        self._pair_numbers[pairs[:, 0], pairs[:, 1]] = np.arange(size, self.count)

    def find(self, utterances: Sequence[Utterance]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Two rows, of the lines' words and the pair that each ends; and where each line starts.

        A line break counts as a word, so that pairs tell how a line begins and ends.
        """
        tokens = [_LINE_BREAK]
        starts = []
        for utterance in utterances:
            starts.append(len(tokens) - 1)
            tokens += utterance.words
            tokens.append(_LINE_BREAK)
        words = np.fromiter(map(self._numbers.get, tokens, repeat(0)), np.intp, len(tokens))
        pairs = self._pair_numbers[words[:-1], words[1:]]
        return np.array([words[1:], pairs]), np.array([*starts, len(pairs)])


def damping(starts: NDArray[np.intp]) -> NDArray[np.float64]:
    """What each line's phrases count for: a cue says less when it is lost in a long line."""
    damped: NDArray[np.float64] = (starts[1:] - starts[:-1]) ** -0.5
    return damped


def score_cues(
    utterances: Sequence[Utterance], phrases: Phrases, weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """A row of `CUES` for each line. `weights` has such a row for each phrase."""
    found, starts = phrases.find(utterances)
    by_word, by_pair = weights.take(found, axis=0)
    return np.add.reduceat(by_word + by_pair, starts[:-1]) * damping(starts)[:, None]
