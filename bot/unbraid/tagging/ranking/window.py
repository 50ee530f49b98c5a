"""Turning a channel's next lines into the arrays that the network reads."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, repeat
from math import inf

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from unbraid.model import Line
from unbraid.tagging.ranking import line_features
from unbraid.tagging.ranking.history import NONE, WINDOW, Facts, History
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


class Batch(Struct, frozen=True):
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
        self._terms = Terms(np.zeros((SLOTS, _TERMS)), np.zeros((SLOTS, _TERMS), np.float32))

    def take_in(self, utterances: Sequence[Utterance]) -> Iterator[Batch]:
        for start in range(0, len(utterances), BATCH):
            yield self._describe(utterances[start : start + BATCH])[0]

    def _describe(self, utterances: Sequence[Utterance]) -> tuple[Batch, list[str]]:
        """The lines as a batch, and the names of its features."""
        history = self._history
        facts, numbers, shares, counts, landmarks = [], [], [], [], []
        for utterance in utterances:
            new, related = history.look_up(utterance)
            facts.append(astuple(new))
            numbers.append(history.candidates(related))
            shares.append(line_features.shares(utterance, new, related, history))
            counts.append(line_features.counts(utterance, related, history))
            landmarks.append(line_features.landmarks(related, history))
            self._next_by_speaker[history.count % SLOTS] = inf
            if related.own:
                self._next_by_speaker[related.own[-1] % SLOTS] = history.count
            history.add(utterance, new)

        candidates = _table(numbers, np.intp)
        slots = candidates % SLOTS
        self._facts[:, slots[:, 0]] = _table(facts, np.float64).T
        hashes, weights = zip(*map(_weightiest_terms, utterances), strict=True)
        self._terms.hashes[slots[:, 0]] = _table(hashes, np.float64)
        self._terms.weights[slots[:, 0]] = _table(weights, np.float32)

        old = Facts(*self._facts.take(slots, 1))
        pairs = pair_features(
            new=Facts(*self._facts.take(slots[:, :1], 1)),
            old=old,
            next_by_speaker=self._next_by_speaker.take(slots),
            terms=Terms(*(each.take(slots, 0) for each in self._terms)),
        )
        marks = _values(landmarks, np.intp)
        seconds = np.where(marks < 0, inf, old.at[:, :1] - self._times.take(marks % SLOTS))
        lines = [_values(shares), log_count(_values(counts)), log_seconds(seconds)]
        exists = candidates != candidates[:, :1]
        exists[:, 0] = True
        batch = Batch(
            utterances,
            candidates,
            exists,
            np.concatenate(lines, axis=1),
            np.array(list(pairs.values()), np.float32).transpose(1, 2, 0),
        )
        return batch, [*shares[0], *counts[0], *landmarks[0], *pairs]


@cache
def feature_names() -> list[str]:
    """Those of a line and then those of a pair, in the order in which the network reads them."""
    return Window()._describe(Listener().hear([Line(1, 0, "ana", "hello")]))[1]


def word_numbers(utterances: Sequence[Utterance], vocabulary: Mapping[str, int]) -> Array:
    """[line, place]: each line's words after any address, then padding, then its last word."""
    rows = []
    for utterance in utterances:
        words = utterance.words[2:] if utterance.words[:2] == (NICK, ":") else utterance.words
        if len(words) > _WORDS:
            words = words[:_FIRST_WORDS] + words[-_LAST_WORDS:]
        numbers = list(map(vocabulary.get, words, repeat(UNKNOWN))) or [PADDING]
        rows.append(numbers + [PADDING] * (_WORDS - len(numbers)) + numbers[-1:])
    return _table(rows, np.intp)


def _table(rows: Sequence[Collection[float]], dtype: type[np.generic]) -> Array:
    cells = np.fromiter(chain.from_iterable(rows), dtype, len(rows) * len(rows[0]))
    return cells.reshape(len(rows), -1)


def _values(features: Sequence[Mapping[str, float]], dtype: type[np.generic] = np.float32) -> Array:
    return _table([line.values() for line in features], dtype)


def _weightiest_terms(utterance: Utterance) -> tuple[list[float], list[float]]:
    """Their hashes and weights. Terms match by their first letters, which suits any language."""
    weight = utterance.terms.__getitem__
    terms = sorted(utterance.terms, key=weight)[-_TERMS:]
    missing = _TERMS - len(terms)
    hashes: list[float] = [hash(term[:_STEM].removesuffix("s")) for term in terms]
    return hashes + [NONE] * missing, [*map(weight, terms)] + [0.0] * missing
