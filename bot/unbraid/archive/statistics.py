"""How well a channel's questions fare."""

from collections import Counter
from statistics import median

from msgspec import Struct
from sqlalchemy import func, select

from unbraid.archive.schema import (
    DAY,
    KIND_CODES,
    SECOND,
    STATUS_CODES,
    STATUSES,
    days,
    lines,
    threads,
)
from unbraid.archive.view import View
from unbraid.model import SPOKEN, Status
from unbraid.text.spans import Span

SAMPLE = 2000
"""Totals cover the whole span; the rest comes from this many latest threads of each status."""
_LISTED = 10
_VAGUE = """anybody error find fix getting got make possible problem question run running someone
    tell trying using want way where work working"""


class Statistics(Struct, frozen=True):
    lines: int
    days: int
    asked: int
    answered: int
    solved: int
    median_seconds_to_answer: float | None
    top_helpers: dict[str, int]
    """How many threads each gave the best answer in."""
    unanswered_subjects: dict[str, int]
    """How many open questions have each word in their title."""


def statistics(view: View, span: Span) -> Statistics:
    active, size, asked, answered, solved = _totals(view, span)
    latest = (
        select(threads.c.title)
        .where(threads.c.channel == view.channel, threads.c.last_at.between(*view.bounds(span)))
        .where(view.shows(threads))
        .order_by(threads.c.last_at.desc())
        .limit(SAMPLE)
    )
    question, answer, first = lines.alias(), lines.alias(), lines.alias()
    outcomes = (
        latest.with_only_columns(answer.c.nick, first.c.at - question.c.at)
        .join_from(threads, question, question.c.id == threads.c.question)
        .join(answer, (answer.c.id == threads.c.answer) & (answer.c.nick != question.c.nick))
        .join(first, first.c.id == threads.c.first_answer)
    )
    helped = [
        row
        for status in (Status.ANSWERED, Status.SOLVED)
        for row in view.connection.execute(outcomes.where(threads.c.status == STATUS_CODES[status]))
    ]
    waits = [wait / SECOND for _, wait in helped if wait >= 0]
    titles = view.connection.scalars(latest.where(threads.c.status == STATUS_CODES[Status.OPEN]))
    return Statistics(
        lines=size,
        days=active,
        asked=asked,
        answered=answered,
        solved=solved,
        median_seconds_to_answer=round(median(waits), 1) if waits else None,
        top_helpers=dict(Counter(nick for nick, _ in helped).most_common(_LISTED)),
        unanswered_subjects=_subjects(list(titles)),
    )


def _totals(view: View, span: Span) -> list[int]:
    """Days, lines, asked, answered and solved: whole days from their totals, the rest by count."""
    start, end = view.bounds(span)
    first, last = -(-start // DAY) * DAY, end // DAY * DAY
    counted = (days.c.lines, days.c.asked, days.c.answered, days.c.solved)
    parts = [
        select(func.count(days.c.day.distinct()), *map(func.total, counted))
        .where(view.shows_days(span), days.c.lines > 0)
        .where(days.c.day >= first // DAY, days.c.day < last // DAY)
    ]
    reached = (threads.c.status >= STATUS_CODES[status] for status in STATUSES[1:])
    in_part = select(func.count() > 0, func.count(), *map(func.total, reached)).join_from(
        lines, threads, threads.c.id == lines.c.id, isouter=True
    )
    spoken = lines.c.kind.in_([KIND_CODES[kind] for kind in SPOKEN])
    edges = [(start, end)] if first > last else [(start, first), (last, end)]
    parts += [in_part.where(view.shows_during(lines, *edge), spoken) for edge in edges]
    rows = [view.connection.execute(part).one() for part in parts]
    return [int(sum(column)) for column in zip(*rows, strict=True)]


def _subjects(titles: list[str]) -> dict[str, int]:
    # These need NumPy, which no other query does.
    from unbraid.text.weights import commonest, idf
    from unbraid.text.words import is_word, split, tokenise

    uses = Counter(word for title in titles for word in dict.fromkeys(tokenise(split(title))))
    dull = commonest() | set(_VAGUE.split())
    telling = [word for word in uses if len(word) > 1 and is_word(word) and word not in dull]
    best = sorted(telling, key=lambda word: (uses[word] - 0.5) * idf(word) ** 2, reverse=True)
    return dict(Counter({word: uses[word] for word in best[:_LISTED]}).most_common())
