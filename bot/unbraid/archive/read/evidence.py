"""What threads hold of a query's words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from unbraid.archive.read.postings import (
    Ids,
    Postings,
    columns,
    common,
    distinct,
    is_among,
    shown_threads,
    threads_of,
)
from unbraid.archive.read.query import Query, Term
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines, threads
from unbraid.archive.sql import among
from unbraid.text.weights import idf

Scores = NDArray[np.float64]

_USUAL_CHAT = 2000
"""Words are counted as if the archive also held so many ordinary lines, which a young one needs."""
_UNSEEN_WEIGHT = 0.3
_USUAL_SIZE = 10


@dataclass(frozen=True)
class Evidence:
    """Some threads, in order of id. A share is of the whole query, where rare words count most."""

    thread: Ids
    status: Ids
    """As stored."""
    size: Ids
    question: Ids
    """The first line, where a thread asks nothing."""
    best_line: Ids
    coverage: Scores
    """The share that stands anywhere in the thread."""
    density: Scores
    """BM25: the same, but a long thread needs more mentions to count as being about a word."""
    in_question: Scores
    in_best_line: Scores
    has_phrases: NDArray[np.bool_]


class Words:
    """A query's terms, each with its weight and all the lines that hold it and pass the filters."""

    def __init__(self, view: Visibility, query: Query) -> None:
        self._view, self.terms = view, query.telling_terms
        postings = Postings(view, query.span)
        self._lines = [postings.holding(term.expression) for term in self.terms]
        for numbers, compound in _compounds(self.terms):
            if len(found := postings.holding(compound.expression)):
                for number in numbers:
                    self._lines[number] = distinct(np.concatenate([self._lines[number], found]))
        weights = [
            _rarity(term, len(ids), postings.size)
            for term, ids in zip(self.terms, self._lines, strict=True)
        ]
        self.rarity = sum(weights) / math.log(2 + postings.size + _USUAL_CHAT)
        """Of all terms together, with 1 for the rarest word that there can be."""
        self._shares = np.array(weights) / sum(weights)
        self._required = [number for number, term in enumerate(self.terms) if term.required]
        if query.nick:
            theirs = postings.said_by(query.nick)
            self._lines = [common(ids, theirs) for ids in self._lines]

    @property
    def has_several_phrases(self) -> bool:
        return len(self._required) > 1

    def ranked_lines(self) -> Ids:
        """Lines that lead to every matching thread: the best first, and then the newest."""
        if len(self.terms) == 1:
            return self._lines[0][::-1]
        if self._required:
            ids = min((self._lines[number] for number in self._required), key=len)
        else:
            ids = distinct(np.concatenate(self._lines))
        # Small whole numbers take little room, and are sorted in linear time.
        shares = np.zeros(len(ids), np.int16)
        for found, share in zip(self._lines, self._shares, strict=True):
            held = common(found, ids) if self._required else found
            shares[np.searchsorted(ids, held)] += round(share * 10_000)
        return ids[np.argsort(shares, kind="stable")[::-1]]

    def share_in(self, ids: Ids) -> Scores:
        """How much of the query each of these lines holds."""
        shares: Scores = self._held(ids) @ self._shares
        return shares

    def in_lines(self, ids: Ids) -> Evidence:
        """For these lines' threads, going by these lines alone."""
        return self._weigh(*threads_of(self._view, ids))

    def in_threads(self, ids: Ids) -> Evidence:
        """For these threads, going by all their lines."""
        placed = select(lines.c.id, lines.c.thread).where(among(lines.c.thread, ids.tolist()))
        return self._weigh(*columns(self._view, placed))

    def _weigh(self, line: Ids, thread_of_line: Ids) -> Evidence:
        asking = func.coalesce(threads.c.question, threads.c.id)
        facts = shown_threads(self._view, thread_of_line)
        facts = facts.add_columns(threads.c.status, threads.c.size, asking)
        table = np.array(columns(self._view, facts))
        thread, status, size, question = table[:, np.argsort(table[0])]
        known = is_among(thread_of_line, thread)
        line, row = line[known], np.searchsorted(thread, thread_of_line[known])
        held = self._held(line)
        share = held @ self._shares
        # Within each thread the best line comes first, and of equals the question or the earliest.
        order = np.lexsort((line, line != question[row], -share.round(6), row))
        starts = np.flatnonzero(np.diff(row[order], prepend=-1))
        counts = np.add.reduceat(held[order], starts)
        length = 0.5 + 0.5 * size / _USUAL_SIZE
        return Evidence(
            thread,
            status,
            size,
            question,
            best_line=line[order[starts]],
            coverage=((counts > 0) @ self._shares).round(9),
            density=(counts / (counts + length[:, None])) @ self._shares,
            in_question=self.share_in(question),
            in_best_line=share[order[starts]],
            has_phrases=counts[:, self._required].min(axis=1, initial=1) > 0,
        )

    def _held(self, ids: Ids) -> Scores:
        """A row for each line, with 1 for each term that it holds."""
        return np.array([is_among(ids, found) for found in self._lines], float).T


def usual_rarity(term: Term) -> float:
    """How rare the term is in chat at large."""
    return max(map(idf, term.words))


def _compounds(terms: Sequence[Term]) -> Iterator[tuple[list[int], Term]]:
    """`livecd` for `live cd` or `live-cd`, with the numbers of the terms that it stands for."""
    for start, length in product(range(len(terms)), (1, 2)):
        parts = terms[start : start + length]
        words = [word for term in parts for word in term.words]
        plain = all(word.isascii() and word.isalpha() and len(word) > 1 for word in words)
        if len(parts) == length and len(words) == 2 and plain and not parts[0].required:
            yield list(range(start, start + length)), Term(("".join(words),))


def _rarity(term: Term, count: int, among_lines: int) -> float:
    usual = _USUAL_CHAT * math.exp(-usual_rarity(term))
    weight = math.log(2 + (among_lines + _USUAL_CHAT) / (count + usual + 1))
    # A word that nobody has used says nothing of which thread is meant.
    return weight if count else weight * _UNSEEN_WEIGHT
