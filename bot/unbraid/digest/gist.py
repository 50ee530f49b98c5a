"""A thread's gist: the few lines that make sense to someone who reads no others.

Its weights are rules that were chosen by reading real threads, and no training changes them.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache
from math import log

from msgspec import Struct

from unbraid.digest.commitments import tells_of_an_ending
from unbraid.digest.feeds import ticket_in
from unbraid.digest.quotes import SHORT
from unbraid.digest.remarks import Remark, is_routine, remark_of
from unbraid.digest.speakers import as_said, name_of
from unbraid.digest.ties import NO_TIES, LineTies, closeness_of
from unbraid.digest.titles import subject_of
from unbraid.model import Digest, Line, Status
from unbraid.text.bots import feed_of

EARLY = 8
"""A thread states its subject within this many lines, if it ever does."""
LONG = 16
"""After more lines than this, what was said may well have been taken back or overtaken."""

# How clearly a line states the subject is a sum of these.
_LOG_WORDS = 2.0
_HAS_THE_TITLE = 1.2
_QUESTION_OR_FIRST_KEY_LINE = 1.0
_FIRST_LINE = 0.5
_TELLS_OF_AN_ENDING = 1.0
_EACH_FLAW = -1.2
_MOST_WORDS = 10
_CLEAR = 4.8
"""Three telling words reach this if all else is in their favour."""
_WEIGHTY = 1.2
_MAJOR = 1.35
"""Only a thread of this worth may open with a line that has a flaw."""

# How close in meaning a later line must be to that one.
_ON_THE_SUBJECT = 0.38
_NEAR_THE_SUBJECT = 0.2
"""This is enough for a direct reply, a short thread's solution, or a line worded as an ending."""
_BEST_KEY_LINES = 4
_NEW_WORDS = 3
"""It must add this many telling words, or one fewer if it is a reply to that very line."""
_MANY_WORDS = 8
"""A line that adds this many makes sense even if it points back."""
_MOST_FOLLOWING = 2
_FIRST_FEW = 3
_RECURS = 3
"""A word is part of what a thread is about, once this many of its lines have it."""


def gist(
    digest: Digest,
    lines: Sequence[Line],
    ranked: Sequence[Line],
    pledges: Collection[int] = (),
    heading: str | None = None,
    ties: LineTies = NO_TIES,
) -> tuple[Line, ...]:
    """Of the `ranked` lines: the one that states the subject, and then what came of it.

    `pledges` has the ids of those that decide or promise something. If no line states the
    subject, it has only those that can follow the `heading`, or that say what they pledge.
    """
    people = {name_of(as_said(line).nick) for line in lines}
    remark = cache(lambda row: remark_of(lines[row], people))
    rows = {line.id: row for row, line in enumerate(lines)}
    telling = sorted(rows[line.id] for line in ranked)
    first = _opening(digest, lines, telling, remark)
    opening = None if first is None or (heading and remark(first).replies) else remark(first)
    if not opening and not heading:
        pledged = (remark(row) for row in telling[::-1] if lines[row].id in pledges)
        return tuple(x.line for x in pledged if x.stands_alone(_NEW_WORDS + 1) and not x.flaws)[:1]

    later = [remark(r) for r in telling if (first is None or r > first) and not ticket_in(lines[r])]
    subject = _Seen(digest, lines, opening, subject_of(heading or ""), ties)
    current = [own for own in later if len(lines) - 1 - rows[own.line.id] <= LONG]
    fit = [own for own in current if subject.may_be_followed_by(own)]
    explained = (own for own in later[:1] if subject.is_explained_by(own))
    settled = (own for own in later[::-1] if own.line.id in pledges and subject.is_named_by(own))
    endings = [own for own in fit if subject.is_ended_by(own)]
    endings += [own for own in current if subject.is_closed_by(own)]
    replies = [own for own in fit if subject.is_answered_by(own)]
    replies += [own for own in fit if subject.is_taken_up_by(own)]
    if len(lines) > LONG:  # Its earlier replies are likelier to be guesses.
        replies.sort(key=lambda own: -rows[own.line.id])
    answer = sorted(replies, key=lambda own: own.line.id != digest.answer)[:1]
    further = (own for own in fit if answer and subject.is_carried_on_by(own, answer[0]))
    sequels = dict.fromkeys(x.line for x in (*endings[-1:], *answer, *further))
    chosen = dict.fromkeys(x.line for x in (opening, *explained, *settled) if x)
    room = _MOST_FOLLOWING + bool(opening) - len(chosen)
    chosen |= dict.fromkeys([line for line in sequels if line not in chosen][: max(room, 0)])
    # An announcement that nobody adds to is told among the feeds.
    return () if digest.feed and len(chosen) == 1 else tuple(chosen)


def is_about(title: str, lines: Sequence[Line]) -> bool:
    """Whether the lines start with the title and keep using its words, as no passing phrase is."""
    if not any(title.rstrip("?") in line.text for line in lines[:_FIRST_FEW]):
        return False
    named, texts = subject_of(title), [line.text.lower() for line in lines]
    uses = Counter(word for word in named for text in texts if word in text)
    recurring = sum(count >= _RECURS for count in uses.values())
    return recurring >= max(2, len(named) - 1)


def is_clear_request(question: Line, title: str) -> bool:
    """Whether someone who reads only this line of an open thread knows what is wanted."""
    alone = Digest(question.id, Status.OPEN, title, size=1, question=question.id)
    return bool(gist(alone, [question], [question]))


def _opening(
    digest: Digest, lines: Sequence[Line], rows: Sequence[int], remark: Callable[[int], Remark]
) -> int | None:
    """The row of the first line that says anything, if that states the subject.

    A weighty thread has a second chance in a flawless key line that its title was cut from.
    An announcement opens with the first of its own lines that is worded as a person's would be.
    """
    announced = (
        r for r in rows if digest.feed and r < _FIRST_FEW and lines[r].nick == lines[0].nick
    )
    if worded := [row for row in announced if not feed_of(lines[row].text)]:
        return worded[0]
    talk = (row for row in rows if row < EARLY and not remark(row).is_printout)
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
    flaws, is_first = (
        own.flaws + own.objects + is_routine(digest.title),
        own.line.id == digest.thread,
    )
    if flaws and digest.worth < _MAJOR:
        return False
    if is_first and not flaws and digest.size <= SHORT:
        return True
    named = subject_of(digest.title)
    clarity = (
        _LOG_WORDS * log(min(len(own.words), _MOST_WORDS))
        + _HAS_THE_TITLE * len(named & subject_of(own.line.text)) / max(1, len(named))
        + _QUESTION_OR_FIRST_KEY_LINE * (own.line.id in (digest.question, *digest.key[:1]))
        + _FIRST_LINE * is_first
        + _TELLS_OF_AN_ENDING * tells_of_an_ending(own.line.text)
        + _EACH_FLAW * flaws
    )
    return clarity >= _CLEAR


class _Seen(Struct, frozen=True):
    """What a reader has seen of a thread: its opening line, the words of its heading, or both."""

    digest: Digest
    lines: Sequence[Line]
    opening: Remark | None
    heading: set[str]
    ties: LineTies

    def may_be_followed_by(self, own: Remark) -> bool:
        """A question would leave the reader hanging."""
        if self.opening and f"{self.opening.speaker}>" in own.text:  # It only quotes the opening.
            return False
        by_its_feed = self.digest.feed and self._is_by_opener(own)
        return not (own.is_printout or own.is_routine or own.asks or own.is_aside or by_its_feed)

    def is_explained_by(self, own: Remark) -> bool:
        """Whether it is the "because" that an opening such as "I found out why" leaves unsaid."""
        withheld = self.opening is not None and self.opening.withholds
        return withheld and self._is_by_opener(own) and own.is_talk and not own.asks

    def is_answered_by(self, own: Remark) -> bool:
        """Whether it is a reply to the very line, and so may lean on it."""
        if not self.opening or (
            self._new_words(own) < _NEW_WORDS - 1 and "://" not in own.line.text
        ):
            return False
        line, digest, first = own.line, self.digest, self.opening.line
        is_answer = line.id == digest.answer
        is_near = self._closeness(own) >= _NEAR_THE_SUBJECT
        if is_answer and is_near and digest.status is Status.SOLVED and digest.size <= SHORT:
            return True
        comes_next = line is self.lines[self.lines.index(first) + 1]
        if self.ties.parents.get(line.id, first.id if comes_next else None) != first.id:
            return False
        return is_answer or (is_near and self._may_count(own))

    def is_taken_up_by(self, own: Remark) -> bool:
        """Whether somebody else says more on the subject, in a line that needs no other."""
        if self._is_obscure(own) or own.replies or own.objects or not self._may_count(own):
            return False
        # What people say of an announcement seldom has its words.
        return self._new_words(own) >= _NEW_WORDS and (self.digest.feed or self._is_on_it(own))

    def is_carried_on_by(self, own: Remark, shown: Remark) -> bool:
        """Whether it replies to a line that is shown, and keeps to the subject."""
        is_next = self.ties.parents.get(own.line.id) == shown.line.id and self._is_best(own)
        return (is_next or self.is_answered_by(own)) and self._is_on_it(own)

    def is_ended_by(self, own: Remark) -> bool:
        """Any two of its wording, its subject and the digest's choices must say so."""
        digest, new_words = self.digest, self._new_words(own)
        if self._is_obscure(own) or not self._is_best(own) or new_words < _NEW_WORDS - 1:
            return False
        is_outcome = own.line.id == digest.outcome
        if tells_of_an_ending(own.line.text):
            return is_outcome or self._closeness(own) >= _NEAR_THE_SUBJECT
        is_chosen_twice = own.line.id in (digest.answer, *digest.key[:1]) and new_words > _NEW_WORDS
        return is_outcome and (is_chosen_twice or (self._may_count(own) and self._is_on_it(own)))

    def is_closed_by(self, own: Remark) -> bool:
        """Whether it says what becomes of the opening's ticket, as a meeting's chair does."""
        cites_it = self.opening is not None and bool(own.tickets & self.opening.tickets)
        tells = own.line.id == self.digest.outcome or self._new_words(own) >= _NEW_WORDS
        return cites_it and tells and own.is_talk and not own.asks

    def is_named_by(self, own: Remark) -> bool:
        seen = self.heading | (self.opening.words if self.opening else set())
        return bool(own.words & seen) and own.stands_alone(_NEW_WORDS)

    def _is_obscure(self, own: Remark) -> bool:
        return own.leans and self._new_words(own) < _MANY_WORDS

    def _may_count(self, own: Remark) -> bool:
        """Whoever opened a thread is mostly still explaining."""
        return self._is_best(own) and not self._is_by_opener(own)

    def _is_on_it(self, own: Remark) -> bool:
        """A heading has no vector and few words, so one of them is enough."""
        return self._closeness(own) >= (_ON_THE_SUBJECT if self.opening else _NEAR_THE_SUBJECT)

    def _closeness(self, own: Remark) -> float:
        to_heading = closeness_of(self.heading, own.words) if self.heading else 0
        return max(to_heading, self.ties.closeness(self.opening, own) if self.opening else 0)

    def _new_words(self, own: Remark) -> int:
        return len(own.words - (self.opening.words if self.opening else self.heading))

    def _is_best(self, own: Remark) -> bool:
        digest = self.digest
        return own.line.id in (digest.answer, digest.outcome, *digest.key[:_BEST_KEY_LINES])

    def _is_by_opener(self, own: Remark) -> bool:
        return self.opening is not None and own.speaker == self.opening.speaker
