"""`optimal`: the likeliest division of a whole log into topics, by dynamic programming.

Each topic has a vocabulary of its own (a Dirichlet-multinomial): it starts as the language's, and
a word grows likelier with each line that uses it. So a division gains by keeping a word's uses
together, and pays for each boundary.
"""

from collections import deque
from collections.abc import Sequence
from math import exp, log1p
from typing import Annotated

import numpy as np
from msgspec import Meta

from unbraid.boundaries import BoundaryDetector
from unbraid.boundaries.cohesion import content_words
from unbraid.model import Tag
from unbraid.text.utterance import Utterance
from unbraid.text.weights import STOP_LIST_SIZE, idf

# An idf gives the share of lines that hold a word; this turns that into a share of words.
_WORDS_A_LINE = 5


class Optimal(BoundaryDetector):
    """`penalty` is a boundary's cost in nats, and `prior` the language's weight in words.

    No topic is longer than `longest` lines, which keeps the time linear in the log's length.
    """

    delay = None

    def __init__(
        self,
        penalty: Annotated[float, Meta(ge=0)] = 1,
        prior: Annotated[float, Meta(ge=1, le=1e6)] = 300,
        longest: Annotated[int, Meta(ge=1, le=10_000)] = 500,
    ) -> None:
        self._penalty = penalty
        self._prior = prior
        self._longest = longest
        self._ids: list[int] = []
        self._best_start: list[int] = []
        """For each line, where the last topic starts in the best division that ends with it."""
        self._best_score = 0.0
        self._recent: deque[list[str]] = deque()
        self._lines_with: dict[str, deque[int]] = {}
        # For each recent line, about the best division whose last topic starts there:
        self._scores = np.empty(0)
        self._topic_words = np.empty(0)

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[int]:
        for utterance in utterances:
            self._extend(list(dict.fromkeys(content_words(utterance, STOP_LIST_SIZE))))
            self._ids.append(utterance.line.id)
        return []

    def flush(self) -> list[int]:
        starts = []
        end = len(self._ids)
        while end and (end := self._best_start[end - 1]):
            starts.append(self._ids[end])
        return starts[::-1]

    def _extend(self, words: list[str]) -> None:
        self._recent.append(words)
        if len(self._recent) > self._longest:
            self._forget(self._recent.popleft())
        size = len(self._recent)
        line = len(self._ids)
        first = line + 1 - size
        self._scores = np.append(self._scores, self._best_score - self._penalty)[-size:]
        self._topic_words = np.append(self._topic_words, 0)[-size:]

        # A word's chance is (uses + prior * share) / (topic's words + prior). Every division has
        # the factor prior * share, so only what each earlier use adds to it is counted.
        gains = [0.0] * size
        for word in words:
            expected = self._prior * exp(-idf(word)) / _WORDS_A_LINE
            earlier = self._lines_with.setdefault(word, deque())
            for later_uses, use in enumerate(reversed(earlier)):
                gains[use - first] += log1p(1 / (later_uses + expected))
            earlier.append(line)
        self._scores += np.cumsum(gains[::-1])[::-1]
        self._scores -= np.log(self._topic_words[:, None] + self._prior + range(len(words))).sum(1)
        self._topic_words += len(words)

        best = int(self._scores.argmax())
        self._best_start.append(first + best)
        self._best_score = self._scores[best]

    def _forget(self, words: list[str]) -> None:
        for word in words:
            self._lines_with[word].popleft()
            if not self._lines_with[word]:
                del self._lines_with[word]
