"""The FAQ's entries: each group's best question and answer, with what operators have fixed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple

import numpy as np
from sqlalchemy import func, select

from unbraid.archive.encoding import DAY, seconds_of
from unbraid.archive.read.evidence import Words
from unbraid.archive.read.faq.grouping import Grouping
from unbraid.archive.read.faq.likeness import Likeness
from unbraid.archive.read.faq.linkage import repeated
from unbraid.archive.read.faq.questions import Questions
from unbraid.archive.read.faq.values import FIX_FAQ, Faq, FaqEntry
from unbraid.archive.read.meaning import Meaning, UnitVectors
from unbraid.archive.read.postings import Postings, distinct
from unbraid.archive.read.query import Query, words_of
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import corrections, lines, threads
from unbraid.archive.sql import among
from unbraid.archive.values import Thread
from unbraid.model import Status
from unbraid.text.fillers import FILLERS

_CLOSE_MATCH = 0.7
_THREADS_WEIGHED = 12
_PLAIN_QUESTION = 100
_WHOLE_ANSWER = 6
"""With so many telling words, an answer is likely to stand on its own."""


class _Fix(NamedTuple):
    anchor: int
    """The question of the thread at which it was made."""
    value: str
    answer: int | None


class _Group(NamedTuple):
    """Questions that several people asked, and that ask the same thing."""

    thread_of: dict[int, int]
    """By each question's line."""
    fixes: list[_Fix]
    times: int
    last_position: int


def faq(
    view: Visibility, meaning: Meaning, query: Query, hidden: bool, skip: int, limit: int
) -> Faq:
    """The entries in which a question holds the query's words; with `hidden`, the hidden ones."""
    questions = Questions.read(view, query.span)
    likeness = Likeness(view, meaning, questions)
    groups = [group for group in _groups(view, likeness, questions) if _is_hidden(group) == hidden]
    if query.terms or query.nick:
        matching = _matching(view, query, questions)
        groups = [group for group in groups if not matching.isdisjoint(group.thread_of)]
    groups.sort(key=lambda group: (-group.times, -group.last_position))
    since = None if questions.since is None else seconds_of(questions.since)
    return Faq(_entries(view, meaning, likeness, groups[skip:][:limit]), len(groups), since)


def _groups(view: Visibility, likeness: Likeness, questions: Questions) -> Iterator[_Group]:
    """The question at which a fix was made is grouped too, even if it is too old to count."""
    fixes = _fixes(view)
    asked = distinct(np.append(questions.ids, np.array([fix.anchor for fix in fixes], np.int64)))
    grouping = Grouping.stored(view, likeness.by_meaning, asked).extended(view, likeness, asked)
    members = [grouping.ids[rows].tolist() for rows in repeated(grouping.labels)]
    counted = set(chain.from_iterable(members)).intersection(questions.ids.tolist())
    chosen = select(lines.c.id, lines.c.thread, lines.c.nick_key, lines.c.at)
    rows = {row.id: row for row in view.run(chosen.where(among(lines.c.id, counted))).all()}
    for ids in members:
        own = [rows[line] for line in ids if line in rows]
        if len({row.nick_key for row in own}) > 1:
            yield _Group(
                thread_of={row.id: row.thread for row in own},
                fixes=[fix for fix in fixes if fix.anchor in ids],
                times=len({(row.nick_key, row.at // DAY) for row in own}),
                last_position=max(row.at for row in own),
            )


def _fixes(view: Visibility) -> list[_Fix]:
    """The newest first. One made in the open channel holds even beyond the horizon."""
    anchor = func.coalesce(threads.c.question, threads.c.id).label("anchor")
    chosen = (
        select(anchor, corrections.c.value, corrections.c.before)
        .join_from(corrections, lines, lines.c.id == corrections.c.line)
        .join(threads, threads.c.id == lines.c.thread)
        .where(corrections.c.channel == view.channel, corrections.c.action == FIX_FAQ)
        .where(corrections.c.undone_by.is_(None), view.shown(threads) | ~threads.c.closed)
    )
    rows = view.run(chosen.order_by(corrections.c.id.desc()))
    return [_Fix(row.anchor, row.value, row.before[0].line if row.before else None) for row in rows]


def _is_hidden(group: _Group) -> bool:
    return next((fix.value for fix in group.fixes if fix.answer is None), None) == "hide"


def _matching(view: Visibility, query: Query, questions: Questions) -> set[int]:
    if query.terms:
        held = Words(view, query).share_in(questions.ids)
        return set(questions.ids[held >= _CLOSE_MATCH].tolist())
    return set(Postings(view, query.span).said_by(query.nick or "").tolist())


def _entries(
    view: Visibility, meaning: Meaning, likeness: Likeness, groups: Sequence[_Group]
) -> list[FaqEntry]:
    vectors = likeness.vectors(np.array([x for group in groups for x in group.thread_of], np.int64))
    ends = accumulate(len(group.thread_of) for group in groups)
    ranked = list(map(_by_typicality, groups, np.split(vectors, [*ends])))
    weighed = (thread for each in ranked for thread in islice(each, _THREADS_WEIGHED))
    known = {thread.id: thread for thread in view.threads(weighed)}
    chosen = view.lines(fix.answer for group in groups for fix in group.fixes)
    entries = []
    for group, typicality in zip(groups, ranked, strict=True):
        best = _best(meaning, [known[each] for each in typicality if each in known], typicality)
        # The last that an operator chose, of those that are still there and may be seen.
        given = next((chosen[fix.answer] for fix in group.fixes if fix.answer in chosen), None)
        assert best.question
        answer, last_at = given or best.answer, seconds_of(group.last_position)
        entries.append(
            FaqEntry(best, best.question, answer, group.times, last_at, (*typicality,), bool(given))
        )
    return entries


def _by_typicality(group: _Group, vectors: UnitVectors) -> dict[int, float]:
    """Its threads with their questions' cosines to its centre, the most typical first."""
    total = vectors.sum(axis=0)
    cosines = (vectors @ total / np.linalg.norm(total)).tolist()
    return dict(sorted(zip(group.thread_of.values(), cosines, strict=True), key=lambda x: -x[1]))


def _best(meaning: Meaning, asking: Sequence[Thread], typicality: Mapping[int, float]) -> Thread:
    """The one with a typical, short question, and a whole answer that the others bear out."""
    answers = meaning.of_lines(np.array([t.answer.id if t.answer else 0 for t in asking]))
    agreement = (answers @ answers.T - np.eye(len(asking))).clip(0).mean(axis=1)

    def merit(number: int) -> float:
        question, answer = asking[number].question, asking[number].answer
        assert question
        asked_well = 2 * typicality[asking[number].id] + 0.1 * ("?" in question.text)
        asked_well -= 0.1 * max(0, len(question.text) / _PLAIN_QUESTION - 1)
        if answer is None:
            return asked_well - 2
        telling = sum(word not in FILLERS for word in words_of(answer.text))
        whole = min(1, telling / _WHOLE_ANSWER) - answer.text.rstrip().endswith("?")
        solved = asking[number].status is Status.SOLVED
        return asked_well + float(agreement[number]) + 0.4 * whole + 0.15 * solved

    return asking[max(range(len(asking)), key=merit)]
