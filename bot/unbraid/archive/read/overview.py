"""The threads of a span of time, as catch-ups and reports read them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Subquery, and_, case, exists, func, select, text, union_all

from unbraid.archive.encoding import DAY, LATEST, seconds_of
from unbraid.archive.read.visibility import Condition, Visibility
from unbraid.archive.schema import days, lines, threads
from unbraid.archive.sql import among, by_name, unindexed
from unbraid.archive.values import OpenQuestion
from unbraid.model import Digest, Line, Status
from unbraid.text.bots import Feed
from unbraid.text.spans import ALL_TIME, Span

NEWCOMERS_LINES = 10
"""Someone may be new until they have said this many lines."""
_DAYS_TO_TELL = 28
"""Until the archive has this many days of talk, a regular may not have spoken yet."""
_REGULARS_LINES = 50
"""Whoever has said this many, before or since, is not called new."""
QUESTIONS_WEIGHED = 200
_USUAL_LIFE = 7 * DAY
_LASTS_LONG = text(f"last_at - at > {_USUAL_LIFE}")  # As its partial index spells it.
_IS_WORTHY = text("worth > 1")  # Likewise.


def active_since(view: Visibility, span: Span) -> tuple[Condition, Condition]:
    """The threads whose last line is no earlier than the span: the usual ones, and the lasting.

    The first needs a condition on the status, by which its index is ordered. The second has an
    index of its own, for the few threads that go on for long after the span.
    """
    start, end = view.bounds(span)
    ours, cutoff = threads.c.channel == view.channel, min(end + _USUAL_LIFE, LATEST)
    usual = ours & threads.c.last_at.between(start, cutoff)
    return usual, and_(ours, threads.c.last_at > cutoff, _LASTS_LONG)


def digests(view: Visibility, span: Span, limit: int) -> list[Digest]:
    """The `limit` worthiest threads that have a line in the span, and as many of its feeds'."""
    worthiest = select(threads).where(~threads.c.feed).limit(limit)
    worthiest = worthiest.order_by(threads.c.worth.desc(), threads.c.id)
    # A long span has enough threads in the index of the worthy ones, and a short one few in all.
    ours, start = threads.c.channel == view.channel, view.bounds(span)[0]
    going_on = (unindexed(threads.c.last_at) >= start, _has_line_in(view, span))
    rows = view.run(worthiest.where(ours, _IS_WORTHY, *going_on)).all()
    if len(rows) < limit:
        rows = view.run(worthiest.where(_spoken_in(view, span))).all()
    feeds = _of_feeds(view, span, threads.c.id, threads.c.worth)
    first = select(feeds.c.id).order_by(feeds.c.worth.desc(), feeds.c.id).limit(limit)
    announced = view.run(select(threads).where(threads.c.id.in_(first))).all()
    return [by_name(Digest, row, thread=row.id) for row in (*rows, *announced)]


def announcements(view: Visibility, span: Span) -> tuple[dict[tuple[str, Feed], int], list[int]]:
    """The counts that are stored, by nick and kind, and the threads that have to be read."""
    start, end = view.bounds(span)
    is_whole = (unindexed(threads.c.at) >= start) & (unindexed(threads.c.last_at) < end)
    kind = case((is_whole, threads.c.announces)).label("kind")
    feeds = _of_feeds(
        view, span, threads.c.id, threads.c.announcer, threads.c.announcements, kind
    ).c
    total = func.sum(feeds.announcements)
    counts = select(feeds.announcer, feeds.kind, total).where(feeds.kind.is_not(None))
    rows = view.run(counts.group_by(feeds.announcer, feeds.kind))
    counted = {(nick, Feed(kind)): count for nick, kind, count in rows}
    return counted, list(view.run(select(feeds.id).where(feeds.kind.is_(None))).scalars())


def _of_feeds(view: Visibility, span: Span, *wanted: ColumnElement[Any]) -> Subquery:
    """The feeds' threads that have a line in the span."""
    feeds = select(*wanted).where(threads.c.feed, _has_line_in(view, span))
    return union_all(*map(feeds.where, active_since(view, span))).subquery()


def retitled(view: Visibility, ids: Iterable[int]) -> set[int]:
    chosen = select(threads.c.id).where(among(threads.c.id, ids), view.shown(threads))
    return set(view.run(chosen.where(threads.c.retitled)).scalars())


def tally(view: Visibility, span: Span) -> Counter[Status]:
    """How many threads of each status have a line in it, but for lone remarks and announcements."""
    talk = (threads.c.status != Status.CHAT) | ((threads.c.size > 1) & ~threads.c.feed)
    count = select(func.count()).where(talk, _has_line_in(view, span))
    parts = {status: map(count.where, _active_with(view, span, [status])) for status in Status}
    return +Counter({status: sum(map(view.value, both)) for status, both in parts.items()})


def lines_by_thread(view: Visibility, ids: Iterable[int], span: Span) -> dict[int, list[Line]]:
    """Only what a recap reads of each line, as whole entries would take most of its time."""
    said = (lines.c.id, lines.c.at, lines.c.nick, lines.c.text, lines.c.kind, lines.c.relay)
    those = (among(lines.c.thread, ids), view.within(lines, span), view.shown(lines))
    rows = view.run(select(lines.c.thread, *said).where(*those).order_by(lines.c.at))
    found = defaultdict(list)
    for thread, line, at, nick, words, kind, relay in rows.yield_per(1000):
        found[thread].append(Line(line, seconds_of(at), nick, words, kind, relay=relay))
    return dict(found)


def open_questions(view: Visibility, span: Span, limit: int) -> list[OpenQuestion]:
    """Of the latest that were asked during `span`, newcomers' first, and then the newest."""
    asked, earlier = lines.alias(), lines.alias()
    is_regular = (
        select(earlier.c.id)
        .where(view.between(earlier, -LATEST, asked.c.at), earlier.c.nick_key == asked.c.nick_key)
        .where(view.shown(earlier), unindexed(earlier.c.thread).is_not(None))
        .offset(NEWCOMERS_LINES - 1)
        .limit(1)
        .scalar_subquery()
        .is_not(None)
    )
    # A person can open a thread in which the model saw no question.
    question = func.coalesce(threads.c.question, threads.c.id)
    latest = (
        select(threads.c.id, threads.c.title, threads.c.worth, threads.c.retitled)
        .add_columns(threads.c.gist, asked.c.id.label("line"))
        .join_from(threads, asked, asked.c.id == question)
        .where(_spoken_in(view, span, [Status.OPEN]), view.within(asked, span))
        .order_by(asked.c.at.desc())
        .limit(QUESTIONS_WEIGHED)
        .subquery()
    )
    chosen = select(latest, is_regular.label("regular")).join(asked, asked.c.id == latest.c.line)
    rows = view.run(chosen.order_by("regular", asked.c.at.desc()).limit(limit)).all()
    said = view.lines(row.line for row in rows)
    new = _newcomers(view, [row.line for row in rows if not row.regular])
    found = [
        by_name(OpenQuestion, row, thread=row.id, line=said[row.line], by_newcomer=row.line in new)
        for row in rows
    ]
    return sorted(found, key=lambda question: not question.by_newcomer)


def _newcomers(view: Visibility, ids: Sequence[int]) -> set[int]:
    """Of these lines by people who had said little, those whose speakers can be called new."""
    talk = select(days.c.day).distinct().where(view.days(ALL_TIME)).order_by(days.c.day)
    known_from = view.value(talk.offset(_DAYS_TO_TELL).limit(1)) if ids else None
    if known_from is None:
        return set()
    asked, other, opening = lines.alias(), lines.alias(), lines.alias()
    theirs = (
        select(other.c.id)
        .where(view.during(other, ALL_TIME), other.c.nick_key == asked.c.nick_key)
        .where(view.shown(other), unindexed(other.c.thread).is_not(None))
        .correlate(asked)
    )
    talks_a_lot = theirs.offset(_REGULARS_LINES - 1).limit(1).scalar_subquery().is_not(None)
    answers = (
        theirs.join(threads, threads.c.id == other.c.thread)
        .join(opening, opening.c.id == threads.c.id)
        .where(threads.c.answer == other.c.id, opening.c.nick_key != other.c.nick_key)
        .exists()
    )
    is_new = case((talks_a_lot, False), else_=~answers)
    chosen = select(asked.c.id).where(among(asked.c.id, ids), is_new)
    return set(view.run(chosen.where(unindexed(asked.c.at) >= known_from * DAY)).scalars())


def _spoken_in(
    view: Visibility, span: Span, statuses: Collection[Status] = tuple(Status)
) -> Condition:
    """The threads that may be seen and have a line in the span."""
    chosen = select(threads.c.id).where(_has_line_in(view, span)).correlate(None)
    return threads.c.id.in_(union_all(*map(chosen.where, _active_with(view, span, statuses))))


def _active_with(
    view: Visibility, span: Span, statuses: Collection[Status]
) -> tuple[Condition, Condition]:
    """As `active_since`, with these statuses."""
    usual, lasting = active_since(view, span)
    status = threads.c.status
    return usual & status.in_(statuses), lasting & unindexed(status).in_(statuses)


def _has_line_in(view: Visibility, span: Span) -> Condition:
    """Tests threads that are `active_since` the span: may they be seen, and have a line in it?"""
    start, end = view.bounds(span)
    inside = lines.alias()
    has_line = exists().where(inside.c.thread == threads.c.id, view.within(inside, span))
    at, last_at = unindexed(threads.c.at), unindexed(threads.c.last_at)
    return and_(view.shown(threads), at < end, (at >= start) | (last_at < end) | has_line)
