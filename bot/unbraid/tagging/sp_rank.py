"""The papers' single pass, with a small network to rank each line's possible parents."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from unbraid.model import Tag
from unbraid.tagging.ranking.ranker import Ranker, load
from unbraid.tagging.ranking.relations import WINDOW
from unbraid.tagging.ranking.window import AGE_BITS, AGE_MASK, Array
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
        # By age, once the line at hand has been put in front.
        self._lines: deque[int] = deque(maxlen=WINDOW)
        self._threads: deque[int] = deque(maxlen=WINDOW)

    def feed(self, utterances: Sequence[Utterance]) -> list[Tag]:
        return [
            self._choose(utterance.line.id, votes)
            for batch, odds in self._ranker.rank(utterances)
            for utterance, votes in zip(
                batch.utterances, _votes(batch.candidates, odds), strict=True
            )
        ]

    def restore(self, utterances: Sequence[Utterance], tags: Sequence[Tag]) -> None:
        self._ranker.skip(utterances)
        self._lines.extendleft(tag.line for tag in tags)
        self._threads.extendleft(tag.thread for tag in tags)

    def _choose(self, line: int, votes: list[int]) -> Tag:
        lines, threads = self._lines, self._threads
        lines.appendleft(line)
        threads.appendleft(line)
        totals: dict[int, int] = {}
        for vote in votes:
            if vote < _LEAST_VOTE:
                break
            thread = threads[-vote & AGE_MASK]
            totals[thread] = totals.get(thread, 0) + vote
        best = max(totals, key=totals.__getitem__)
        for vote in votes:
            age = -vote & AGE_MASK
            if threads[age] == best:
                break
        threads[0] = best
        confidence = round(100 * totals[best] / sum(totals.values())) / 100
        return Tag(line, lines[age] if age else None, best, confidence)


def _votes(ages: Array, odds: Array) -> list[list[int]]:
    """For each line, its likeliest parents, best first.

    A vote is a whole number: the parent's odds in the high bits, less its age. So sums are exact,
    and of two parents with nearly the same odds the nearer wins.
    """
    votes = ((odds * _BEST_ODDS).astype(np.intp) << AGE_BITS) - ages
    votes.sort(0)
    ballots: list[list[int]] = votes[: -_VOTERS - 1 : -1].T.tolist()
    return ballots
