"""A channel's latest lines as arrays, and which of them could be each new line's parent.

A call to NumPy costs as much as fifty steps of Python, however small its arrays, and a live line
is a batch of one. So each line's bookkeeping is plain Python, and arrays serve for its candidates.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from unbraid.tagging.ranking import hashing
from unbraid.tagging.ranking.hashing import TERM_BITS
from unbraid.tagging.ranking.relations import (
    AGE_BY_RECENCY,
    NEAREST,
    WINDOW,
    Relation,
    Relations,
    Who,
)
from unbraid.text.utterance import Utterance

Array = NDArray[Any]

BATCH = 80
"""The most lines that are worked on at once."""
CANDIDATES = 16
"""How many parents are weighed. The first is the line itself, which stands for a new thread."""
AGE_BITS = WINDOW.bit_length()
AGE_MASK = (1 << AGE_BITS) - 1

_SLOTS = WINDOW + BATCH
_TERMS = 12
_NO_TERMS = [0] * _TERMS
# The parts of a line's row of numbers. Those before `_RECENCIES` are kept in the window.
_SIZES = (_TERMS, 1, len(Who), len(NEAREST), len(Relation))
TERMS, _FADING, PEOPLE, _RECENCIES, _COUNTS = (
    slice(*ends) for ends in pairwise(accumulate(_SIZES, initial=0))
)
_KEPT = _RECENCIES.start
_LATEST_OWN = _RECENCIES.start + Relation.OWN
_LATEST_OF_ADDRESSEE = [
    _RECENCIES.start + NEAREST.index((Relation.BY_ADDRESSEE, rank)) for rank in range(3)
]

_ALWAYS_CANDIDATES = {
    Relation.OWN: 3,
    Relation.BY_ADDRESSEE: 3,
    Relation.TO_SPEAKER: 3,
    Relation.BY_ADDRESSEE_TO_SPEAKER: 1,
    Relation.OWN_TO_ADDRESSEE: 1,
    Relation.BY_SECOND_ADDRESSEE: 1,
    Relation.BY_NAMESAKE: 1,
    Relation.SAME_LINK: 1,
}
_ALWAYS = np.flatnonzero([rank < _ALWAYS_CANDIDATES.get(kind, 0) for kind, rank in NEAREST])
# Remarks are soon forgotten, but a line for everyone can be answered three times as late.
_REMARK, _FOR_EVERYONE = 3 << AGE_BITS | 1, 1 << AGE_BITS | 1
_AGE_BY_RECENCY = np.array(AGE_BY_RECENCY)
_AGES = np.arange(WINDOW + 1, dtype=np.int32)
_NUMBERS = np.arange(_SLOTS)
_STALENESS_STARTS = _NUMBERS * len(_AGES)
_NEVER = np.iinfo(np.int32).max


class Batch(Struct, frozen=True):
    """New lines. The last axis of each array runs over them."""

    utterances: Sequence[Utterance]
    heard: int
    """How many lines came before them."""
    span: slice
    """Their slots in the window..."""
    slots: Array
    """...and the same as an array. Subtract an age to find an earlier line's."""
    people: Array
    """[Who]"""
    ages: Array
    """[NEAREST]: how many lines back that line is, or `WINDOW`."""
    counts: Array
    """[Relation]: how many such lines the window holds."""
    candidates: Array
    """[candidate]: their ages, nearest first. At first, some lie before the channel's start."""


class Window:
    """A slot for each recent line. When they run out, the last `WINDOW` move to the front."""

    def __init__(self, encoding_width: int = 0) -> None:
        self.facts = np.zeros((_KEPT, _SLOTS), np.int32)
        """Rows of `PEOPLE`, and of `TERMS`: each a weight out of 255 above `TERM_BITS` of hash."""
        self.facts[_FADING] = _REMARK
        self.times = np.full(_SLOTS, -np.inf)
        self.sequels = np.full((2, _SLOTS), WINDOW, np.int16)
        """How many lines later its speaker spoke again, and was addressed. This looks ahead
        within a batch, so compare it with the line's age."""
        self.encodings = np.zeros((_SLOTS, encoding_width), np.int16)
        """The caller's to fill. They are the largest part of a channel's memory."""
        self._fading_by_age = sliding_window_view(self.facts[_FADING.start], len(_AGES))[:, ::-1]
        self._went_on, self._was_addressed = (row.data for row in self.sequels)
        self._relations = Relations()
        self._next = WINDOW
        self._heard = 0

    def take_in(self, utterances: Sequence[Utterance]) -> Iterator[Batch]:
        """Add the lines, a batch at a time. Be done with each batch before asking for the next."""
        start = 0
        while start < len(utterances):
            if self._next == _SLOTS:
                self._slide()
            batch = utterances[start : start + _SLOTS - self._next]
            start += len(batch)
            yield self._add(batch)

    def _add(self, utterances: Sequence[Utterance]) -> Batch:
        heard, span = self._heard, slice(self._next, self._next + len(utterances))
        self._heard, self._next = heard + len(utterances), span.stop
        numbers: list[int] = []
        for slot, utterance in enumerate(utterances, span.start):
            numbers += self._row(slot, utterance)
        rows = columns(numbers, len(utterances))
        self.facts[:, span] = rows[:_KEPT]
        self.times[span] = [utterance.line.at for utterance in utterances]
        ages = _AGE_BY_RECENCY.take(rows[_RECENCIES])
        candidates = self._candidates(span, ages)
        return Batch(
            utterances, heard, span, _NUMBERS[span], rows[PEOPLE], ages, rows[_COUNTS], candidates
        )

    def _row(self, slot: int, utterance: Utterance) -> list[int]:
        hashes = hashing.TERMS
        terms = [
            int(weight * 255) << TERM_BITS | hashes[word]
            for word, weight in utterance.terms.items()
        ]
        terms.sort()
        is_remark = len(utterance.words) <= 5 or utterance.addressees
        row = [
            *_NO_TERMS[len(terms) :],
            *terms[-_TERMS:],
            _REMARK if is_remark else _FOR_EVERYONE,
            *self._relations.add(utterance),
        ]
        age = AGE_BY_RECENCY[row[_LATEST_OWN]]
        if age < WINDOW:
            self._went_on[slot - age] = age
        for place in _LATEST_OF_ADDRESSEE if utterance.addressees else ():
            age = AGE_BY_RECENCY[row[place]]
            if age < self._was_addressed[slot - age]:
                self._was_addressed[slot - age] = age
        return row

    def _candidates(self, span: slice, nearest: Array) -> Array:
        # The least stale are taken. The low bits of a line's staleness are its age.
        staleness = self._fading_by_age[span.start - WINDOW : span.stop - WINDOW] * _AGES
        always = nearest.take(_ALWAYS, 0)
        staleness.put(always + _STALENESS_STARTS[: len(staleness)], always)
        staleness[:, WINDOW] = _NEVER
        staleness.partition(CANDIDATES - 1)
        ages: Array = staleness[:, :CANDIDATES] & AGE_MASK
        ages.sort()
        return ages.T.astype(np.intp, order="C")

    def _slide(self) -> None:
        for by_slot in (self.facts.T, self.times, self.sequels.T, self.encodings):
            by_slot[:WINDOW] = by_slot[BATCH:]
        self.sequels[:, WINDOW:] = WINDOW
        self._relations.forget(BATCH)
        self._next = WINDOW


def columns(numbers: Sequence[int], lines: int) -> Array:
    """[place, line], from one line's numbers after another's."""
    packed = struct.pack(f"{len(numbers)}i", *numbers)  # twice as fast as NumPy reads a list
    return np.ndarray((len(numbers) // lines, lines), np.int32, packed, order="F").copy()
