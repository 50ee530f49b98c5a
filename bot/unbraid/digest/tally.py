"""A thread's running totals, and the status and quotes that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf, log

from unbraid.model import Line, Status

UNCONFIRMED = -3.0
"""The logit of "solved" in a thread where the asker has not said how it went."""

# The logits past which a thread counts as asking, and as solved. Chosen on ubuntu-dev.
_ASKED = -0.6
_SOLVED = -0.1

_MOST_ANSWERS = 8
_FAINT = 1e-9


@dataclass(slots=True)
class Tally:
    asks: float = _FAINT
    rambles: float = 0.0
    offers: float = 0.0
    verdict: float = UNCONFIRMED
    question: Line | None = None
    question_score: float = -inf
    answers: dict[int, float] = field(default_factory=dict)
    """The scores of the others' best lines, by id."""
    first_answer: int | None = None
    own_answer: int | None = None
    """The asker's line that reads most like a solution."""
    own_answer_score: float = -inf

    def add(self, line: Line, parent: int | None, by_asker: int, signs: Sequence[float]) -> None:
        asks, offers, decides, rambles, verdict, question, answer, credit = signs
        self.asks += asks
        self.rambles += rambles
        answers = self.answers
        if by_asker:
            if self.question:
                # "Still broken" must undo "that worked", so the latest word on it counts most.
                self.verdict += (verdict - self.verdict) * decides / (1 + decides)
                if answer > self.own_answer_score:
                    self.own_answer, self.own_answer_score = line.id, answer
            if question > self.question_score:
                self.question, self.question_score = line, question
            if parent in answers:
                answers[parent] += credit
        else:
            if len(answers) == _MOST_ANSWERS:
                del answers[min(answers, key=answers.__getitem__)]
            answers[line.id] = answer
            self.offers += offers
            if self.first_answer is None and self.offers > 1:
                self.first_answer = line.id

    def status(self) -> Status:
        if log(self.asks) + self.rambles < _ASKED:
            return Status.CHAT
        if self.verdict > _SOLVED:
            return Status.SOLVED
        return Status.OPEN if self.first_answer is None else Status.ANSWERED

    def answer(self, status: Status) -> int | None:
        """The best answer in a thread that has one."""
        best = max(self.answers, key=self.answers.__getitem__, default=None)
        if status is Status.SOLVED and (best is None or self.own_answer_score > self.answers[best]):
            return self.own_answer
        return best
