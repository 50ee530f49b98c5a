"""How well a channel's questions fare."""

from collections import Counter
from itertools import islice
from statistics import median
from typing import Any

from msgspec import Struct
from sqlalchemy import Row, Select, func, select

from unbraid.archive.encoding import DAY, SECOND, seconds_of
from unbraid.archive.read.programs import is_program
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import days, lines, threads
from unbraid.model import SPOKEN, Status
from unbraid.text.fillers import FILLERS
from unbraid.text.spans import Span
from unbraid.text.weights import commonest, idf
from unbraid.text.words import is_word, split, tokenise

SAMPLE = 1000
"""Totals cover the whole span; the rest comes from this many latest threads of each status."""
_LISTED = 10
_REACHED = {"asked": Status.OPEN, "answered": Status.ANSWERED, "solved": Status.SOLVED}
_VAGUE = FILLERS | {"error", "fix", "run", "running", "work"}


class Statistics(Struct, frozen=True):
    """What `unbraid stats` shows."""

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


def statistics(view: Visibility, span: Span) -> Statistics:
    waits = [row.wait / SECOND for row in _answers(view, span) if row.wait >= 0]
    titles = [row.title for row in _latest(view, span, select(threads.c.title), Status.OPEN)]
    return Statistics(
        **totals(view, span),
        median_seconds_to_answer=round(median(waits), 1) if waits else None,
        top_helpers=helpers(view, span, _LISTED),
        unanswered_subjects=_subjects(titles),
    )


def helpers(view: Visibility, span: Span, limit: int) -> dict[str, int]:
    ranked = Counter(row.nick for row in _answers(view, span)).most_common()
    people = ((nick, count) for nick, count in ranked if not is_program(view, nick))
    return dict(islice(people, limit))


def _answers(view: Visibility, span: Span) -> list[Row[Any]]:
    """Who gave each best answer to someone else, and how long the first answer took."""
    asked, best, first = lines.alias(), lines.alias(), lines.alias()
    chosen = (
        select(best.c.nick, (first.c.at - asked.c.at).label("wait"))
        .select_from(threads)
        .join(asked, asked.c.id == threads.c.question)
        .join(best, (best.c.id == threads.c.answer) & (best.c.nick_key != asked.c.nick_key))
        .join(first, first.c.id == threads.c.first_answer)
    )
    answered = (Status.ANSWERED, Status.SOLVED)
    return [row for status in answered for row in _latest(view, span, chosen, status)]


def _latest(view: Visibility, span: Span, chosen: Select[*tuple[Any, ...]], status: Status) -> Any:
    those = (threads.c.channel == view.channel, threads.c.status == status, view.shown(threads))
    chosen = chosen.where(*those, threads.c.last_at.between(*view.bounds(span)))
    return view.run(chosen.order_by(threads.c.last_at.desc()).limit(SAMPLE))


def totals(view: Visibility, span: Span) -> dict[str, int]:
    """Whole days come from their totals, and the parts of days at either end are counted."""
    start, end = view.bounds(span)
    first, last = -(-start // DAY), end // DAY
    whole_days = select(
        func.count(days.c.day.distinct()).label("days"),
        *(func.total(days.c[name]).label(name) for name in ("lines", *_REACHED)),
    ).where(view.days(span), days.c.lines > 0, days.c.day >= first, days.c.day < last)
    part_of_day = (
        select(
            (func.count() > 0).label("days"),
            func.count().label("lines"),
            *(func.total(threads.c.status >= s).label(name) for name, s in _REACHED.items()),
        )
        .select_from(lines.outerjoin(threads, threads.c.id == lines.c.id))
        .where(view.shown(lines), lines.c.kind.in_(SPOKEN))
    )
    edges = [(start, end)] if first > last else [(start, first * DAY), (last * DAY, end)]
    spans = [Span(seconds_of(start), seconds_of(end)) for start, end in edges]
    parts = [whole_days, *(part_of_day.where(view.during(lines, span)) for span in spans)]
    rows = [view.run(part).mappings().one() for part in parts]
    return {name: int(sum(row[name] for row in rows)) for name in rows[0]}


def _subjects(titles: list[str]) -> dict[str, int]:
    uses = Counter(word for title in titles for word in dict.fromkeys(tokenise(split(title))))
    dull = commonest() | _VAGUE
    telling = [word for word in uses if len(word) > 1 and is_word(word) and word not in dull]
    best = sorted(telling, key=lambda word: (uses[word] - 0.5) * idf(word) ** 2, reverse=True)
    return dict(Counter({word: uses[word] for word in best[:_LISTED]}).most_common())
