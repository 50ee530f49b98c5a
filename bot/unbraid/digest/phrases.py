"""The words and pairs of words that the model knows."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from unbraid.digest.places import Tokens

RARE = "<rare>"
"""Stands for any word that is not in the vocabulary."""
EDGE = "<edge>"
"""Stands before and after each line."""

_MOST_TOKENS = 64


class Phrases:
    """Numbers the words, and then the pairs, which are given as rows of two words' numbers."""

    def __init__(self, words: Sequence[str], pairs: NDArray[np.integer]) -> None:
        self.words = words
        self.pairs = pairs
        self._numbers = {word: number for number, word in enumerate(words)}
        # The words that pair come first, so this is small. Its last row and column are the rest's.
        self._pair_numbers = np.zeros((pairs.max() + 2,) * 2, np.int16)
        self._pair_numbers[*pairs.T] = np.arange(len(pairs)) + len(words)

    def find(self, lines: Sequence[Tokens]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The longest phrase that ends at each token or line's end, and where each line starts."""
        tokens, starts = [EDGE], []
        for line in lines:
            starts.append(len(tokens) - 1)
            tokens += line[-_MOST_TOKENS:]
            tokens.append(EDGE)
        numbers = map(self._numbers.get, tokens, repeat(self._numbers[RARE]))
        words = np.fromiter(numbers, np.intp, len(tokens))
        paired = np.minimum(words, len(self._pair_numbers) - 1)
        return np.maximum(self._pair_numbers[paired[:-1], paired[1:]], words[1:]), np.array(starts)
