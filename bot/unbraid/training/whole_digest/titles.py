"""Learns which of a thread's words are in the title that a labeller wrote for it."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from unbraid.digest.sentences import CONTENT
from unbraid.digest.titles import stem
from unbraid.digest.vocabulary import Array
from unbraid.digest.whole.chances import Chances
from unbraid.digest.whole.features import DescribedThread
from unbraid.digest.whole.title import TitleSource, WordWeigher, sources_of
from unbraid.errors import UnbraidError
from unbraid.models import Arrays
from unbraid.text.words import split, tokenise
from unbraid.training.digest.examples import Example

_HIDDEN = 32
_EPOCHS = 10
_FIRST_WORD = 2
"""The number that `Phrases` gives to the first of its words. An unknown word has 0."""


class TitleExamples:
    """Gathers the words of threads that a network had not learned from, and fits their weigher."""

    def __init__(self) -> None:
        self._sources: list[TitleSource] = []
        self._in_title: list[bool] = []

    def add(self, example: Example, thread: DescribedThread, chances: Chances) -> None:
        if example.title and example.worth:
            title = set(map(stem, tokenise(split(example.title))))
            for source in sources_of(thread, chances):
                self._sources.append(source)
                self._in_title += [
                    word.part == CONTENT and stem(word.token) in title
                    for word in source.sentence.words
                ]

    def fit(self, words: Sequence[str], meanings: Array, seed: int) -> Arrays:
        """What a `WordWeigher` is made from, given the meanings of the words' `Phrases`."""
        if not any(self._in_title):
            raise UnbraidError("no labelled thread has a title and a worth")
        known = meanings[[*range(_FIRST_WORD, _FIRST_WORD + len(words)), 0]].astype(np.float16)
        arrays = {"title_words": np.array(words), "title_meanings": known}
        network = MLPClassifier(
            (_HIDDEN,), batch_size=256, learning_rate_init=3e-3, max_iter=_EPOCHS, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(WordWeigher(arrays).inputs(self._sources), self._in_title)
        return arrays | {
            "title_hidden": network.coefs_[0],
            "title_offset": network.intercepts_[0],
            "title_output": network.coefs_[1],
            "title_bias": network.intercepts_[1],
        }
