"""Finding earlier answered threads that ask the same thing."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np
from sqlalchemy import literal_column, select

from unbraid.archive.encoding import DAY, STATUSES
from unbraid.archive.read import ranking
from unbraid.archive.read.evidence import Evidence, Scores, Words, usual_rarity
from unbraid.archive.read.meaning import Meaning, UnitVectors, is_english, rough_cosines
from unbraid.archive.read.postings import Ids, columns
from unbraid.archive.read.query import Query, Term, words_of
from unbraid.archive.read.visibility import Condition, Visibility
from unbraid.archive.schema import days, threads
from unbraid.archive.sql import unindexed
from unbraid.archive.values import Hit, Thread
from unbraid.model import Line, Status
from unbraid.text.fillers import ASKING
from unbraid.text.spans import Span

LEAST_LIKENESS = 0.56
_SHORT_QUESTION = 4
_LEAST_WORDS, _MOST_WORDS = 3, 6
_COMMON = 4
"""A word of less rarity, like `use`, says little, and its lines take the longest to read."""
_LINES_PLACED = 2000
_BY_WORDS, _BY_SKETCH, _ENCODED = 60, 100, 12
_SKETCHES_AT_ONCE = 30_000
_IS_ANSWERED = threads.c.status >= literal_column("2")  # As its partial index spells it.
_MEANING_SHARE = 0.8
_BEYOND_CHANCE = 1.5
"""Words this rare together, with 1 for the rarest word there can be, are shared for a reason."""


def similar(
    view: Visibility,
    meaning: Meaning,
    thread: Thread,
    opening: Sequence[Line],
    statuses: Collection[Status],
    limit: int,
) -> list[Hit]:
    """The closest first. A hit's `coverage` is how alike the two questions are, from 0 to 1."""
    question, before = thread.question or opening[0], Span(end=thread.at)
    if not (terms := _subject(question, opening)):
        return []
    words = Words(view, Query(terms, span=before))
    codes = [STATUSES.index(status) for status in statuses]
    [vector] = meaning.of_lines(np.array([question.id]))
    vector = vector if vector.any() else meaning.of_text(question.text)
    vector = vector * is_english(words_of(question.text))
    nominated = (
        _with_same_words(words, codes),
        _with_like_sketch(view, meaning, vector, before, statuses),
    )
    found = words.in_threads(np.concatenate(nominated))
    likeness = _likeness(view, meaning, vector, words, found)
    score = likeness + 0.1 * found.coverage + 0.02 * (found.status == STATUSES.index(Status.SOLVED))
    close = np.flatnonzero(likeness >= LEAST_LIKENESS)
    rows = {int(found.thread[row]): row for row in close[np.argsort(-score[close])][:limit]}
    quotes = view.lines(int(found.question[row]) for row in rows.values())
    return [
        Hit(each, quotes[found.question[row]], float(score[row]), float(likeness[row]))
        for each, row in zip(view.threads(rows), rows.values(), strict=True)
        if found.question[row] in quotes
    ]


def _subject(question: Line, opening: Sequence[Line]) -> tuple[Term, ...]:
    """The question's rarest words, and if it is short those of what the asker added."""
    people = {term for line in opening for term in Query.like(line.nick).terms}

    def telling(said: str) -> list[Term]:
        terms = (term for term in Query.like(said).terms if term not in people)
        return [term for term in terms if not term.is_filler and term.words[0] not in ASKING]

    terms = telling(question.text)
    if len(terms) < _SHORT_QUESTION:
        added = [line.text for line in opening if line.nick == question.nick and line != question]
        terms += telling(" ".join(added[:2]))
    terms = sorted(dict.fromkeys(terms), key=lambda term: -usual_rarity(term))
    further = (term for term in terms[_LEAST_WORDS:_MOST_WORDS] if usual_rarity(term) >= _COMMON)
    return (*terms[:_LEAST_WORDS], *further)


def _with_same_words(words: Words, codes: Sequence[int]) -> Ids:
    found = words.in_lines(words.ranked_lines()[:_LINES_PLACED])
    order = np.argsort(-ranking.by_words(found), kind="stable")
    return found.thread[order[np.isin(found.status[order], codes)][:_BY_WORDS]]


def _with_like_sketch(
    view: Visibility,
    meaning: Meaning,
    vector: UnitVectors,
    span: Span,
    statuses: Collection[Status],
) -> Ids:
    """Of all the answered threads, those whose questions' sketches are nearest."""
    if not vector.any():
        return np.zeros(0, np.int64)
    of_status = unindexed(threads.c.status).in_(statuses)
    answered = select(threads.c.id).where(_IS_ANSWERED, of_status, view.shown(threads))
    ids, cosines = [], []
    for part in _parts_of(view, span):
        some, sketches = meaning.sketches(answered.where(part))
        ids.append(some)
        cosines.append(rough_cosines(sketches, vector))
    every = np.concatenate(ids)
    if len(every) <= _BY_SKETCH:
        return every
    return every[np.argpartition(-np.concatenate(cosines), _BY_SKETCH)[:_BY_SKETCH]]


def _parts_of(view: Visibility, span: Span) -> Iterator[Condition]:
    """Its threads, cut at midnights so that each part's sketches take little memory."""
    start, end = view.bounds(span)
    answered = select(days.c.day, days.c.answered).where(view.days(span)).order_by(days.c.day)
    day, count = columns(view, select(answered.subquery()))
    cuts = day[np.diff(count.cumsum() // _SKETCHES_AT_ONCE, prepend=0) > 0] * DAY
    edges = [start, *cuts.clip(start, end).tolist(), end]
    return (view.between(threads, one, other) for one, other in pairwise(edges))


def _likeness(
    view: Visibility, meaning: Meaning, vector: UnitVectors, words: Words, found: Evidence
) -> Scores:
    """Mostly the questions' cosine. Without vectors, their words give about the same scale."""
    shared = found.in_question
    by_words: Scores = shared**0.7 * np.minimum(1, shared * words.rarity / _BEYOND_CHANCE)
    theirs = meaning.of_lines(found.question)
    if vector.any():
        unrefined = np.flatnonzero(~theirs.any(axis=1))
        likeliest = unrefined[np.argsort(-shared[unrefined], kind="stable")[:_ENCODED]]
        quotes = view.lines(found.question[likeliest].tolist())
        for row in likeliest:
            if question := quotes.get(found.question[row]):
                theirs[row] = meaning.of_text(question.text)
    by_both = _MEANING_SHARE * (theirs @ vector) + (1 - _MEANING_SHARE) * shared
    return np.where(theirs.any(axis=1) & vector.any(), by_both, by_words)
