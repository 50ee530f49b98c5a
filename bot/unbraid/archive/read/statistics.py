"""How well a channel's questions fare."""

from collections import Counter
from statistics import median

from msgspec import Struct

from unbraid.archive.encoding import DAY, KIND_CODES, SECOND, STATUS_CODES, STATUSES
from unbraid.archive.read.visibility import SHOWN_DAYS, Visibility, among, during, listed, shown
from unbraid.model import SPOKEN, Status
from unbraid.text.spans import Span
from unbraid.text.weights import commonest, idf
from unbraid.text.words import is_word, split, tokenise

SAMPLE = 1000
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


def statistics(view: Visibility, span: Span) -> Statistics:
    active, size, asked, answered, solved = _totals(view, span)
    latest = f"""WHERE threads.channel = :channel AND status = :status
        AND last_at BETWEEN :start AND :end AND {shown("threads")}
        ORDER BY last_at DESC LIMIT {SAMPLE}"""
    outcomes = f"""SELECT best.nick, first.at - asked.at FROM threads
        JOIN lines AS asked ON asked.id = question
        JOIN lines AS best ON best.id = answer AND best.nick != asked.nick
        JOIN lines AS first ON first.id = first_answer {latest}"""
    bounds = view.bounds(span)
    helped = [
        row
        for status in (Status.ANSWERED, Status.SOLVED)
        for row in view.run(outcomes, status=STATUS_CODES[status], **bounds)
    ]
    waits = [wait / SECOND for _, wait in helped if wait >= 0]
    titles = view.run(
        f"SELECT title FROM threads {latest}", status=STATUS_CODES[Status.OPEN], **bounds
    )
    return Statistics(
        lines=size,
        days=active,
        asked=asked,
        answered=answered,
        solved=solved,
        median_seconds_to_answer=round(median(waits), 1) if waits else None,
        top_helpers=dict(Counter(nick for nick, _ in helped).most_common(_LISTED)),
        unanswered_subjects=_subjects([title for (title,) in titles]),
    )


def _totals(view: Visibility, span: Span) -> list[int]:
    """Days, lines, asked, answered and solved: whole days from their totals, the rest by count."""
    bounds = view.bounds(span)
    start, end = bounds["start"], bounds["end"]
    first, last = -(-start // DAY), end // DAY
    whole_days = f"""SELECT count(DISTINCT day), total(lines), total(asked), total(answered),
        total(solved) FROM days
        WHERE {SHOWN_DAYS} AND lines > 0 AND day >= :first AND day < :last"""
    rows = [view.run(whole_days, first=first, last=last, **bounds).fetchone()]
    reached = ", ".join(f"total(status >= {STATUS_CODES[status]})" for status in STATUSES[1:])
    in_part = f"""SELECT count(*) > 0, count(*), {reached}
        FROM lines LEFT JOIN threads ON threads.id = lines.id
        WHERE {during("lines")} AND {shown("lines")} AND kind {among("spoken")}"""
    spoken = listed(KIND_CODES[kind] for kind in SPOKEN)
    edges = [(start, end)] if first > last else [(start, first * DAY), (last * DAY, end)]
    rows += [view.run(in_part, start=a, end=b, spoken=spoken).fetchone() for a, b in edges]
    return [int(sum(column)) for column in zip(*rows, strict=True)]


def _subjects(titles: list[str]) -> dict[str, int]:
    uses = Counter(word for title in titles for word in dict.fromkeys(tokenise(split(title))))
    dull = commonest() | set(_VAGUE.split())
    telling = [word for word in uses if len(word) > 1 and is_word(word) and word not in dull]
    best = sorted(telling, key=lambda word: (uses[word] - 0.5) * idf(word) ** 2, reverse=True)
    return dict(Counter({word: uses[word] for word in best[:_LISTED]}).most_common())
