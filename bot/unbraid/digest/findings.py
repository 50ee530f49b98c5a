"""What a model finds in a thread, and the thresholds that turn that into a digest."""

from collections.abc import Iterable, Sequence
from math import exp

from msgspec import Struct

from unbraid.model import Digest, Status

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
    worth: float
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


class Thresholds(Struct, frozen=True):
    """How sure a model must be. Its trainer fits these on threads that it held out."""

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

    def digest(self, thread: int, size: int, title: str, found: Findings) -> Digest:
        status = self.status(found)
        answer = first_answer = None
        if status is Status.SOLVED or status is Status.ANSWERED:
            answer = found.solution if status is Status.SOLVED else found.answer
            first_answer = found.first_answer if found.offered > self.offered else None
        return Digest(
            thread,
            status,
            title,
            size,
            question=None if status is Status.CHAT else found.question,
            answer=_if_likely(answer, self.answer),
            first_answer=first_answer,
            worth=round(found.worth, 3),
            key=tuple([line for chance, line in found.key if chance >= self.key * found.key[0][0]]),
            outcome=_if_likely(found.outcome, self.outcome),
            feed=found.feed,
        )


def chance_of(logit: float) -> float:
    return 1 / (1 + exp(min(-logit, 50)))


def worth_of(matters: float, major: float) -> float:
    """The expected worth, given the chances that it is at least 1, and that it is then 2."""
    return matters * (1 + major)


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
