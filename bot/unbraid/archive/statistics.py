"""How well a channel's questions fare."""

from collections import Counter
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from unbraid.archive.reader import ChannelReader
from unbraid.model import Status
from unbraid.text.keywords import keywords
from unbraid.text.listener import Listener
from unbraid.text.spans import Span

SAMPLE = 1000
"""Totals cover the whole span; the rest comes from this many of its latest questions."""
_LISTED = 10


class Statistics(Struct, frozen=True):
    lines: int
    days: int
    asked: int
    answered: int
    solved: int
    median_seconds_to_answer: float | None
    top_helpers: dict[str, int]
    """How many threads each gave the best answer in."""
    unanswered_subjects: list[str]


def statistics(reader: ChannelReader, span: Span) -> Statistics:
    days = reader.days(span)
    answered = reader.threads(span, statuses=(Status.ANSWERED, Status.SOLVED), limit=SAMPLE)
    unanswered = reader.threads(span, statuses=(Status.OPEN,), limit=SAMPLE)
    waits = [
        thread.first_answer.at - thread.question.at
        for thread in answered
        if thread.question and thread.first_answer and thread.first_answer.at >= thread.question.at
    ]
    helpers = Counter(
        thread.answer.nick
        for thread in answered
        if thread.answer and thread.question and thread.answer.nick != thread.question.nick
    )
    questions = [replace(thread.question, at=0) for thread in unanswered if thread.question]
    return Statistics(
        lines=sum(day.lines for day in days),
        days=sum(day.lines > 0 for day in days),
        asked=sum(day.asked for day in days),
        answered=sum(day.answered for day in days),
        solved=sum(day.solved for day in days),
        median_seconds_to_answer=round(median(waits), 1) if waits else None,
        top_helpers=dict(helpers.most_common(_LISTED)),
        unanswered_subjects=keywords(Listener().hear(questions), _LISTED),
    )
