"""Asking the full-text indexes for likely lines, in time that hardly grows with the archive.

FTS5's own ranking reads every line that holds a common word. Here each question stops at the newest
matches, and older lines are reached through the rarer words and through words that stand together.
"""

import math
from collections.abc import Collection, Sequence
from itertools import combinations

from sqlalchemy import exists, func, select

from unbraid.archive.fulltext import ALL_LINES, ID_MASK, Index, row_of
from unbraid.archive.read.query import Query, Term
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.rows import said_by
from unbraid.archive.schema import days, lines, solutions
from unbraid.archive.sql import unindexed
from unbraid.text.nicks import fold
from unbraid.text.weights import idf

NEWEST_MATCHES = 100
_WORDS_USED = 8
_WORDS_PAIRED = 4
_UNSEEN_WEIGHT = 0.3
_USUAL_CHAT = 2000
"""Words are counted as if the archive also held so many ordinary lines, which a young one needs."""
_LONGEST_WALK = 6000
"""Words are sought together only as far back as the rarest of them has this many lines."""
_NICKS_LINES = (500, 5000)
"""A common word is sought in so many of a nick's last lines; if it is scarce there, in more."""
_FEW_ENOUGH_TO_LOOK_UP = 2000


class Candidates:
    """Finds lines' ids near the query's time. It does not check who may see them."""

    def __init__(self, view: Visibility, query: Query) -> None:
        self._view, self._query = view, query
        self._found: dict[tuple[Index, tuple[Term, ...], bool], list[int]] = {}
        self._said: dict[tuple[Index, int], list[tuple[int, str]]] = {}
        extent = select(func.min(days.c.first_id), func.max(days.c.last_id), func.sum(days.c.lines))
        first, last, size = view.run(extent.where(view.days(query.span))).one()
        self._first, self._last, self.size = first or 0, last or 0, size or 0

    def rarity(self, count: float) -> float:
        """The weight of a word that so many lines hold."""
        return math.log(2 + (self.size + _USUAL_CHAT) / (count + 1))

    def weigh(self, terms: Sequence[Term], own_lines: Collection[int]) -> dict[Term, float]:
        """The inverse frequencies of the terms worth using: the required, then the rarest.

        `own_lines` are those that the terms were taken from.
        """
        weights = {}
        for term in terms:
            usual = _USUAL_CHAT * math.exp(-max(map(idf, term.words)))
            weights[term] = self.rarity(self._count(term) + usual)
            # A word that nobody has used says nothing of which thread is meant.
            if set(self.newest(ALL_LINES, (term,))).issubset(own_lines):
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
            if index == ALL_LINES and len(terms) > 1:
                share = min(1, _LONGEST_WALK / min(map(self._count, terms)))
                first = self._last - int(share * (self._last - first))
            row, channel = index.table.c.rowid, self._view.channel
            line = row.op("&", precedence=8)(ID_MASK)
            chosen = select(line).where(
                index.table.c.text.match(" AND ".join(term.expression for term in terms)),
                row.between(row_of(channel, first), row_of(channel, self._last)),
            )
            if theirs:
                by_nick = unindexed(lines.c.nick_key) == fold(self._query.nick or "")
                chosen = chosen.where(exists().where(lines.c.id == line, by_nick))
            newest = chosen.order_by(row.desc()).limit(NEWEST_MATCHES)
            self._found[key] = list(self._view.run(newest).scalars())
        return self._found[key]

    def _count(self, term: Term) -> float:
        """How many lines hold the term, judged from how far back its newest matches reach."""
        found = self.newest(ALL_LINES, (term,))
        if len(found) < NEWEST_MATCHES:
            return len(found)
        return len(found) * (self._last - self._first + 1) / (self._last - min(found) + 1)

    def _newest_by_author(self, index: Index, terms: tuple[Term, ...]) -> list[int]:
        """A rare word's lines are each looked up. A common one is sought in the nick's last."""
        if not self._query.nick or min(map(self._count, terms)) < _FEW_ENOUGH_TO_LOOK_UP:
            return self.newest(index, terms, theirs=bool(self._query.nick))
        for reach in _NICKS_LINES:
            found = self._authors_lines(index, reach)
            for pattern in (term.pattern for term in terms):
                found = [(line, text) for line, text in found if pattern.search(text)]
            if len(found) >= NEWEST_MATCHES:
                break
        return [line for line, _ in found[:NEWEST_MATCHES]]

    def _authors_lines(self, index: Index, reach: int) -> list[tuple[int, str]]:
        """Those of the nick's last lines that the index holds, newest first and in lower case."""
        if (index, reach) not in self._said:
            theirs = (self._view.during(lines, self._query.span), said_by(self._query.nick or ""))
            latest = select(lines.c.id).where(*theirs).order_by(lines.c.at.desc()).limit(reach)
            chosen = select(lines.c.id, lines.c.text).where(lines.c.id.in_(latest))
            if index is not ALL_LINES:
                chosen = chosen.where(exists().where(solutions.c.id == lines.c.id))
            rows = self._view.run(chosen.order_by(lines.c.at.desc()))
            self._said[index, reach] = [(row.id, row.text.lower()) for row in rows]
        return self._said[index, reach]
