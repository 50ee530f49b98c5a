"""Asking the full-text indexes for likely lines, in time that hardly grows with the archive.

FTS5's own ranking reads every line that holds a common word. Here each question stops at the newest
matches, and older lines are reached through the rarer words and through words that stand together.
"""

import math
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import combinations

import msgspec
from sqlalchemy import Select, bindparam, exists, func, select

from unbraid.archive.index import ID_MASK, LINES, Index, row_of
from unbraid.archive.query import Query, Term
from unbraid.archive.schema import days, lines, solutions
from unbraid.archive.sql import unindexed
from unbraid.archive.view import View

NEWEST_MATCHES = 100
_WORDS_USED = 8
_WORDS_PAIRED = 4
_UNSEEN_WEIGHT = 0.3
_USUAL_CHAT = 2000
"""Words are counted as if the archive also held so many ordinary lines, which a young one needs."""
_LONGEST_WALK = 6000
"""Words are sought together only as far back as the rarest of them has this many lines."""
_NICKS_LINES = 5000
_FEW_ENOUGH_TO_LOOK_UP = 2000


class _Said(msgspec.Struct, gc=False):
    id: int
    text: str
    """In lower case."""
    is_solution: bool


class Nominator:
    """Finds lines' ids near the query's time. It does not check who may see them."""

    def __init__(self, view: View, query: Query) -> None:
        self._view, self._query = view, query
        self._found: dict[tuple[Index, tuple[Term, ...], bool], list[int]] = {}
        extent = select(func.min(days.c.first_id), func.max(days.c.last_id), func.sum(days.c.lines))
        first, last, size = view.connection.execute(extent.where(view.shows_days(query.span))).one()
        self._first, self._last, self.size = first or 0, last or 0, size or 0

    def rarity(self, count: float) -> float:
        """The weight of a word that so many lines hold."""
        return math.log(2 + (self.size + _USUAL_CHAT) / (count + 1))

    def weigh(self, terms: Sequence[Term], own_lines: Collection[int]) -> dict[Term, float]:
        """The inverse frequencies of the terms worth using: the required, then the rarest.

        `own_lines` are those that the terms were taken from.
        """
        from unbraid.text.weights import idf  # it brings NumPy, which no other query needs

        weights = {}
        for term in terms:
            usual = _USUAL_CHAT * math.exp(-max(map(idf, term.words)))
            weights[term] = self.rarity(self._count(term) + usual)
            # A word that nobody has used says nothing of which thread is meant.
            if set(self.newest(LINES, (term,))).issubset(own_lines):
                weights[term] *= _UNSEEN_WEIGHT
        ranked = sorted(weights, key=lambda term: (not term.required, -weights[term]))
        return {term: weights[term] for term in ranked[:_WORDS_USED]}

    def nominate(self, index: Index, terms: Sequence[Term]) -> dict[int, int]:
        """Lines by id, each with a bit for every one of `terms` that it is known to hold."""
        seen = [term for term in terms if self.newest(index, (term,))]
        cut_off = {term for term in seen if len(self.newest(index, (term,))) == NEWEST_MATCHES}
        groups: list[tuple[Term, ...]] = [tuple(seen[:3]), tuple(seen)]
        if not self._query.nick:
            groups += combinations(seen[:_WORDS_PAIRED], 2)
        # Whole lists of lines show by themselves which words stand together.
        groups = [*((term,) for term in seen), *(g for g in groups if cut_off.intersection(g))]
        held: dict[int, int] = {}
        for group in groups:
            bits = sum(1 << terms.index(term) for term in group)
            for line in self._newest_by_author(index, group):
                held[line] = held.get(line, 0) | bits
        return held

    def newest(self, index: Index, terms: tuple[Term, ...], theirs: bool = False) -> list[int]:
        """The newest lines that hold all of `terms`; with `theirs`, only the query's nick's."""
        key = (index, terms, theirs)
        if key not in self._found:
            first = self._first
            if index is LINES and len(terms) > 1:
                share = min(1, _LONGEST_WALK / min(map(self._count, terms)))
                first = self._last - int(share * (self._last - first))
            parameters = {
                "words": " AND ".join(term.expression for term in terms),
                "first": row_of(self._view.channel, first),
                "last": row_of(self._view.channel, self._last),
                "nick": self._query.nick,
            }
            listed = self._view.connection.execute(_newest(index, theirs), parameters).scalar_one()
            self._found[key] = msgspec.json.decode(listed, type=list[int])
        return self._found[key]

    def _count(self, term: Term) -> float:
        """How many lines hold the term, judged from how far back its newest matches reach."""
        found = self.newest(LINES, (term,))
        if len(found) < NEWEST_MATCHES:
            return len(found)
        return len(found) * (self._last - self._first + 1) / (self._last - min(found) + 1)

    def _newest_by_author(self, index: Index, terms: tuple[Term, ...]) -> list[int]:
        """A rare word's lines are each looked up. A common one is sought in the nick's last."""
        if not self._query.nick or min(map(self._count, terms)) < _FEW_ENOUGH_TO_LOOK_UP:
            return self.newest(index, terms, theirs=bool(self._query.nick))
        found = [line for line in self._authors_lines if index is LINES or line.is_solution]
        for pattern in (term.pattern for term in terms):
            found = [line for line in found if pattern.search(line.text)]
        return [line.id for line in found[:NEWEST_MATCHES]]

    @cached_property
    def _authors_lines(self) -> list[_Said]:
        spoken = self._view.shows_during(lines, *self._view.bounds(self._query.span))
        latest = (
            select(lines.c.id, lines.c.text, exists().where(solutions.c.id == lines.c.id))
            .where(spoken, lines.c.nick == self._query.nick)
            .order_by(lines.c.at.desc())
            .limit(_NICKS_LINES)
        )
        rows = self._view.connection.execute(latest).all()
        return [_Said(line, text.lower(), is_solution) for line, text, is_solution in rows]


@cache
def _newest(index: Index, theirs: bool) -> Select[str]:
    """Built once, and giving one JSON row: else SQLAlchemy would take longer than SQLite."""
    row = index.table.c.rowid
    line = row.bitwise_and(ID_MASK)
    chosen = select(line.label("id")).where(
        index.table.c.text.match(bindparam("words")),
        row >= bindparam("first"),
        row <= bindparam("last"),
    )
    if theirs:
        by_nick = unindexed(lines.c.nick) == bindparam("nick")
        chosen = chosen.where(exists().where(lines.c.id == line, by_nick))
    newest = chosen.order_by(row.desc()).limit(NEWEST_MATCHES).subquery()
    return select(func.json_group_array(newest.c.id))
