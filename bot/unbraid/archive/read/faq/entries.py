"""The FAQ's entries: each group's best question and answer, with what operators have fixed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import func, select

from unbraid.archive.encoding import seconds_of
from unbraid.archive.read.evidence import Words
from unbraid.archive.read.faq.questions import Group, Questions
from unbraid.archive.read.faq.values import FIX_FAQ, Faq, FaqEntry
from unbraid.archive.read.meaning import Meaning
from unbraid.archive.read.postings import Postings
from unbraid.archive.read.query import Query, words_of
from unbraid.archive.read.visibility import Visibility
from unbraid.archive.schema import corrections, lines, threads
from unbraid.archive.sql import among
from unbraid.archive.values import Thread
from unbraid.model import Line, Status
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


def faq(
    view: Visibility, meaning: Meaning, query: Query, hidden: bool, skip: int, limit: int
) -> Faq:
    """The entries in which a question holds the query's words; with `hidden`, the hidden ones."""
    fixes, questions = _fixes(view), Questions.read(view, query.span)
    groups = questions.grouped(view, meaning, list({fix.anchor for fix in fixes}))
    groups = [group for group in groups if _is_hidden(group, fixes) == hidden]
    if query.terms or query.nick:
        matching = _matching(view, query, questions)
        groups = [group for group in groups if matching.intersection(group.questions)]
    since = None if questions.since is None else seconds_of(questions.since)
    return Faq(_entries(view, meaning, groups[skip:][:limit], fixes), len(groups), since)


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


def _is_hidden(group: Group, fixes: Sequence[_Fix]) -> bool:
    said = (fix.value for fix in fixes if fix.anchor in group.anchors and fix.answer is None)
    return next(said, None) == "hide"


def _matching(view: Visibility, query: Query, questions: Questions) -> set[int]:
    if query.terms:
        held = Words(view, query).share_in(questions.ids)
        return set(questions.ids[held >= _CLOSE_MATCH].tolist())
    return set(Postings(view, query.span).said_by(query.nick or "").tolist())


def _entries(
    view: Visibility, meaning: Meaning, groups: Sequence[Group], fixes: Sequence[_Fix]
) -> list[FaqEntry]:
    asked = among(lines.c.id, (line for group in groups for line in group.questions))
    thread_of = dict(view.run(select(lines.c.id, lines.c.thread).where(asked)).all())
    weighed = (thread_of[line] for group in groups for line in group.questions[:_THREADS_WEIGHED])
    known = {thread.id: thread for thread in view.threads(weighed)}
    chosen = view.lines(fix.answer for fix in fixes)
    entries = []
    for group in groups:
        ids = tuple(thread_of[line] for line in group.questions)
        best = _best(meaning, [known[each] for each in ids[:_THREADS_WEIGHED]], group.typicality)
        given = _given_answer(group, fixes, chosen)
        assert best.question
        answer, last_at = given or best.answer, seconds_of(group.last_position)
        entries.append(
            FaqEntry(best, best.question, answer, group.times, last_at, ids, bool(given))
        )
    return entries


def _given_answer(group: Group, fixes: Sequence[_Fix], chosen: Mapping[int, Line]) -> Line | None:
    """The last that an operator chose, of those that are still there and may be seen."""
    answers = (chosen.get(fix.answer or 0) for fix in fixes if fix.anchor in group.anchors)
    return next(filter(None, answers), None)


def _best(meaning: Meaning, asking: Sequence[Thread], typicality: Sequence[float]) -> Thread:
    """The one with a typical, short question, and a whole answer that the others bear out."""
    answers = meaning.of_lines(np.array([t.answer.id if t.answer else 0 for t in asking]))
    agreement = (answers @ answers.T - np.eye(len(asking))).clip(0).mean(axis=1)

    def merit(number: int) -> float:
        question, answer = asking[number].question, asking[number].answer
        assert question
        asked_well = 2 * typicality[number] - 0.1 * max(0, len(question.text) / _PLAIN_QUESTION - 1)
        asked_well += 0.1 * ("?" in question.text)
        if answer is None:
            return asked_well - 2
        telling = sum(word not in FILLERS for word in words_of(answer.text))
        whole = min(1, telling / _WHOLE_ANSWER) - answer.text.rstrip().endswith("?")
        solved = asking[number].status is Status.SOLVED
        return asked_well + float(agreement[number]) + 0.4 * whole + 0.15 * solved

    return asking[max(range(len(asking)), key=merit)]
