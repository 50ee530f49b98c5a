"""A thread's gist: the few lines that make sense to someone who reads no others.

Its weights are rules that were chosen by reading real threads, and no training changes them.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import islice
from math import log

from unbraid.digest.commitments import tells_of_an_ending
from unbraid.digest.quotes import SHORT
from unbraid.digest.remarks import Remark, is_routine, remark_of
from unbraid.digest.speakers import as_said, name_of
from unbraid.digest.titles import subject_of
from unbraid.model import Digest, Line, Status

EARLY = 8
"""A thread states its subject within this many lines, if it ever does."""

# How clearly a line states the subject is a sum of these.
_LOG_WORDS = 2.0
_HAS_THE_TITLE = 1.2
_QUESTION_OR_FIRST_KEY_LINE = 1.0
_FIRST_LINE = 0.5
_EACH_FLAW = -1.2
_MOST_WORDS = 10
_CLEAR = 4.8
"""Three telling words reach this if all else is in their favour."""
_WEIGHTY = 1.2

# A later line has a tie to that one for each word that they share, one for coming early after
# it, and one for coming next.
_MOST_SHARED = 2
_NEXT = 3
_TIES_OF_AN_ANSWER = 2
_TIES_OF_A_REMARK = 3
_NEW_WORDS = 3
"""It must add this many telling words, or one fewer if it is plainly on the subject."""
_MOST_FOLLOWING = 2


def gist(
    digest: Digest,
    lines: Sequence[Line],
    ranked: Sequence[Line],
    pledges: Collection[int] = (),
    heading: str | None = None,
) -> tuple[Line, ...]:
    """Of the `ranked` lines: the one that states the subject, and then what came of it.

    `pledges` has the ids of those that decide or promise something. If no line states the
    subject, it has only those that can follow the `heading`, or that say what they pledge.
    """
    people = {name_of(as_said(line).nick) for line in lines}
    remark = cache(lambda row: remark_of(lines[row], people))
    rows = {line.id: row for row, line in enumerate(lines)}
    telling = [rows[line.id] for line in ranked]
    telling.sort(key=lambda row: lines[row].id not in (digest.answer, digest.outcome))
    pledged = [remark(row) for row in sorted(telling, reverse=True) if lines[row].id in pledges]

    first = _opening(digest, lines, sorted(telling), remark)
    if first is not None:
        opening = [remark(first)]
        later = (remark(r) for r in telling if r > first)
        sequels = (x for x in later if _follows(digest, opening[0], x, rows[x.line.id] - first))
    elif heading:
        opening, subject = [], subject_of(heading)
        on_subject = (own for own in map(remark, telling) if own.words & subject and not own.asks)
        sequels = (own for own in on_subject if own.stands_alone(_NEW_WORDS))
    else:
        return tuple(own.line for own in pledged if own.stands_alone(_NEW_WORDS + 1))
    settled = (own for own in pledged if own.stands_alone(_NEW_WORDS))
    chosen = (*opening, *settled, *islice(sequels, _MOST_FOLLOWING))
    # An announcement that nobody adds to is told among the feeds.
    return () if digest.feed and len(chosen) == 1 else tuple(dict.fromkeys(x.line for x in chosen))


def is_clear_request(question: Line, title: str) -> bool:
    """Whether someone who reads only this line of an open thread knows what is wanted."""
    alone = Digest(question.id, Status.OPEN, title, size=1, question=question.id)
    return bool(gist(alone, [question], [question]))


def _opening(
    digest: Digest, lines: Sequence[Line], rows: Sequence[int], remark: Callable[[int], Remark]
) -> int | None:
    """The row of the first line that says anything, if that states the subject.

    A weighty thread has a second chance in a flawless key line that its title was cut from.
    """
    talk = (row for row in rows if row < EARLY and remark(row).is_talk)
    first = next((row for row in talk if len(remark(row).words) > 1), None)
    if first is not None and _states_the_subject(digest, remark(first)):
        return first
    best = digest.key[:2] if digest.worth >= _WEIGHTY else ()
    title = digest.title.rstrip("?…")
    sources = (row for row in rows if lines[row].id in best and title in lines[row].text)
    flawless = (row for row in sources if remark(row).stands_alone() and not remark(row).flaws)
    return next((row for row in flawless if _states_the_subject(digest, remark(row))), None)


def _states_the_subject(digest: Digest, own: Remark) -> bool:
    if own.line.id == digest.answer:
        return False
    flaws, is_first = own.flaws + is_routine(digest.title), own.line.id == digest.thread
    if is_first and not flaws and digest.size <= SHORT:
        return True
    named = subject_of(digest.title)
    clarity = (
        _LOG_WORDS * log(min(len(own.words), _MOST_WORDS))
        + _HAS_THE_TITLE * len(named & subject_of(own.line.text)) / max(1, len(named))
        + _QUESTION_OR_FIRST_KEY_LINE * (own.line.id in (digest.question, *digest.key[:1]))
        + _FIRST_LINE * is_first
        + _EACH_FLAW * flaws
    )
    return clarity >= _CLEAR


def _follows(digest: Digest, opening: Remark, own: Remark, distance: int) -> bool:
    """Whether a line that comes so many after the opening makes sense straight after it."""
    line, by_opener = own.line, own.speaker == opening.speaker
    if not own.is_talk or own.is_routine or (by_opener and digest.feed):
        return False
    shared, new = len(own.words & opening.words), len(own.words - opening.words)
    if line.id == digest.question:
        return by_opener and distance <= _NEXT and not opening.asks and new >= _NEW_WORDS
    if own.asks:  # It would leave the reader hanging.
        return False
    if line.id == digest.answer and digest.size <= SHORT:
        return new >= _NEW_WORDS - 1 or "://" in line.text
    if new < _NEW_WORDS - (shared >= _MOST_SHARED):
        return False
    ends_it = shared or (tells_of_an_ending(line.text) and not own.leans)
    if own.tickets & opening.tickets or (line.id == digest.outcome and ends_it):
        return True
    ties = min(shared, _MOST_SHARED) + (distance <= _NEXT) + (distance <= EARLY)
    if line.id == digest.answer:
        return ties >= _TIES_OF_AN_ANSWER
    return ties >= _TIES_OF_A_REMARK and not by_opener
