"""The papers' single pass, with a small network to rank each line's possible parents."""

from collections.abc import Iterator, Sequence

import numpy as np

from unbraid.model import Tag
from unbraid.tagging.ranking.features import AGE_BITS, AGE_MASK
from unbraid.tagging.ranking.ranker import Ranker, load
from unbraid.tagging.ranking.window import SLOTS, Array, Batch
from unbraid.text.utterance import Utterance

_VOTERS = 8
"""How many of a line's likeliest parents have a say in its thread..."""
_BEST_ODDS = 1 << 12
_LEAST_VOTE = (_BEST_ODDS << AGE_BITS) // 100
"""...if they are at least a hundredth as likely as the best."""


class SpRank:
    """Adds up the parents' chances by thread, takes the best thread, and then its best line.

    `model` is the path of a file from `unbraid train`.
    """

    def __init__(self, model: str | None = None) -> None:
        self._ranker = Ranker(load(model))
        self._lines = [0] * SLOTS
        self._threads = [0] * SLOTS

    def feed(self, utterances: Sequence[Utterance]) -> list[Tag]:
        tags: list[Tag] = []
        for batch, ages, odds in self._ranker.rank(utterances):
            tags += self._choose(batch, _votes(ages, odds))
        return tags

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        for slot, tag in zip(self._ranker.skip(utterances), tags, strict=True):
            self._lines[slot] = tag.line
            self._threads[slot] = tag.thread

    def _choose(self, batch: Batch, ballots: list[list[int]]) -> Iterator[Tag]:
        lines, threads = self._lines, self._threads
        slot = batch.span.start
        for utterance, votes in zip(batch.utterances, ballots, strict=True):
            line = lines[slot] = threads[slot] = utterance.line.id
            totals: dict[int, int] = {}
            for vote in votes:
                if vote < _LEAST_VOTE:
                    break
                thread = threads[slot - (-vote & AGE_MASK)]
                totals[thread] = totals.get(thread, 0) + vote
            best = max(totals, key=totals.__getitem__)
            for vote in votes:
                age = -vote & AGE_MASK
                if threads[slot - age] == best:
                    break
            threads[slot] = best
            confidence = round(100 * totals[best] / sum(totals.values())) / 100
            yield Tag(line, lines[slot - age] if age else None, best, confidence)
            slot += 1


def _votes(ages: Array, odds: Array) -> list[list[int]]:
    """For each line, its likeliest parents, best first.

    A vote is a whole number: the parent's odds in the high bits, less its age. So sums are exact,
    and of two parents with nearly the same odds the nearer wins.
    """
    votes = ((odds * _BEST_ODDS).astype(np.int32) << AGE_BITS) - ages
    ballots: list[list[int]] = np.sort(votes.T)[:, : -_VOTERS - 1 : -1].tolist()
    return ballots
