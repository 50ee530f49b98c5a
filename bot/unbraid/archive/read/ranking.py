"""How well a thread answers a query: by its words, and for the likeliest also by its meaning.

The weights were fitted to the `tune` queries of benchmarks/relevance.py, and rounded.
"""

from itertools import pairwise

import numpy as np
from sqlalchemy import select

from unbraid.archive.encoding import STATUSES
from unbraid.archive.read.evidence import Evidence, Scores, Words
from unbraid.archive.read.meaning import Meaning, UnitVectors, rough_cosines
from unbraid.archive.read.postings import Ids, shown_threads
from unbraid.archive.read.query import Query, words_of
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines
from unbraid.archive.sql import among
from unbraid.model import Status

_LOOKED_AT, _OF_EACH_STATUS = 50, 10
_DENSITY, _IN_QUESTION, _IN_BEST_LINE, _IN_ORDER = 0.5, 0.15, 0.3, 0.15
_QUESTION_COSINE, _BEST_LINE_COSINE = 0.6, 1.0
_SOLVED = 0.12


def by_words(found: Evidence) -> Scores:
    is_solved = found.status == STATUSES.index(Status.SOLVED)
    score: Scores = (
        found.coverage * (1 + _SOLVED * is_solved)
        + _DENSITY * found.density
        + _IN_QUESTION * found.in_question
        + _IN_BEST_LINE * found.in_best_line
    )
    return score


def with_close_look(
    view: Visibility, words: Words, meaning: Meaning, query: Query, found: Evidence
) -> Scores:
    """As `by_words`, with the best threads read whole, and raised for word order and meaning."""
    score, rough = by_words(found), _usual_cosine(found.in_question)
    sketched, sketches = meaning.sketches(shown_threads(view, found.thread))
    vector = meaning.of_text(query.text if len(sketched) else "")
    if vector.any():
        rough[np.searchsorted(found.thread, sketched)] = rough_cosines(sketches, vector)
    promise = score + (_QUESTION_COSINE + _BEST_LINE_COSINE) * rough
    best = words.in_threads(found.thread[_likeliest(found, promise)])
    score[np.searchsorted(found.thread, best.thread)] = (
        by_words(best)
        + _IN_ORDER * _in_order(view, query, best)
        + _QUESTION_COSINE * _cosines(meaning, vector, best.question, best.in_question)
        + _BEST_LINE_COSINE * _cosines(meaning, vector, best.best_line, best.in_best_line)
    )
    return score


def _likeliest(found: Evidence, promise: Scores) -> Ids:
    """Their rows. No filter of status changes them, so that none changes the order."""
    order = np.lexsort((-found.thread, -promise, ~found.has_phrases))
    each = (order[found.status[order] == code][:_OF_EACH_STATUS] for code in range(len(STATUSES)))
    return np.concatenate([order[:_LOOKED_AT], *each])


def _in_order(view: Visibility, query: Query, found: Evidence) -> Scores:
    """The share of the query's pairs of neighbouring words that stand so in the best line."""
    typed = set(pairwise(words_of(query.text)))
    if not typed:
        return np.zeros(len(found.thread))
    chosen = select(lines.c.id, lines.c.text).where(among(lines.c.id, found.best_line.tolist()))
    texts: dict[int, str] = dict(view.run(chosen).all())
    said = (pairwise(words_of(texts[line])) for line in found.best_line)
    return np.array([len(typed.intersection(pairs)) / len(typed) for pairs in said])


def _cosines(meaning: Meaning, vector: UnitVectors, ids: Ids, shares: Scores) -> Scores:
    if not vector.any():
        return _usual_cosine(shares)
    theirs = meaning.of_lines(ids)
    return np.where(theirs.any(axis=1), (theirs @ vector).clip(0), _usual_cosine(shares))


def _usual_cosine(shares: Scores) -> Scores:
    """Stands in for an unrefined line's, so that it ranks fairly among refined ones."""
    return 0.15 + 0.5 * shares
