"""What a model finds in a thread, and the calibration that turns that into a digest."""

from collections.abc import Iterable, Sequence
from math import exp, log1p, tanh
from operator import mul

from msgspec import Struct

from unbraid.model import Digest, Status
from unbraid.models import Arrays

HIGHLIGHTS = 3
"""How many key lines stand for a thread."""
MOST_KEY_LINES = 12
"""More than are ever shown at once, so that a part of a long thread has some of its own."""

Quote = tuple[float, int]
"""The chance that a line is the right one to quote, and the line's id."""


class Findings(Struct, frozen=True, gc=False):
    """A model's view of one thread. It quotes only lines that `answers` lets it."""

    asked: float
    """The logit that the thread starts from a request."""
    offered: float
    """The logit that somebody offers an answer."""
    solved: float
    """The logit that the asker is satisfied."""
    matters: float
    """The logit that it is worth reading."""
    major: float
    """The logit that a regular would be sorry to miss it."""
    size: int
    people: int
    telling_words: int
    question: int | None
    first_answer: int | None
    """None if nobody but the asker has said anything that could be an answer."""
    answer: Quote | None
    """The best of the others' answers."""
    solution: Quote | None
    """The best answer if the asker's own lines count too."""
    key: Sequence[Quote]
    """The best first."""
    outcome: Quote | None
    feed: bool

    def signs_of_worth(self) -> tuple[float, ...]:
        """What `Calibration` weighs. The networks alone make too little of a thread's extent."""
        extent = log1p(self.size), log1p(self.people), log1p(self.telling_words)
        return 1, self.matters, self.major, chance_of(self.asked), self.feed, *extent


class Thresholds(Struct, frozen=True):
    """How sure a model must be."""

    asked: float = 0.0
    asked_in_vain: float = 0.0
    """For a thread with no answer, as a question that nobody takes up is often rhetorical."""
    offered: float = 0.0
    solved: float = 0.0
    answer: float = 0.0
    key: float = 0.0
    """A share of the best key line's chance."""
    outcome: float = 0.5

    def status(self, found: Findings) -> Status:
        if found.question is None:
            return Status.CHAT
        if found.solved > self.solved:
            status = Status.SOLVED
        elif found.first_answer is not None and found.offered > self.offered:
            status = Status.ANSWERED
        else:
            return Status.OPEN if found.asked > self.asked_in_vain else Status.CHAT
        return status if found.asked > self.asked else Status.CHAT

    def key_lines(self, quotes: Sequence[Quote]) -> tuple[int, ...]:
        return tuple([line for chance, line in quotes if chance >= self.key * quotes[0][0]])


class Calibration:
    """All that a trainer fits on threads that it held out from its networks."""

    def __init__(self, arrays: Arrays) -> None:
        self._thresholds = Thresholds(*arrays["thresholds"].tolist())
        self._worth: list[list[float]] = arrays["worth"].tolist()

    def worth(self, found: Findings) -> float:
        """The expected worth, from the chances that it is at least 1, and that it is 2."""
        signs = found.signs_of_worth()
        matters, major = [chance_of(sum(map(mul, weights, signs))) for weights in self._worth]
        return round(max(matters, major) + major, 3)

    def digest(self, thread: int, title: str, found: Findings) -> Digest:
        least = self._thresholds
        status = least.status(found)
        answer = first_answer = None
        if status is Status.SOLVED or status is Status.ANSWERED:
            answer = found.solution if status is Status.SOLVED else found.answer
            first_answer = found.first_answer if found.offered > least.offered else None
        return Digest(
            thread,
            status,
            title,
            found.size,
            question=None if status is Status.CHAT else found.question,
            answer=_if_likely(answer, least.answer),
            first_answer=first_answer,
            worth=self.worth(found),
            key=least.key_lines(found.key),
            outcome=_if_likely(found.outcome, least.outcome),
            feed=found.feed,
        )


def chance_of(logit: float) -> float:
    return (1 + tanh(logit / 2)) / 2


def best_of(scores: Iterable[tuple[int, float]]) -> Quote | None:
    """Of lines' ids and logits, the first with the highest, and its share of all their odds."""
    best, highest, total = None, 0.0, 0.0
    for line, score in scores:
        total += (odds := exp(min(score, 50)))
        if odds > highest:
            best, highest = line, odds
    return None if best is None else (highest / total, best)


def _if_likely(quote: Quote | None, threshold: float) -> int | None:
    return quote[1] if quote and quote[0] >= threshold else None
