"""Ranking threads for a query, in time that hardly grows with the archive.

FTS5's own ranking reads every line that holds a common word. Here the indexes only nominate
threads, from the newest matches of each word and of the rarer words together, and the best are
then read.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

from msgspec import Struct
from sqlalchemy import Select, func, select

from unbraid.archive.index import ID_MASK, LINES, SOLUTIONS, Index, row_of
from unbraid.archive.query import Query, Term
from unbraid.archive.schema import DAY, STATUS_CODES, days, lines, threads
from unbraid.archive.sql import among, unindexed
from unbraid.archive.values import Entry, Hit, Thread
from unbraid.archive.view import View
from unbraid.model import Line, Status
from unbraid.text.spans import Span

_NEWEST_MATCHES = 150
_NICKS_LINES = 20_000
_WORDS_USED = 8
_WORDS_PAIRED = 4
_THREADS_READ = 40
_CHARACTERS_READ = 4000
_QUESTION_WEIGHT = 0.6
_STATUS_WEIGHT = {Status.CHAT: 0.9, Status.OPEN: 0.9, Status.ANSWERED: 1.0, Status.SOLVED: 1.25}
_LEAST_COVERAGE = 0.3
_FILLER = frozenset(
    """a about after all also am an and any anybody anyone are as at be been but by can could did
    do does for from get got guys had has have hello help here hey hi how i idea if im in is it its
    just know me my of on or please so some someone that the there this to u was way we what when
    where which who why will with would you your""".split()  # noqa: SIM905
)


class _Match(Struct):
    """What the indexes say of one thread."""

    terms: set[Term]
    lines: set[int]


def rank(view: View, query: Query, statuses: Collection[Status]) -> list[Hit]:
    """Matching threads, the best first."""
    telling = [term for term in query.terms if term.required or not _is_filler(term)]
    finder = _Finder(view, query, statuses)
    weights = finder.weigh(telling or query.terms)
    matches = finder.nominate(weights)

    def promise(thread: int) -> tuple[float, bool, int]:
        weight = sum(weights[term] for term in matches[thread].terms)
        return round(weight, 6), thread in finder.solved, thread

    best = sorted(matches, key=promise, reverse=True)[:_THREADS_READ]
    hits = _read(view, {thread: matches[thread] for thread in best}, weights)
    return sorted(hits, key=lambda hit: (-hit.score, -hit.thread.last_at))


def similar(view: View, thread: Thread, opening: Sequence[Line]) -> list[Hit]:
    """Earlier solved threads, found by the question and what the asker added to it."""
    question = thread.question or opening[0]
    added = [line.text for line in opening if line.nick == question.nick and line != question]
    people = {term for line in opening for term in Query.like(line.nick).terms}
    asked = Query.like(question.text).terms
    if sum(not _is_filler(term) for term in asked) < _WORDS_PAIRED:
        asked += Query.like(" ".join(added[:2])).terms
    terms = tuple(dict.fromkeys(t for t in asked if t not in people and not _is_filler(t)))
    hits = rank(view, Query(terms, span=Span(end=thread.at)), [Status.SOLVED])
    return [hit for hit in hits if hit.thread.id != thread.id and hit.coverage >= _LEAST_COVERAGE]


def mentions(view: View, nick: str, span: Span, limit: int) -> list[Entry]:
    """The newest lines in `span` that name `nick`."""
    finder = _Finder(view, Query(span=span), tuple(Status))
    ids = [line for term in Query.like(nick).terms[:1] for line in finder.find(LINES, [term])]
    chosen = select(lines).where(
        among(lines.c.id, ids), unindexed(lines.c.at).between(*view.bounds(span))
    )
    named = re.compile(rf"(?<![\w|]){re.escape(nick)}(?![\w|])", re.IGNORECASE)
    found = view.entries(chosen.order_by(lines.c.at.desc()))
    return [entry for entry in found if named.search(entry.line.text)][:limit]


def _is_filler(term: Term) -> bool:
    return term.words[0] in _FILLER and all(len(word) <= 2 for word in term.words[1:])


class _Finder:
    """Asks the indexes for lines, within the query's filters."""

    def __init__(self, view: View, query: Query, statuses: Collection[Status]) -> None:
        self._view = view
        self._query = query
        self._statuses = statuses
        self._found: dict[tuple[Index, tuple[Term, ...]], list[int]] = {}
        self.solved: set[int] = set()
        start, end = view.bounds(query.span)
        first, last, size = view.connection.execute(
            select(func.min(days.c.first_id), func.max(days.c.last_id), func.sum(days.c.lines))
            .where(days.c.channel == view.channel)
            .where(days.c.day.between(start // DAY, end // DAY))
        ).one()
        self._first, self._last, self._size = first or 0, last or 0, size or 0
        self._only: Select[int] | None = None
        if query.nick or query.span.end:
            self._narrow(start, end)

    def _narrow(self, start: int, end: int) -> None:
        """Filter before the newest matches are cut off, or the cut might leave none."""
        chosen = select(lines.c.id).where(self._view.shows_during(lines, start, end))
        if self._query.nick:
            chosen = chosen.where(lines.c.nick == self._query.nick)
            recent = chosen.order_by(lines.c.at.desc()).limit(_NICKS_LINES).subquery()
            ends = select(func.min(recent.c.id), func.max(recent.c.id))
            first, last = self._view.connection.execute(ends).one()
            self._first, self._last = first or 0, last or 0
            self._only = select(recent.c.id)

    def find(self, index: Index, terms: Sequence[Term]) -> list[int]:
        """The newest lines that hold all of `terms`."""
        key = (index, tuple(terms))
        if key not in self._found:
            rows = index.table.c.rowid
            line = rows.bitwise_and(ID_MASK)
            chosen = (
                select(line)
                .where(index.table.c.text.match(" AND ".join(t.expression for t in terms)))
                .where(rows >= row_of(self._view.channel, self._first))
                .where(rows <= row_of(self._view.channel, self._last))
                .order_by(rows.desc())
                .limit(_NEWEST_MATCHES)
            )
            if self._only is not None:
                chosen = chosen.where(line.in_(self._only))
            self._found[key] = list(self._view.connection.scalars(chosen).all())
        return self._found[key]

    def weigh(self, terms: Sequence[Term]) -> dict[Term, float]:
        """The rarest terms' inverse frequencies, rarest first, judged from their newest matches."""
        weights = {}
        for term in terms:
            found = self.find(LINES, [term])
            count = float(len(found))
            if len(found) == _NEWEST_MATCHES:
                count *= (self._last - self._first + 1) / (self._last - found[-1] + 1)
            # A word that nobody has used says nothing of which thread is meant.
            weights[term] = math.log(2 + self._size / (count + 1)) * (1 if found else 0.3)
        ranked = sorted(weights, key=lambda term: (not term.required, -weights[term]))
        return {term: weights[term] for term in ranked[:_WORDS_USED]}

    def nominate(self, weights: dict[Term, float]) -> dict[int, _Match]:
        required = [term for term in weights if term.required]
        wanted = [SOLUTIONS] if Status.SOLVED in self._statuses else []
        wanted += [LINES] if set(self._statuses) != {Status.SOLVED} or self._is_small else []
        terms_of: dict[int, set[Term]] = defaultdict(set)
        for index in wanted:
            common = [t for t in weights if len(self.find(index, [t])) == _NEWEST_MATCHES]
            groups: list[tuple[Term, ...]] = [(term,) for term in weights]
            groups += combinations(common[:_WORDS_PAIRED], 2)
            groups += [
                tuple(common[:size]) for size in {3, len(common)} if 3 <= size <= len(common)
            ]
            for group in groups:
                for line in self.find(index, group):
                    terms_of[line].update(group)
        matches: dict[int, _Match] = defaultdict(lambda: _Match(set(), set()))
        for line, thread, status in self._threads_of(terms_of):
            matches[thread].terms |= terms_of[line]
            matches[thread].lines.add(line)
            if status == STATUS_CODES[Status.SOLVED]:
                self.solved.add(thread)
        return {t: m for t, m in matches.items() if not required or m.terms & set(required)}

    @property
    def _is_small(self) -> bool:
        """Whether the newest matches are likely to be all of them."""
        return self._size < 1000 * _NEWEST_MATCHES

    def _threads_of(self, found: Collection[int]) -> Sequence[tuple[int, int, int]]:
        codes = [STATUS_CODES[status] for status in self._statuses]
        return self._view.connection.execute(
            select(lines.c.id, threads.c.id, threads.c.status)
            .join_from(lines, threads, unindexed(lines.c.thread) == threads.c.id)
            .where(among(lines.c.id, found), self._view.shows(threads))
            .where(unindexed(lines.c.at).between(*self._view.bounds(self._query.span)))
            .where(unindexed(threads.c.status).in_(codes))
        ).all()


def _read(view: View, matches: dict[int, _Match], weights: dict[Term, float]) -> list[Hit]:
    """Score each thread on all of its text, where words may stand in different lines."""
    patterns = {term: term.pattern for term in weights}
    whole = func.substr(func.group_concat(lines.c.text, "\n"), 1, _CHARACTERS_READ)
    chosen = select(lines.c.thread, whole).where(among(lines.c.thread, matches), view.shows(lines))
    texts: dict[int, str] = dict(view.connection.execute(chosen.group_by(lines.c.thread)).all())
    matching = (line for match in matches.values() for line in sorted(match.lines)[:5])
    quotes = defaultdict(list)
    for entry in view.entries(select(lines).where(among(lines.c.id, matching))):
        quotes[entry.tag and entry.tag.thread].append(entry.line)

    def weight_in(text: str) -> float:
        text = text.lower()
        return sum(weights[term] for term, pattern in patterns.items() if pattern.search(text))

    hits = []
    total = sum(weights.values())
    for thread in view.threads(matches):
        text = texts[thread.id].lower()
        counts = {
            term: max(len(pattern.findall(text)), term in matches[thread.id].terms)
            for term, pattern in patterns.items()
        }
        if any(term.required and not count for term, count in counts.items()):
            continue
        # BM25's saturation: a long thread needs more mentions to count as being about a word.
        length = 0.4 + 0.6 * len(text) / 2000
        score = sum(weights[term] * count / (count + length) for term, count in counts.items())
        score += _QUESTION_WEIGHT * weight_in(
            thread.question.text if thread.question else thread.title
        )
        coverage = sum(weights[term] for term, count in counts.items() if count) / total
        score *= coverage * _STATUS_WEIGHT[thread.status] / total
        line = max(quotes[thread.id], key=lambda line: weight_in(line.text))
        hits.append(Hit(thread, line, score, coverage))
    return hits
