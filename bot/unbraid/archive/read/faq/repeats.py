"""Finding which of some questions ask the same thing: by their meaning, or else by their words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from unbraid.archive.read.faq import grouping
from unbraid.archive.read.meaning import Meaning, Sketches, UnitVectors, is_english, sketches_of
from unbraid.archive.read.postings import Ids, distinct
from unbraid.archive.read.query import words_of
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import lines, threads
from unbraid.archive.sql import among
from unbraid.text.fillers import FILLERS

_LEAST_WORDS = 2
_MOST_ENCODED = 30
"""If more questions than this await refining, the FAQ waits for that too."""
_USUAL_QUESTIONS = 500
_VAGUE = FILLERS | {"above", "below", "code", "error", "fix", "following", "resolve", "solve"}
_LINK = re.compile(r"https?://\S+")
_ADDRESSEE = re.compile(r"\S+[:,] ")


class Question(NamedTuple):
    line: int
    position: int
    nick_key: str
    telling_words: list[str]
    is_english: bool


Repeats = list[tuple[Question, float]]
"""Questions that ask the same thing, each with its cosine to their centre."""


def repeats(view: Visibility, meaning: Meaning, asked: Ids, thread_ids: Ids) -> list[Repeats]:
    """Among the lines `asked`, which include the questions of these threads."""
    sketched, sketches = meaning.sketches(
        among(threads.c.id, thread_ids.tolist()), named_by=threads.c.question
    )
    if 2 * len(sketched) < len(thread_ids) or not len(sketched):
        questions = _read(view, asked)
        return _grouped(questions, _of_words(questions))
    others = _vectors_of(view, meaning, np.setdiff1d(asked, sketched, assume_unique=True))
    ids = np.concatenate([sketched, np.array([*others], np.int64)])
    sketches = np.vstack([sketches, *map(sketches_of, others.values())])
    candidates = _read(view, _like_another_persons(view, ids, sketches))
    english = [question for question in candidates if question.is_english]
    foreign = [question for question in candidates if not question.is_english]
    vectors = meaning.of_lines(_ids(english))
    for row, question in enumerate(english):
        if question.line in others:
            vectors[row] = others[question.line]
    # A thread's sketch may be of an earlier question than the one that it has now.
    known = np.flatnonzero(vectors.any(axis=1))
    english, vectors = [english[row] for row in known], vectors[known]
    grouping.centre(vectors, _usual_vectors(view, meaning, sketched))
    return _grouped(english + foreign, np.vstack([vectors, _of_words(foreign)]))


def _like_another_persons(view: Visibility, ids: Ids, sketches: Sketches) -> Ids:
    """Most questions are not, and need not be read."""
    pairs = ids[np.column_stack(grouping.like_pairs(sketches))]
    chosen = select(lines.c.id, lines.c.nick_key)
    askers = dict(view.run(chosen.where(among(lines.c.id, distinct(pairs).tolist()))).all())
    return distinct(pairs[[askers[one] != askers[other] for one, other in pairs.tolist()]])


def _usual_vectors(view: Visibility, meaning: Meaning, ids: Ids) -> UnitVectors:
    """Of an even sample of the English questions."""
    sample = _read(view, ids[:: len(ids) // _USUAL_QUESTIONS + 1])
    return meaning.of_lines(_ids([question for question in sample if question.is_english]))


def _of_words(questions: Sequence[Question]) -> UnitVectors:
    return grouping.vectors_of_words([question.telling_words for question in questions])


def _grouped(questions: Sequence[Question], vectors: UnitVectors) -> list[Repeats]:
    return [
        [(questions[row], cosine) for row, cosine in group.items()]
        for group in grouping.groups_of(vectors)
    ]


def _vectors_of(view: Visibility, meaning: Meaning, ids: Ids) -> dict[int, UnitVectors]:
    """Those that are stored, and the rest too if they are few."""
    found = dict(zip(ids.tolist(), meaning.of_lines(ids), strict=True))
    missing = [line for line, vector in found.items() if not vector.any()]
    if len(missing) <= _MOST_ENCODED:
        found |= {line.id: meaning.of_text(line.text) for line in view.lines(missing).values()}
    return {line: vector for line, vector in found.items() if vector.any()}


def _read(view: Visibility, ids: Ids) -> list[Question]:
    """In order of id, without those that say too little, like "can anyone help me?"."""
    chosen = select(lines.c.id, lines.c.at, lines.c.nick_key, lines.c.text)
    may_count = view.shown(lines) | ~lines.c.closed  # A fix holds from beyond the horizon.
    rows = view.run(chosen.where(among(lines.c.id, ids.tolist()), may_count)).all()
    questions = []
    for line, position, nick, text in rows:
        addressee = _ADDRESSEE.match(text)
        words = words_of(_LINK.sub(" ", text[addressee.end() :] if addressee else text))
        telling = [w for w in words if w not in _VAGUE and (len(w) > 1 or not w.isascii())]
        if len(set(telling)) >= _LEAST_WORDS:
            questions.append(Question(line, position, nick, telling, is_english(words)))
    return questions


def _ids(questions: Sequence[Question]) -> Ids:
    return np.array([question.line for question in questions], np.int64)
