"""Ties between lines, and how many of them each gap would cut.

A tie leads from a line back to its parent, and to the last line with the same speaker, thread or
word. Few ties cross a change of topic, and many of those that follow it lead nowhere.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from unbraid.model import Tag
from unbraid.text.utterance import Utterance
from unbraid.text.weights import commonest

LOOKAHEAD = 8
"""How many lines after a gap are evidence about it."""

_LOOKBACK = 24
_KINDS = ("speaker", "parent", "thread", "word")
_SPEAKER, _PARENT, _THREAD, _WORD = range(len(_KINDS))
# Ties are counted by how far after the gap they start, and how far before it they end.
_STARTS = {"early": 3, "late": LOOKAHEAD}
_ENDS = {"stop short": 0, "cross": _LOOKBACK, "lead nowhere": np.inf}
COUNTS = [f"{start} {kind} ties that {end}" for kind, start, end in product(_KINDS, _STARTS, _ENDS)]

_LONGEST = _LOOKBACK + LOOKAHEAD
_NOWHERE = -_LONGEST
_COMMON_WORDS = 200
_STEM = 5
"""Words that begin with the same five letters are taken for one."""


def _cells() -> NDArray[np.intp]:
    """By a tie's kind and length, the counts that it adds to, as offsets from its line's row."""
    kind, length, after_gap = np.indices((len(_KINDS), _LONGEST + 1, LOOKAHEAD))
    start = np.searchsorted(list(_STARTS.values()), after_gap, "right")
    end = np.searchsorted(list(_ENDS.values()), length - after_gap)
    column = np.ravel_multi_index((kind, start, end), (len(_KINDS), len(_STARTS), len(_ENDS)))
    cells: NDArray[np.intp] = column + (LOOKAHEAD - 1 - after_gap) * len(COUNTS)
    return cells.reshape(-1, LOOKAHEAD)


_CELLS = _cells()


class Ties:
    def __init__(self) -> None:
        self._heard = 0
        # For each kind, the line that a tie to each speaker, id, thread or word would end at.
        self._ends: list[dict[str | int | None, int]] = [{} for _ in _KINDS]
        self._unfinished = np.zeros((LOOKAHEAD - 1, len(COUNTS)), np.intp)

    def feed(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> NDArray[np.intp]:
        """For each line, the `COUNTS` of the gap `LOOKAHEAD - 1` lines before it."""
        first, size = self._heard, len(utterances)
        ties = self._tie(utterances, tags)
        kind, start, end = np.fromiter(ties, np.intp, len(ties)).reshape(-1, 3).T
        cells = _CELLS.take(kind * (_LONGEST + 1) + np.minimum(start - end, _LONGEST), axis=0)
        cells += ((start - first) * len(COUNTS))[:, None]
        gaps = size + LOOKAHEAD - 1
        counts = np.bincount(cells.ravel(), minlength=gaps * len(COUNTS)).reshape(gaps, -1)
        counts[: LOOKAHEAD - 1] += self._unfinished
        self._unfinished = counts[size:].copy()
        self._heard += size
        if self._heard // _LONGEST > first // _LONGEST:
            oldest = self._heard - _LONGEST
            self._ends = [{k: v for k, v in ends.items() if v > oldest} for ends in self._ends]
        return counts[:size]

    def flush(self) -> NDArray[np.intp]:
        """The counts of the last gaps, after which no more lines will come."""
        return self._unfinished

    def _tie(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> list[int]:
        """Each tie's kind, start and end, one after another."""
        common = commonest(_COMMON_WORDS)
        speakers, lines, threads, words = self._ends
        ties: list[int] = []
        for now, (utterance, tag) in enumerate(zip(utterances, tags, strict=True), self._heard):
            ties += _SPEAKER, now, speakers.get(utterance.speaker, _NOWHERE)
            ties += _PARENT, now, lines.get(tag.parent, _NOWHERE)
            ties += _THREAD, now, threads.get(tag.thread, _NOWHERE)
            speakers[utterance.speaker] = lines[tag.line] = threads[tag.thread] = now
            for word in utterance.terms:
                if word not in common:
                    stem = word[:_STEM]
                    ties += _WORD, now, words.get(stem, _NOWHERE)
                    words[stem] = now
        return ties
