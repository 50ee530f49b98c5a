"""How well a thread answers a query: by its words, and for the likeliest also by its meaning."""

from itertools import pairwise

import numpy as np

from unbraid.archive.encoding import STATUSES
from unbraid.archive.read.evidence import Evidence, Scores, Words
from unbraid.archive.read.meaning import Meaning
from unbraid.archive.read.postings import Ids
from unbraid.archive.read.query import Query, words_of
from unbraid.archive.read.visibility import Visibility
from unbraid.model import Status

_LOOKED_AT, _OF_EACH_STATUS = 60, 10
_STATUS_BONUS = {Status.CHAT: 0.0, Status.OPEN: 0.0, Status.ANSWERED: 0.05, Status.SOLVED: 0.2}


def by_words(found: Evidence) -> Scores:
    bonus = np.array([_STATUS_BONUS[status] for status in STATUSES])[found.status]
    words = found.density + 0.5 * found.in_question + 0.4 * found.in_best_line
    score: Scores = found.coverage * (1 + bonus) + words
    return score


def with_close_look(
    view: Visibility, words: Words, meaning: Meaning, query: Query, found: Evidence
) -> Scores:
    """As `by_words`, with the best threads read whole, and raised for word order and meaning."""
    score = by_words(found)
    best = words.in_threads(found.thread[_likeliest(found, score)])
    closer = (
        by_words(best) + 0.5 * _in_order(view, query, best) + 2 * _closeness(meaning, query, best)
    )
    score[np.searchsorted(found.thread, best.thread)] = closer
    return score


def _likeliest(found: Evidence, score: Scores) -> Ids:
    """Their rows. No filter of status changes them, so that none changes the order."""
    order = np.lexsort((-found.thread, -score, ~found.has_phrases))
    each = (order[found.status[order] == code][:_OF_EACH_STATUS] for code in range(len(STATUSES)))
    return np.concatenate([order[:_LOOKED_AT], *each])


def _in_order(view: Visibility, query: Query, found: Evidence) -> Scores:
    """The share of the query's pairs of neighbouring words that stand so in the best line."""
    typed = set(pairwise(words_of(query.text)))
    if not typed:
        return np.zeros(len(found.thread))
    quotes = view.lines(found.best_line.tolist())
    said = (pairwise(words_of(quotes[line].text)) for line in found.best_line)
    return np.array([len(typed.intersection(pairs)) / len(typed) for pairs in said])


def _closeness(meaning: Meaning, query: Query, found: Evidence) -> Scores:
    """The query's cosine to the question and the best line. Unrefined, the words give a guess."""
    question, best = meaning.of_lines(found.question), meaning.of_lines(found.best_line)
    guess = 0.15 + 0.3 * found.in_best_line + 0.15 * found.in_question
    is_refined = best.any(axis=1)
    if not is_refined.any() or not (vector := meaning.of_text(query.text)).any():
        return guess
    return np.where(is_refined, ((question + best) @ vector / 2).clip(0), guess)
