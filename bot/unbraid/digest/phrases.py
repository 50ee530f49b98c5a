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
        # Pairs come sorted. The last key is past them all, so that a search always lands on one.
        self._keys = np.append(self._key(*pairs.T.astype(np.intp)), len(words) ** 2)

    def find(self, lines: Sequence[Tokens]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The longest phrase that ends at each token or line's end, and where each line starts."""
        tokens, starts = [EDGE], []
        for line in lines:
            starts.append(len(tokens) - 1)
            tokens += line[-_MOST_TOKENS:]
            tokens.append(EDGE)
        numbers = map(self._numbers.get, tokens, repeat(self._numbers[RARE]))
        words = np.fromiter(numbers, np.intp, len(tokens))
        keys = self._key(words[:-1], words[1:])
        pairs = self._keys.searchsorted(keys)
        phrases = np.where(self._keys[pairs] == keys, pairs + len(self.words), words[1:])
        return phrases, np.array(starts)

    def _key(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> NDArray[np.intp]:
        return first * len(self.words) + second
