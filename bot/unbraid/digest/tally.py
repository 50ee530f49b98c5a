"""A thread's running totals, from which its live digest follows."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf, log

from unbraid.digest.findings import MOST_KEY_LINES, Findings, best_of, chance_of
from unbraid.digest.places import Place

UNCONFIRMED = -3.0
"""The logit of "solved" in a thread where the asker has not said how it went."""

_MOST_ANSWERS = 8
_CLEARLY_BETTER = 3
"""By how much a line's logit must beat that of a question that has been answered."""
_FAINT = 1e-9


@dataclass(slots=True)
class ThreadTally:
    """Takes no more room, and no more time for a line, however long its thread grows."""

    asks: float = _FAINT
    rambles: float = 0.0
    offers: float = _FAINT
    matters: float = _FAINT
    major: float = _FAINT
    telling_words: int = 0
    verdict: float = UNCONFIRMED
    question: int | None = None
    question_score: float = -inf
    answers: dict[int, float] = field(default_factory=dict)
    """The scores of the others' best lines, by id."""
    first_answer: int | None = None
    """The line with which the offers became likelier than not to hold an answer."""
    own_answers: list[tuple[int, float]] = field(default_factory=list)
    """The asker's line that reads most like a solution, if there is one, and its score."""
    key: list[tuple[float, int]] = field(default_factory=list)
    """The best lines' negated chances and ids."""
    outcome: int | None = None
    outcome_score: float = -inf
    latest_reply: int | None = None
    """The last line that might have been an answer."""
    previous: int = 0

    @property
    def asked(self) -> float:
        return log(self.asks) + self.rambles

    @property
    def offered(self) -> float:
        return log(self.offers)

    def add(self, line: int, parent: int | None, place: Place, signs: Sequence[float]) -> None:
        asks, offers, decides, matters, major, rambles, verdict, *scores = signs
        question, answer, credit, key, outcome, _ = scores
        self.asks += asks
        self.rambles += rambles
        self.matters += matters
        self.major += major
        self.telling_words += place.telling_words
        if place.stands_alone:
            self._consider_quoting(line, key, outcome)
        if place.corrects_previous:
            self.answers.pop(self.previous, None)
            self.own_answers = [own for own in self.own_answers if own[0] != self.previous]
        self.previous = line
        if place.by_asker and not place.by_bot:
            if self.question is not None:
                # "Still broken" must undo "that worked", so the latest word on it counts most.
                self.verdict += (verdict - self.verdict) * decides / (1 + decides)
            if parent in self.answers:
                self.answers[parent] += credit
            self._add_from_asker(line, place, question, answer)
        elif place.may_answer and self.question is not None:
            self._add_from_helper(line, offers, answer)

    def findings(self, size: int, people: int, feed: bool) -> Findings:
        answer = best_of(self.answers.items())
        solution = best_of([*self.answers.items(), *self.own_answers])
        return Findings(
            asked=self.asked,
            offered=self.offered,
            solved=self.verdict,
            matters=log(self.matters),
            major=log(self.major),
            size=size,
            people=people,
            telling_words=self.telling_words,
            question=self.question,
            first_answer=self.first_answer or (answer[1] if answer else self.latest_reply),
            answer=answer,
            solution=solution,
            key=[(-negated, line) for negated, line in self.key],
            outcome=(chance_of(self.outcome_score), self.outcome) if self.outcome else None,
            feed=feed,
        )

    def _consider_quoting(self, line: int, key: float, outcome: float) -> None:
        # A thread's first words may be its news, but they are not how it ended.
        if self.key and outcome > self.outcome_score:
            self.outcome, self.outcome_score = line, outcome
        insort(self.key, (-chance_of(key), line))
        del self.key[MOST_KEY_LINES:]

    def _add_from_asker(self, line: int, place: Place, question: float, answer: float) -> None:
        margin = 0 if self.first_answer is None else _CLEARLY_BETTER
        if question > self.question_score + margin:
            self.question, self.question_score = line, question
            # An answer never comes before its question.
            self.answers, self.own_answers, self.offers = {}, [], _FAINT
            self.first_answer = self.latest_reply = None
        elif place.stands_alone and (not self.own_answers or answer > self.own_answers[0][1]):
            self.own_answers = [(line, answer)]

    def _add_from_helper(self, line: int, offers: float, answer: float) -> None:
        if len(self.answers) == _MOST_ANSWERS:
            del self.answers[min(self.answers, key=self.answers.__getitem__)]
        self.answers[line], self.latest_reply = answer, line
        self.offers += offers
        if self.first_answer is None and self.offers > 1:
            self.first_answer = line
