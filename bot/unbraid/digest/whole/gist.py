"""A refined thread's gist: the few lines that tell it to someone who reads no others."""

from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple

from unbraid.digest.feeds import ticket_in
from unbraid.digest.findings import chance_of
from unbraid.digest.quotes import prose_length
from unbraid.digest.whole.chances import Chances
from unbraid.digest.whole.features import DescribedThread
from unbraid.digest.whole.network import PARENT
from unbraid.encoder import Vectors, unit_vectors


class _Least(NamedTuple):
    """The least chances of a gist's lines. Higher ones give fewer and surer lines."""

    subject: float
    first: float
    """For the first line after the subject."""
    further: float


_FOR_MOST = _Least(0.75, 0.58, 0.65)
_FOR_THE_WEIGHTY = _Least(0.45, 0.53, 0.6)
"""To leave out a main matter is worse than to tell it by a second-best line."""
_WORTHS = (1.1, 1.4)
"""Between these, the least chances go from the one to the other."""
_STATES_AMONG_FEW = 0.65
_STATES_AS_A_TICKET = 0.4
_ENDS = 0.3

# The logit that a line reads well after the subject. These were chosen on labels.
_BASE = -2.5
_ADDS, _KEY = 0.5, 0.2
_LIKENESS, _MOST_LIKENESS = 0.85, 0.6
_LOG_LENGTH = 0.52
_LOG_DISTANCE, _SHARE_OF_THREAD = -0.4, 0.35
_TO_THE_SUBJECT, _TO_A_SHOWN_LINE = 1.1, 0.8
"""What a direct reply gains. A middling one is as safe as the very best of the other lines."""
_SUREST = 0.9999

_FEW = 4
"""A thread of no more lines has little else that it could be about."""
_LEAST_LIKENESS, _LEAST_LIKENESS_OF_A_REPLY = 0.18, 0.1
_NEAR = 8
_PAUSE = 300
_CONJUNCTIONS = frozenset({"and", "but", "or", "which", "because"})
_ITS_TICKET = 0.55
"""The cosine from which a ticket's title is taken to be on the subject."""
_ROOM, _ROOM_IF_LONG, _LONG = 3, 4, 32
"""How many lines may follow the subject, and how many in a thread of so many lines."""
_REPEATS = 0.75
"""A line says nothing new if another has this share of its telling words."""
_QUOTED = 40
"""A line quotes another if it has so many of its first characters."""


def gist_of_whole(
    thread: DescribedThread, chances: Chances, vectors: Vectors, worth: float
) -> tuple[int, ...]:
    """The line that states the subject, those that follow it, and last its ticket if it has one."""
    lines, subject = thread.lines, chances.stating
    tickets = [row for row, x in enumerate(thread.places) if x.by_bot and ticket_in(lines[row])]
    least = _least_for(worth)
    enough = least.subject if len(lines) > _FEW else min(least.subject, _STATES_AMONG_FEW)
    if chances.states[subject] < (_STATES_AS_A_TICKET if subject in tickets else enough):
        return ()
    meanings = unit_vectors(vectors)
    likeness = (meanings @ meanings[subject]).tolist()
    room = _ROOM_IF_LONG if len(lines) >= _LONG else _ROOM
    following = _ending_first(thread, chances, _following(thread, chances, likeness, least, room))
    # One that somebody else cites is only a guess.
    cited = (r for r in tickets if not r or thread.speakers[r - 1] == thread.speakers[subject])
    its_own = [row for row in cited if row == subject + 1 or likeness[row] >= _ITS_TICKET]
    rows = [subject, *following, *(() if subject in tickets else its_own[:1])]
    return tuple(lines[row].id for row in rows)


def _least_for(worth: float) -> _Least:
    low, high = _WORTHS
    share = min(max((worth - low) / (high - low), 0), 1)
    pairs = zip(_FOR_MOST, _FOR_THE_WEIGHTY, strict=True)
    return _Least(*(usual + share * (weighty - usual) for usual, weighty in pairs))


def _following(
    thread: DescribedThread, chances: Chances, likeness: Sequence[float], least: _Least, room: int
) -> list[int]:
    """The rows that make sense after the subject and after each other, the best first."""
    lines, subject = thread.lines, chances.stating
    parents = thread.neighbours[:, PARENT].tolist()
    taken_back = {row - 1 for row, place in enumerate(thread.places) if place.corrects_previous}
    logits = {
        row: _reads_well(thread, chances, row, row - subject, likeness[row])
        for row in range(subject + 1, len(lines))
        if row not in taken_back and lines[row].text[-1:] != "?" and not ticket_in(lines[row])
    }
    shown = [subject]

    def merit(row: int) -> float:
        if parents[row] in shown and _takes_up(thread, parents[row], row, likeness[row]):
            bonus = _TO_THE_SUBJECT if parents[row] == subject else _TO_A_SHOWN_LINE
            return chance_of(logits[row] + bonus)
        return chance_of(logits[row]) * _keeps_to(thread, subject, row, likeness[row])

    left = list(logits)
    for enough in (least.first, *[least.further] * (room - 1)):
        left = [row for row in left if not _repeats(thread, row, shown[-1])]
        if not left or merit(best := max(left, key=merit)) < enough:
            break
        shown.append(best)
    return shown[1:]


def _ending_first(thread: DescribedThread, chances: Chances, rows: Sequence[int]) -> list[int]:
    endings = (row for row in rows if chances.ends[row] >= _ENDS and not _goes_on(thread, row))
    ending = max(endings, key=chances.ends.__getitem__, default=None)
    return sorted(rows, key=lambda row: row != ending)


def _takes_up(thread: DescribedThread, parent: int, row: int, likeness: float) -> bool:
    """Whether its link to its parent can be trusted. After a pause, people start afresh."""
    if thread.speakers[row] == thread.speakers[parent]:
        return thread.lines[row].at - thread.lines[parent].at <= _PAUSE
    return likeness >= _LEAST_LIKENESS_OF_A_REPLY


def _keeps_to(thread: DescribedThread, subject: int, row: int, likeness: float) -> bool:
    """Whether a line is still on the subject. One that is not misleads more than any other."""
    is_tied = row - subject <= _NEAR or not thread.stems[row].isdisjoint(thread.stems[subject])
    return is_tied and likeness >= _LEAST_LIKENESS and not _goes_on(thread, row)


def _goes_on(thread: DescribedThread, row: int) -> bool:
    """Whether a line finishes another, and means little without it."""
    return not _CONJUNCTIONS.isdisjoint(thread.tokens[row][:1])


def _repeats(thread: DescribedThread, row: int, shown: int) -> bool:
    """Whether a line says nothing more than the one that is shown, or quotes it."""
    words, opening = thread.stems[row], thread.lines[shown].text[:_QUOTED]
    quotes = len(opening) == _QUOTED and opening in thread.lines[row].text
    return quotes or len(words & thread.stems[shown]) >= _REPEATS * len(words)


def _reads_well(
    thread: DescribedThread, chances: Chances, row: int, distance: int, likeness: float
) -> float:
    """The logit that a labeller would quote this line, which comes so far after the subject."""
    return (
        _BASE
        + _ADDS * _logit(chances.adds[row])
        + _KEY * _logit(chances.key[row])
        + _LIKENESS * min(likeness, _MOST_LIKENESS)
        + _LOG_LENGTH * log1p(prose_length(thread.lines[row].text))
        + _LOG_DISTANCE * log(distance)
        + _SHARE_OF_THREAD * distance / len(thread.lines)
    )


def _logit(chance: float) -> float:
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return log(chance / (1 - chance))
