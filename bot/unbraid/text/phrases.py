"""Numbering the words of lines, and their pairs, for a model that has a weight for each."""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

_LINE_BREAK = "\n"


class Phrases:
    """Numbers a vocabulary's words from 2, then some of their pairs.

    0 stands for any other word or pair, and 1 for a line break. That counts as a word, so that
    pairs tell how a line begins and ends.
    """

    def __init__(self, words: Sequence[str], pairs: NDArray[np.intp]) -> None:
        """`pairs` has two word numbers in each row."""
        self._numbers = {word: number for number, word in enumerate([_LINE_BREAK, *words], 1)}
        size = len(self._numbers) + 1
        self.count = size + len(pairs)
        # The last row and column are for all the words after the last that is in a pair.
        side = int(pairs.max(initial=0)) + 2
        self._pair_numbers = np.zeros((side, side), np.min_scalar_type(self.count))
        self._pair_numbers[pairs[:, 0], pairs[:, 1]] = np.arange(size, self.count)

    def find(self, lines: Iterable[Sequence[str]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Two rows, of the words and the pair that each ends; and where each line starts."""
        tokens = [_LINE_BREAK]
        starts = []
        for line in lines:
            starts.append(len(tokens) - 1)
            tokens += line
            tokens.append(_LINE_BREAK)
        words = np.fromiter(map(self._numbers.get, tokens, repeat(0)), np.intp, len(tokens))
        paired = np.minimum(words, len(self._pair_numbers) - 1)
        pairs = self._pair_numbers[paired[:-1], paired[1:]]
        return np.array([words[1:], pairs]), np.array([*starts, len(pairs)])
