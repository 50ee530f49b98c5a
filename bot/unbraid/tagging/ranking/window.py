"""Turning a channel's next lines into the arrays that the network reads."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import repeat
from math import inf
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from unbraid.model import Line
from unbraid.tagging.ranking import line_features
from unbraid.tagging.ranking.history import CANDIDATES, WINDOW, Facts, History
from unbraid.tagging.ranking.pair_features import (
    Array,
    Terms,
    log_count,
    log_seconds,
    pair_features,
)
from unbraid.text.listener import Listener
from unbraid.text.marks import NICK
from unbraid.text.utterance import Utterance

BATCH = 128
"""The most lines that are worked on at once."""
SLOTS = WINDOW + BATCH
"""An array of recent lines has this many rows, and line `n` is in row `n % SLOTS`."""
PADDING, UNKNOWN = 0, 1
"""The first two numbers of a vocabulary."""

_FIRST_WORDS, _LAST_WORDS = 11, 5
_WORDS = _FIRST_WORDS + _LAST_WORDS
_TERMS = 8
_STEM = 6


class LineBatch(Struct, frozen=True):
    """New lines. The first axis of each array runs over them."""

    utterances: Sequence[Utterance]
    candidates: Array
    """[line, candidate]: their numbers, the line's own first."""
    exists: Array
    """[line, candidate]: false for what only fills the row, as a channel's first lines have few."""
    lines: Array
    """[line, feature]"""
    pairs: Array
    """[line, candidate, feature]"""


class Window:
    """One channel's latest lines."""

    def __init__(self) -> None:
        self._history = History()
        self._facts = np.zeros((len(Facts.__struct_fields__), SLOTS))
        self._times = Facts(*self._facts).at
        self._next_by_speaker = np.zeros(SLOTS)
        self._terms = Terms(*(np.zeros((SLOTS, _TERMS), kind) for kind in (np.intp, np.float32)))

    def take_in(self, utterances: Sequence[Utterance]) -> Iterator[LineBatch]:
        for start in range(0, len(utterances), BATCH):
            yield self._describe(utterances[start : start + BATCH])[0]

    def _describe(self, utterances: Sequence[Utterance]) -> tuple[LineBatch, list[str]]:
        """The lines as a batch, and the names of its features."""
        history = self._history
        # Each holds the rows of a table, one after another.
        facts: list[float] = []
        numbers: list[int] = []
        shares: list[float] = []
        counts: list[float] = []
        landmarks: list[float] = []
        for utterance in utterances:
            new, related = history.look_up(utterance)
            facts += astuple(new)
            numbers += history.candidates(related)
            shares += (form := line_features.form(utterance, new, related)).values()
            shares += (share := line_features.shares(new, related, history)).values()
            counts += (count := line_features.counts(utterance, related, history)).values()
            landmarks += (landmark := line_features.landmarks(related, history)).values()
            self._next_by_speaker[history.count % SLOTS] = inf
            if related.own:
                self._next_by_speaker[related.own[-1] % SLOTS] = history.count
            history.add(utterance, new)

        def table(cells: Sequence[float], dtype: type[np.number[Any]]) -> Array:
            return np.fromiter(cells, dtype, len(cells)).reshape(len(utterances), -1)

        candidates = table(numbers, np.intp)
        slots = candidates % SLOTS
        own = slots[:, 0]
        self._facts[:, own] = table(facts, np.float64).T
        hashes, weights = _weightiest_terms(utterances)
        self._terms.hashes[own] = table(hashes, np.intp)
        self._terms.weights[own] = table(weights, np.float32)

        old = Facts(*self._facts.take(slots, 1))
        pairs = pair_features(
            # Repeated, as NumPy compares arrays of one shape twice as fast.
            new=Facts(*self._facts.take(slots[:, :1].repeat(CANDIDATES, 1), 1)),
            old=old,
            next_by_speaker=self._next_by_speaker.take(slots),
            terms=Terms(self._terms.hashes.take(slots, 0), self._terms.weights.take(slots, 0)),
        )
        marks = table(landmarks, np.intp)
        seconds = np.where(marks < 0, inf, old.at[:, :1] - self._times.take(marks % SLOTS))
        lines = [
            table(shares, np.float32),
            log_count(table(counts, np.float32)),
            log_seconds(seconds),
        ]
        exists = candidates != candidates[:, :1]
        exists[:, 0] = True
        batch = LineBatch(
            utterances,
            candidates,
            exists,
            np.concatenate(lines, axis=1),
            np.array(list(pairs.values()), np.float32).transpose(1, 2, 0),
        )
        return batch, [*form, *share, *count, *landmark, *pairs]


@cache
def feature_names() -> list[str]:
    """Those of a line and then those of a pair, in the order in which the network reads them."""
    return Window()._describe(Listener().hear([Line(1, 0, "ana", "hello")]))[1]


def word_numbers(utterances: Sequence[Utterance], vocabulary: Mapping[str, int]) -> Array:
    """[line, place]: each line's words after any address, then padding, then its last word."""
    numbers: list[int] = []
    for utterance in utterances:
        words = utterance.words[2:] if utterance.words[:2] == (NICK, ":") else utterance.words
        if len(words) > _WORDS:
            words = words[:_FIRST_WORDS] + words[-_LAST_WORDS:]
        numbers += map(vocabulary.get, words, repeat(UNKNOWN))
        last = numbers[-1] if words else PADDING
        numbers += [PADDING] * (_WORDS - len(words))
        numbers.append(last)
    return np.fromiter(numbers, np.intp, len(numbers)).reshape(len(utterances), -1)


def _weightiest_terms(utterances: Sequence[Utterance]) -> tuple[list[int], list[float]]:
    """The hashes and weights of `_TERMS` terms for each line."""
    hashes: list[int] = []
    weights: list[float] = []
    for utterance in utterances:
        weight = utterance.terms
        terms = sorted(weight, key=weight.__getitem__)[-_TERMS:]
        for term in terms:
            # Terms match by their first letters, which suits any language.
            hashes.append(hash(term[:_STEM].removesuffix("s")))
            weights.append(weight[term])
        if missing := _TERMS - len(terms):
            hashes += [-1] * missing  # No hash is -1.
            weights += [0.0] * missing
    return hashes, weights
